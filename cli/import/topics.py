"""Choosing the topics of the images, the pose and the odometry, by a look at the bag's start."""
import re
from typing import Any, NamedTuple, Optional

from report import Refusal
from storage import TF_TYPES, Bag
from transforms import SECOND, Tree

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
ESTIMATE_TYPE = "geometry_msgs/msg/PoseWithCovarianceStamped"
POSE_TYPES = (ESTIMATE_TYPE, "geometry_msgs/msg/PoseStamped")
ODOMETRY_TYPE = "nav_msgs/msg/Odometry"

SURVEY_TIME = 10 * SECOND
DEPTH = re.compile(r"16UC1|32FC1|64FC1|compressedDepth")
NOT_A_CAMERA = re.compile(r"depth|disparity", re.IGNORECASE)
# Poses that say where the robot should be, and not where it is.
COMMANDS = re.compile(r"goal|initial_?pose|target", re.IGNORECASE)
BASE_FRAMES = ("base_link", "base_footprint")


class Options(NamedTuple):
    """As in `roomctl import`."""

    fps: float
    map_frame: str
    base_frame: Optional[str] = None
    image: Optional[str] = None
    pose: Optional[str] = None
    odometry: Optional[str] = None


class Choice(NamedTuple):
    image: str
    pose: Optional[str]
    odometry: Optional[str]
    tf: Optional[str]
    estimate: Optional[str]  # the localiser's own topic, whose covariance says when /tf is unsure


def base_frame(tree: Tree, options: Options) -> str:
    known = [frame for frame in BASE_FRAMES if frame in tree.frames()]
    return options.base_frame or (known or BASE_FRAMES)[0]


def odometry_frame(tree: Tree, options: Options) -> str:
    """REP 105's odom, in whichever namespace the robot's frame is."""
    namespace, slash, _ = base_frame(tree, options).rpartition("/")
    return f"{namespace}{slash}odom"


def the_one(candidates: list[str], what: str, option: str) -> Optional[str]:
    if len(candidates) > 1:
        raise Refusal(f"several topics have {what}; choose one with {option}: "
                      + ", ".join(candidates))
    return candidates[0] if candidates else None


def check_named(bag: Bag, name: Optional[str], option: str, *msgtypes: str) -> Optional[str]:
    """The topic that an option names, with or without its leading slash."""
    if name is None or (name == "none" and option != "--image"):
        return None
    topics = bag.topics_of(*msgtypes)
    for topic in topics:
        if topic.lstrip("/") == name.lstrip("/"):
            return topic
    raise Refusal(f"{option} {name}: the bag has no such topic; "
                  + (f"choose from {', '.join(topics)}" if topics else "none is of that kind"))


def survey(bag: Bag, tf: Optional[str]) -> Tree:
    """Which frames there are, as far as the bag's start shows."""
    tree, start = Tree(), None
    for message in bag.messages([tf, f"{tf}_static"] if tf else []):
        start = start or message.logged
        if message.logged > start + SURVEY_TIME:
            break
        for link in getattr(bag.decode(message), "transforms", ()):
            tree.add(link, None)
    return tree


def first_of(bag: Bag, topic: str) -> Any:
    """None if no message can be read."""
    return next(filter(None, map(bag.decode, bag.messages([topic]))), None)


def frame_of(bag: Bag, topic: str) -> str:
    first = first_of(bag, topic)
    return str(first.header.frame_id).lstrip("/") if first else ""


def choose_image(bag: Bag, named: Optional[str]) -> str:
    def is_depth(topic: str) -> bool:
        first = first_of(bag, topic)
        return bool(DEPTH.search(getattr(first, "encoding", getattr(first, "format", ""))))

    topics = bag.topics_of(*IMAGE_TYPES)
    cameras = [named] if named else [one for one in topics if not is_depth(one)]
    if len(cameras) > 1:
        cameras = [one for one in cameras if not NOT_A_CAMERA.search(one)] or cameras
    # image_transport offers each camera twice, and the compressed images are the quicker to read.
    image = the_one([one for one in cameras if f"{one}/compressed" not in cameras], "images",
                    "--image")
    if image and not is_depth(image):
        return image
    if topics:
        raise Refusal(f"{image or ', '.join(topics)}: depth images are of no use; roomd needs a "
                      "grey or colour camera")
    raise Refusal("the bag has no images; its topics are: " + (", ".join(bag.topics) or "none"))


def choose(bag: Bag, options: Options) -> Choice:
    """/tf wins where it has the transform, being what the rest of the robot acts on."""
    image = check_named(bag, options.image, "--image", *IMAGE_TYPES)
    pose = check_named(bag, options.pose, "--pose", *POSE_TYPES, ODOMETRY_TYPE, *TF_TYPES)
    odometry = check_named(bag, options.odometry, "--odometry", ODOMETRY_TYPE, *TF_TYPES)
    trees = [one for one in bag.topics_of(*TF_TYPES) if not one.endswith("_static")]
    named_trees = [one for one in trees if one in (pose, odometry)]
    tf = None if options.pose and options.odometry and not named_trees else the_one(
        named_trees or trees, "transforms", "--pose")
    image = choose_image(bag, image)

    tree, wheels = survey(bag, tf), bag.topics_of(ODOMETRY_TYPE)
    base = base_frame(tree, options)
    in_map = [one for one in wheels if frame_of(bag, one) == options.map_frame]
    # A pose in one of these is of a thing that the robot sees, such as its dock, or else drifts.
    local_frames = {*tree.parents, base, odometry_frame(tree, options),
                    frame_of(bag, image)} - {options.map_frame, ""}
    poses = [one for one in bag.topics_of(*POSE_TYPES)
             if not COMMANDS.search(one) and frame_of(bag, one) not in local_frames]
    if not options.pose:
        pose = tf if tree.connects(options.map_frame, base) else (
            the_one(poses + in_map, "poses", "--pose") or tf)
    if not options.odometry:
        odometry = tf if tree.connects(odometry_frame(tree, options), base) else the_one(
            [one for one in wheels if one not in in_map and one != pose], "odometry", "--odometry")
    estimates = [one for one in poses if bag.topics[one].msgtype == ESTIMATE_TYPE]
    return Choice(image, pose, odometry, tf if tf in (pose, odometry) else None,
                  estimates[0] if pose and pose == tf and len(estimates) == 1 else None)
