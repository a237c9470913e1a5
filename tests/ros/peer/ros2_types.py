"""ROS 2 message types for the test peer: their fields, their CDR encoding and their hashes."""
import hashlib
import io
import json
import re
import struct
from collections import namedtuple
from pathlib import Path

IDL = Path(__file__).parents[3] / "clients/ros2/messages.idl"

# `length` is None for one value, 0 for a sequence, or the size of an array.
Field = namedtuple("Field", "name type length")

PACKING = {"octet": "B", "uint8": "B", "int32": "i", "uint32": "I", "uint64": "Q", "float": "f",
           "double": "d", "boolean": "?"}
# From type_description_interfaces/msg/FieldType.
TYPE_IDS = {"uint8": 3, "int32": 6, "uint32": 7, "uint64": 9, "float": 10, "double": 11,
            "boolean": 15, "octet": 16, "string": 17}
NESTED_ID, ARRAY_OFFSET, SEQUENCE_OFFSET = 1, 48, 144


def _field(package, declaration):
    sequence, kind, name, size = re.fullmatch(
        r"(sequence<)?([\w:]+)>? (\w+)(?:\[(\d+)\])?", declaration).groups()
    if kind not in TYPE_IDS:
        *scope, last = kind.split("::")
        kind = f"{scope[0] if scope else package}/msg/{last[:-1]}"
    return Field(name, kind, 0 if sequence else size and int(size))


def _read_types():
    modules = re.findall(r"^module (\w+)(.*?)^};", IDL.read_text(), re.M | re.S)
    return {f"{package}/msg/{name}": [_field(package, d.strip()) for d in body.split(";")[:-1]]
            for package, text in modules
            for name, body in re.findall(r"struct (\w+)_ {(.*?)}", text, re.S)}


TYPES = _read_types()


def dds_name(name):
    return name.replace("/msg/", "::msg::dds_::") + "_"


def _description(name):
    def describe(field):
        offset = 0 if field.length is None else ARRAY_OFFSET if field.length else SEQUENCE_OFFSET
        return {"type_id": TYPE_IDS.get(field.type, NESTED_ID) + offset,
                "capacity": field.length or 0, "string_capacity": 0,
                "nested_type_name": field.type if field.type in TYPES else ""}
    return {"type_name": name,
            "fields": [{"name": field.name, "type": describe(field)} for field in TYPES[name]]}


def _nested(name):
    return {inner for field in TYPES[name] if field.type in TYPES
            for inner in {field.type} | _nested(field.type)}


def type_hash(name):
    """As REP 2011 defines it: it covers the name, type and order of every field."""
    whole = {"type_description": _description(name),
             "referenced_type_descriptions": [_description(n) for n in sorted(_nested(name))]}
    return "RIHS01_" + hashlib.sha256(json.dumps(whole).encode()).hexdigest()


LITTLE_ENDIAN_CDR = b"\0\1\0\0"


def _write(out, kind, value, length=None):
    if length is not None:
        items = value or [None] * length
        if length == 0:
            _write(out, "uint32", len(items))
        if isinstance(items, bytes):
            out += items
            return
        for item in items:
            _write(out, kind, item)
    elif kind == "string":
        _write(out, "uint8", (value or "").encode() + b"\0", 0)
    elif kind in PACKING:
        out += bytes(-len(out) % struct.calcsize(PACKING[kind]))
        out += struct.pack("<" + PACKING[kind], value or 0)
    else:
        for field in TYPES[kind]:
            _write(out, field.type, (value or {}).get(field.name), field.length)


def encode(name, message):
    """Fields that `message` leaves out are zero or empty."""
    out = bytearray()
    _write(out, name, message)
    return LITTLE_ENDIAN_CDR + out


def _read(stream, kind, length=None):
    if length is not None:
        return [_read(stream, kind) for _ in range(length or _read(stream, "uint32"))]
    if kind == "string":
        return stream.read(_read(stream, "uint32"))[:-1].decode()
    if kind in PACKING:
        size = struct.calcsize(PACKING[kind])
        stream.read(-stream.tell() % size)
        return struct.unpack("<" + PACKING[kind], stream.read(size))[0]
    return {field.name: _read(stream, field.type, field.length) for field in TYPES[kind]}


def decode(name, payload):
    assert payload[:2] == LITTLE_ENDIAN_CDR[:2], "ROS 2 speaks plain CDR"
    stream = io.BytesIO(payload[4:])
    message = _read(stream, name)
    assert len(stream.read()) < 4, "only padding may follow a message"
    return message
