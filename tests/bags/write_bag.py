"""write_bag.py SPEC...: writes a drive as a bag, for each SPEC. Run it with the Python of rosbags.

A SPEC is Spec as JSON. The drive is a tour's CSV with poses, or else a circle that shows noise.
"""
import csv
import json
import math
import sys
from pathlib import Path
from typing import NamedTuple

import numpy
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

START, SECOND = 1_700_000_000 * 10**9, 10**9


class Spec(NamedTuple):
    path: str
    storage: str = "mcap"  # or sqlite3, or ros1
    compression: str = ""  # ROS 2: file, message or storage; ROS 1: bz2 or lz4
    tour: str = ""
    frames: int = 50
    first: int = 0  # the frame to start with, for a later part of a split bag
    fps: float = 5
    size: tuple = (64, 48)
    cameras: dict = {"/camera/image_raw": "mono8"}  # an encoding, or jpeg for the tour's files
    readings: list = ["/tf"]  # also /odom, /odom_filtered, /amcl_pose, and any of PoseStamped
    unsure_until: float = -math.inf  # until when /amcl_pose has a large covariance
    silent_from: float = math.inf  # when the robot stops, and with it /amcl_pose
    frame_prefix: str = ""
    pose_frames: dict = {}  # of PoseStamped topics, where that is not map


def circle(seconds):
    """x, y and heading, which passes pi after 5.2 s."""
    turn = 0.3 * seconds
    return 4 + 2 * math.cos(turn), -1 + 2 * math.sin(turn), turn + math.pi / 2


def compose(a, b):
    cosine, sine = math.cos(a[2]), math.sin(a[2])
    return a[0] + cosine * b[0] - sine * b[1], a[1] + sine * b[0] + cosine * b[1], a[2] + b[2]


# Where the odometry's frame lies in the map, and the map in that frame.
ODOMETRY_ORIGIN, MAP_ORIGIN = (1, 2, math.pi / 2), (-2, 1, -math.pi / 2)


class Messages:
    def __init__(self, spec):
        self.spec, self.is_ros1 = spec, spec.storage == "ros1"
        self.store = get_typestore(Stores.ROS1_NOETIC if self.is_ros1 else Stores.ROS2_HUMBLE)
        self.store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms",
                                               "tf2_msgs/msg/TFMessage"))
        self.rows = list(csv.DictReader(open(spec.tour))) if spec.tour else []
        self.noise = numpy.random.default_rng(1).integers(
            0, 256, 3 * spec.size[0] * spec.size[1] + 4096, numpy.uint8)

    def make(self, name, *fields):
        return self.store.types[name.replace("/", "/msg/")](*fields)

    def header(self, seconds, frame):
        stamp = self.make("builtin_interfaces/Time",
                          *divmod(START + round(seconds * SECOND), SECOND))
        return self.make("std_msgs/Header", *[0] * self.is_ros1, stamp,
                         self.spec.frame_prefix + frame)

    def parts(self, kind, pose):
        return (self.make(f"geometry_msgs/{kind}", pose[0], pose[1], 0.0),
                self.make("geometry_msgs/Quaternion", 0.0, 0.0, math.sin(pose[2] / 2),
                          math.cos(pose[2] / 2)))

    def links(self, seconds, *links):
        return self.make("tf2_msgs/TFMessage", [
            self.make("geometry_msgs/TransformStamped", self.header(seconds, parent),
                      self.spec.frame_prefix + child,
                      self.make("geometry_msgs/Transform", *self.parts("Vector3", pose)))
            for parent, child, pose in links])

    def reading(self, topic, seconds, pose):
        odometry = compose(MAP_ORIGIN, pose)
        if topic == "/tf":
            return self.links(seconds, ("map", "odom", ODOMETRY_ORIGIN),
                              ("odom", "base_footprint", compose(odometry, (-0.1, 0, 0))))
        is_odometry = topic.startswith("/odom")
        plain = self.make("geometry_msgs/Pose",
                          *self.parts("Point", odometry if is_odometry else pose))
        variance = 25 if seconds < self.spec.unsure_until else 0.01
        uncertain = self.make("geometry_msgs/PoseWithCovariance", plain,
                              (variance * numpy.eye(6)).ravel())
        if is_odometry:
            still = self.make("geometry_msgs/Vector3", 0.0, 0.0, 0.0)
            twist = self.make("geometry_msgs/TwistWithCovariance",
                              self.make("geometry_msgs/Twist", still, still), numpy.zeros(36))
            return self.make("nav_msgs/Odometry", self.header(seconds, "odom"), "base_link",
                             uncertain, twist)
        if topic == "/amcl_pose":
            return None if seconds > self.spec.silent_from else self.make(
                "geometry_msgs/PoseWithCovarianceStamped", self.header(seconds, "map"), uncertain)
        frame = self.spec.pose_frames.get(topic, "map")
        return self.make("geometry_msgs/PoseStamped", self.header(seconds, frame), plain)

    def image(self, encoding, frame):
        header = self.header(frame / self.spec.fps, "camera")
        if encoding == "jpeg":
            path = Path(self.spec.tour).parent / self.rows[frame]["path"]
            return self.make("sensor_msgs/CompressedImage", header, "jpeg",
                             numpy.fromfile(path, numpy.uint8))
        width, height = self.spec.size
        step = width * {"mono8": 1, "rgb8": 3}.get(encoding, 2)
        return self.make("sensor_msgs/Image", header, height, width, encoding, 0, step,
                         self.noise[frame % 4096:][:step * height])

    def all(self):
        """Topic, seconds when logged, and message. Readings fall between the images, unless they
        are a tour's; images are logged late, as they are on a robot."""
        spec = self.spec
        if "/tf" in spec.readings and not spec.first:
            yield "/tf_static", 0, self.links(0, ("base_footprint", "base_link", (0.1, 0, 0)))
        for frame in range(spec.first, len(self.rows) or spec.first + spec.frames):
            for share in [0] if self.rows else [-0.2, 0.3]:
                seconds = (frame + share) / spec.fps
                pose = ([float(self.rows[frame][key]) for key in ("x", "y", "heading")]
                        if self.rows else circle(min(seconds, spec.silent_from)))
                for topic in spec.readings:
                    if message := self.reading(topic, seconds, pose):
                        yield topic, seconds + 1, message
            for topic, encoding in spec.cameras.items():
                yield topic, (frame + 0.5) / spec.fps + 1, self.image(encoding, frame)


def open_writer(spec):
    if spec.storage == "ros1":
        writer = rosbag1.Writer(spec.path)
        if spec.compression:
            writer.set_compression(writer.CompressionFormat[spec.compression.upper()])
        return writer
    writer = rosbag2.Writer(spec.path, version=8,
                            storage_plugin=rosbag2.StoragePlugin[spec.storage.upper()])
    if spec.compression:
        writer.set_compression(rosbag2.CompressionMode[spec.compression.upper()],
                               rosbag2.CompressionFormat.ZSTD)
    return writer


def write(spec):
    messages, connections = Messages(spec), {}
    store = messages.store
    serialise = store.serialize_ros1 if messages.is_ros1 else store.serialize_cdr
    with open_writer(spec) as writer:
        for topic, seconds, message in messages.all():
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__,
                                                           typestore=store)
            writer.write(connections[topic], START + round(seconds * SECOND),
                         serialise(message, message.__msgtype__))


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        write(Spec(**json.loads(argument)))
