"""Bags that were never closed, as after a power loss, which rosbags refuses for their lost index.

Each reader here has the part of the interface of a rosbags reader that storage.py uses.
"""
import io
import sqlite3
import struct
from collections import Counter
from pathlib import Path
from typing import Any, BinaryIO, Iterator, NamedTuple

from rosbags.rosbag1 import reader as rosbag1
from rosbags.rosbag2.storage_mcap import McapReader
from rosbags.typesys.msg import normalize_msgtype


class Connection(NamedTuple):
    id: int
    topic: str
    msgtype: str
    msgcount: int = 0


Record = tuple[Connection, int, bytes]


def has_write_ahead_log(path: Path) -> bool:
    log = Path(f"{path}-wal")
    return log.exists() and log.stat().st_size > 0


class ScanningReader:
    """Finds its connections by reading every record, up to the first that is damaged."""

    is_cut_off = True

    def __init__(self, path: Path) -> None:
        self.path = path
        self.connections: list[Connection] = []

    def scan(self) -> Iterator[Record]:
        raise NotImplementedError

    def whole_records(self) -> Iterator[Record]:
        try:
            yield from self.scan()
        except Exception:  # damage shows in as many ways as there are decompressors
            self.is_cut_off = True

    def open(self) -> None:
        counts = Counter(connection for connection, _, _ in self.whole_records())
        self.connections = [one._replace(msgcount=count) for one, count in counts.items()]

    def messages(self, connections: list[Connection]) -> Iterator[Record]:
        wanted = {connection.id for connection in connections}
        return (record for record in self.whole_records() if record[0].id in wanted)


class Rosbag1Reader(ScanningReader):
    def scan(self) -> Iterator[Record]:
        with self.path.open("rb") as file:
            file.readline(80)
            yield from self.records(file, {})

    def records(self, file: BinaryIO, connections: dict[int, Connection]) -> Iterator[Record]:
        while file.read(1):
            file.seek(-1, io.SEEK_CUR)
            header = rosbag1.Header.read(file)
            kind, size = header.get_uint8("op"), rosbag1.read_uint32(file)
            if kind == rosbag1.RecordType.CHUNK and header.get_string("compression") == "none":
                continue  # its records follow in line, also when it was left open
            if kind == rosbag1.RecordType.CONNECTION:
                file.seek(-4, io.SEEK_CUR)
                msgtype = normalize_msgtype(rosbag1.Header.read(file).get_string("type"))
                number = header.get_uint32("conn")
                connections[number] = Connection(number, header.get_string("topic"), msgtype)
                continue
            data = rosbag1.read_bytes(file, size)
            if kind == rosbag1.RecordType.CHUNK:
                decompress = rosbag1.decompressors[header.get_string("compression")]
                yield from self.records(io.BytesIO(decompress(data)), connections)
            elif kind == rosbag1.RecordType.MSGDATA:
                yield connections[header.get_uint32("conn")], header.get_time("time"), data


class SqliteReader(ScanningReader):
    """Also replays a write-ahead log, which rosbags ignores."""

    is_cut_off = False  # rosbags also refuses whole files, for a type's hash that it doubts

    def scan(self) -> Iterator[Record]:
        # Unless it is immutable, SQLite makes files beside it, and fails on a read-only disk.
        access = "mode=ro" if has_write_ahead_log(self.path) else "immutable=1"
        database = sqlite3.connect(f"{self.path.resolve().as_uri()}?{access}", uri=True)
        database.execute("PRAGMA writable_schema = ON")  # lets a file be shorter than it says
        connections = {row[0]: Connection(*row)
                       for row in database.execute("SELECT id, name, type FROM topics")}
        for topic, time, data in database.execute("SELECT topic_id, timestamp, data FROM messages"):
            yield connections[topic], time, data


class MendedMcap(io.RawIOBase):
    """A view of an MCAP file: its whole records, then a footer that names no summary."""

    MAGIC = b"\x89MCAP0\r\n"
    FOOTER = struct.pack("<BQQQI", 0x02, 20, 0, 0, 0) + MAGIC
    NO_RECORD, DATA_END = 0x00, 0x0F

    def __init__(self, path: Path) -> None:
        self.file, self.position = path.open("rb"), 0
        self.end, size = len(self.MAGIC), path.stat().st_size
        while self.file.seek(self.end) + 9 <= size:
            kind, length = struct.unpack("<BQ", self.file.read(9))
            if kind in (self.NO_RECORD, self.DATA_END) or self.end + 9 + length > size:
                break
            self.end += 9 + length

    def open(self, mode: str) -> BinaryIO:
        """Stands in for a Path."""
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = offset + (0, self.position, self.end + len(self.FOOTER))[whence]
        return self.position

    def readinto(self, buffer: Any) -> int:
        if self.position < self.end:
            self.file.seek(self.position)
            data = self.file.read(min(len(buffer), self.end - self.position))
        else:
            data = self.FOOTER[self.position - self.end:][:len(buffer)]
        buffer[:len(data)] = data
        self.position += len(data)
        return len(data)


def mcap_reader(path: Path) -> Any:
    reader = McapReader(MendedMcap(path))
    reader.is_cut_off = True
    return reader
