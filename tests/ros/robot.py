"""The ROS 2 side of a robot: it publishes images and poses, and hears the bridge."""
import contextlib
import io
import math
import queue

from PIL import Image

from support.daemon import wait_until

STRING = "std_msgs/msg/String"
CLASSIFICATION = "vision_msgs/msg/Classification"
DIAGNOSTICS = "diagnostic_msgs/msg/DiagnosticArray"
HINT = "roomd_msgs/msg/Hint"
IMAGE, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
ODOMETRY = "nav_msgs/msg/Odometry"
POSE, ESTIMATE = "geometry_msgs/msg/PoseStamped", "geometry_msgs/msg/PoseWithCovarianceStamped"
LOOP_CLOSURE, TRANSFORMS = "roomd_msgs/msg/LoopClosure", "tf2_msgs/msg/TFMessage"
CLOCK, MARKERS = "rosgraph_msgs/msg/Clock", "visualization_msgs/msg/MarkerArray"
GRAPH = "rmw_dds_common/msg/ParticipantEntitiesInfo"
GRAPH_HASH = "typehash=RIHS01_91a0593bacdcc50ea9bdcf849a938b128412cc1ea821245c663bcd26f83c295e;"

OK, WARN, ERROR, STALE = range(4)
POSE_NONE, POSE_KNOWN, POSE_OTHER_MAP, POSE_EARLIER_RUN = range(4)
SECOND = 10**9
PERIOD = SECOND // 5 + 1


def nanoseconds(stamp):
    return stamp["sec"] * SECOND + stamp["nanosec"]


def header(stamp, frame_id):
    return {"stamp": {"sec": stamp // SECOND, "nanosec": stamp % SECOND}, "frame_id": frame_id}


def raw_image(pixels, encoding="mono8", width=None, **rest):
    return {"height": len(pixels), "width": width or pixels.shape[1], "encoding": encoding,
            "step": pixels[0].nbytes, "data": pixels.tobytes(), **rest}


def encoded(pixels, form):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, form, quality=95)
    return {"format": form, "data": file.getvalue()}


def turn(heading):
    return {"z": math.sin(heading / 2), "w": math.cos(heading / 2)}


def covariance(variance):
    """Of x and y; that of the heading is a quarter."""
    return [{0: variance, 7: variance, 35: variance / 4}.get(index, 0) for index in range(36)]


def pose_message(kind, stamp, frame_id, x, y, heading, variance=0.04):
    pose = {"position": {"x": x, "y": y}, "orientation": turn(heading)}
    return {"header": header(stamp, frame_id),
            "pose": pose if kind == POSE else {"pose": pose, "covariance": covariance(variance)}}


def transform(stamp, parent, child, x, y, heading):
    return {"header": header(stamp, parent), "child_frame_id": child,
            "transform": {"translation": {"x": x, "y": y}, "rotation": turn(heading)}}


def planar(pose):
    """x, y and the heading of a PoseWithCovariance."""
    position, orientation = pose["pose"]["position"], pose["pose"]["orientation"]
    return position["x"], position["y"], 2 * math.atan2(orientation["z"], orientation["w"])


def values(status):
    return {each["key"]: each["value"] for each in status["values"]}


def room_becomes(rooms, name, **options):
    rooms.next(lambda message: message["data"] == name, **options)


def status_when(diagnostics, part, wanted):
    """The next wanted DiagnosticStatus of the "daemon" or the "bridge"."""
    def pick(message):
        return next(status for status in message["status"] if status["name"].endswith(part))
    return pick(diagnostics.next(lambda message: wanted(pick(message))))


class RosRobot:
    def __init__(self, peer, image_kind=IMAGE, pose_kind=None, reliable=True, latched=False):
        self.peer, self.pose_kind = peer, pose_kind
        self.labels = peer.subscribe("/roomd/classification", CLASSIFICATION)
        self.hints = peer.subscribe("/roomd/hint", HINT)
        self.diagnostics = peer.subscribe("/diagnostics", DIAGNOSTICS)
        self.publish_image = peer.advertise("/image", image_kind, reliable)
        self.publish_pose = pose_kind and peer.advertise("/pose", pose_kind, latched=latched)
        self.stamp = 1_700_000_000_123_456_789  # a double cannot hold it

    def send(self, image):
        self.stamp += PERIOD
        self.publish_image({**image, "header": header(self.stamp, "eye")})

    def send_until(self, image, words):
        """Repeats the image until the diagnostics say so."""
        wait_until(lambda: self.send(image) or words in str(self.diagnostics.drain()), words)

    def label(self, **options):
        return self.labels.next(
            lambda label: nanoseconds(label["header"]["stamp"]) == self.stamp, **options)

    def show(self, image):
        self.send(image)
        return self.label()

    def connect(self, image):
        """Repeats the image until it is labelled, and the bridge has all its inputs."""
        def is_labelled():
            self.send(image)
            with contextlib.suppress(queue.Empty):
                return self.label(timeout=0.5)
        label = wait_until(is_labelled, "a label")
        if self.pose_kind:
            self.diagnostics.drain()
            status_when(self.diagnostics, "bridge", lambda status: status["level"] == OK)
        return label

    def locate(self, frame_id, x, y, heading, offset=0, **options):
        """Publishes the pose for the last image's stamp plus `offset`."""
        stamp = self.stamp + offset
        self.publish_pose(pose_message(self.pose_kind, stamp, frame_id, x, y, heading, **options))
