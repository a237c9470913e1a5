"""A bag's files, of any storage format, as one stream of messages."""
import re
from pathlib import Path
from typing import Any, Callable, Collection, Iterator, NamedTuple
from urllib.parse import quote

import zstandard
from rosbags.rosbag1 import Reader as Rosbag1Reader
from rosbags.rosbag2.storage_mcap import McapReader
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Reader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

import salvage
from report import Refusal, note

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
ROS1_MAGIC = b"#ROSBAG V2.0"
# By a file's first bytes: the reader, and the one for when that fails.
READERS: dict[bytes, tuple[Callable[[Path], Any], Callable[[Path], Any]]] = {
    ROS1_MAGIC: (Rosbag1Reader, salvage.Rosbag1Reader),
    b"\x89MCAP0": (McapReader, salvage.mcap_reader),
    # rosbags puts the path into a URI as it is.
    b"SQLite format 3": (lambda path: Sqlite3Reader(quote(bytes(path))), salvage.SqliteReader),
}
FILE_NAME = re.compile(r"[^.].*\.(bag|bag\.active|mcap|db3)(\.zstd)?")
TF_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")


class Topic(NamedTuple):
    msgtype: str
    message_count: int


class Message(NamedTuple):
    topic: str
    logged: int  # when the recorder got it, in nanoseconds
    data: bytes


def files_of(path: Path) -> list[Path]:
    """Ignores metadata.yaml, which is only written when recording ends."""
    if not path.is_dir():
        return [path]
    files = [file for file in path.iterdir() if FILE_NAME.fullmatch(file.name)
             and not (file.suffix == ".zstd" and file.with_suffix("").exists())]
    if not files:
        raise Refusal(f"{path}: has no .mcap, .db3 or .bag file")
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20),
                                                 file.name))


def start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16)


def unpack(source: Path, target: Path) -> None:
    with source.open("rb") as packed, target.open("wb") as unpacked:
        try:
            zstandard.ZstdDecompressor().copy_stream(packed, unpacked)
        except zstandard.ZstdError:
            note(f"{source}: is damaged; unpacking it as far as the damage")


def open_reader(path: Path, name: Path) -> Any:
    """None if the file holds nothing that can be read."""
    start = start_of(path)
    kinds = [readers for magic, readers in READERS.items() if start.startswith(magic)]
    if not kinds and start.strip(b"\0"):
        raise Refusal(f"{name}: not a ROS bag: neither MCAP, SQLite nor ROS 1")
    readers = kinds[0] if kinds else ()
    for kind in readers[1:] if salvage.has_write_ahead_log(path) else readers:
        try:
            reader = kind(path)
            reader.open()
        except Exception:  # rosbags meets damage with assertions and errors of every kind
            continue
        if getattr(reader, "is_cut_off", False):
            note(f"{name}: was cut off or never closed; reading what it has")
        return reader
    note(f"{name}: is empty or damaged, and left out")
    return None


class Bag:
    def __init__(self, paths: list[Path], scratch: Path) -> None:
        self.readers: dict[Path, Any] = {}
        self.topics: dict[str, Topic] = {}
        self.damaged: set[Path] = set()
        generations = set()
        for index, name in enumerate(file for path in paths for file in files_of(path)):
            path = name
            if start_of(name).startswith(ZSTD_MAGIC):
                path = scratch / f"unpacked-{index}"
                unpack(name, path)
            if reader := open_reader(path, name):
                self.add_reader(name, reader)
                generations.add(start_of(path).startswith(ROS1_MAGIC))
        if len(generations) > 1:
            raise Refusal("ROS 1 and ROS 2 bags cannot be one tour; import them one by one")
        self.is_ros1 = True in generations
        self.types = get_typestore(Stores.ROS1_NOETIC if self.is_ros1 else Stores.ROS2_HUMBLE)
        for msgtype in set(TF_TYPES) - set(self.types.types):
            self.types.register(
                get_types_from_msg("geometry_msgs/TransformStamped[] transforms", msgtype))

    def add_reader(self, name: Path, reader: Any) -> None:
        self.readers[name] = reader
        for connection in reader.connections:
            if connection.msgcount:
                known = self.topics.get(connection.topic, Topic(connection.msgtype, 0))
                self.topics[connection.topic] = Topic(known.msgtype,
                                                      known.message_count + connection.msgcount)

    def topics_of(self, *msgtypes: str) -> list[str]:
        return sorted(name for name, topic in self.topics.items() if topic.msgtype in msgtypes)

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        for name, reader in self.readers.items():
            connections = [one for one in reader.connections if one.topic in topics]
            try:
                for connection, logged, data in reader.messages(connections) if connections else ():
                    yield Message(connection.topic, logged, data)
            except Exception:  # as in open_reader()
                if name not in self.damaged:
                    note(f"{name}: is damaged; reading it as far as the damage")
                self.damaged.add(name)

    def decode(self, message: Message) -> Any:
        """None if it is damaged."""
        data, msgtype = message.data, self.topics[message.topic].msgtype
        try:
            if self.is_ros1:
                return self.types.deserialize_ros1(data, msgtype)
            if data[:4] == ZSTD_MAGIC:  # rosbag2's compression mode "message"
                data = zstandard.ZstdDecompressor().decompress(data)
            return self.types.deserialize_cdr(data, msgtype)
        except Exception:  # as in open_reader()
            return None
