"""One pass over a bag: sends each kept image at once, and its row when its pose is known."""
import math
from collections import deque
from typing import Any, Optional

from report import note, send
from storage import Bag, Message
from topics import Choice, Options, base_frame, odometry_frame
from transforms import SECOND, Series, Transform, Tree, transform_of

# How long after an image the readings round its stamp may still come; and how far its stamp may lie
# before that of the image before.
PATIENCE = 5 * SECOND
# The limits of a pose that is learnt from, as in the daemon: standard deviations.
MOST_METRES, MOST_RADIANS = 0.5, 0.3


def stamp_of(stamped: Any, message: Message) -> int:
    """Some drivers leave the header empty."""
    stamp = stamped.header.stamp
    return int(stamp.sec * SECOND + stamp.nanosec) or message.logged


def is_certain(pose: Any) -> bool:
    """By the larger eigenvalue of the covariance of x and y, and the variance of the yaw."""
    if not hasattr(pose, "covariance"):
        return True
    xx, xy, yy, yaw = (pose.covariance[index] for index in (0, 1, 7, 35))
    largest = (xx + yy) / 2 + math.hypot((xx - yy) / 2, xy)
    return bool(largest <= MOST_METRES**2 and yaw <= MOST_RADIANS**2)


def pose_in(stamped: Any) -> Optional[Transform]:
    pose = getattr(stamped.pose, "pose", stamped.pose)
    return transform_of(pose.position, pose.orientation)


class Drive:
    def __init__(self, bag: Bag, choice: Choice, options: Options) -> None:
        self.bag, self.choice, self.options = bag, choice, options
        self.tree, self.poses, self.odometry, self.estimates = Tree(), Series(), Series(), Series()
        self.waiting: deque[tuple[int, int]] = deque()  # each image's stamp, and when it was logged
        self.last_fix: Optional[tuple[Transform, Transform]] = None  # a pose, and odometry then
        self.seen = self.damaged = self.posed = 0
        self.due = self.last_logged = -math.inf

    def keeps(self, logged: int) -> bool:
        """Thins to the rate by the recorder's clock, so that other images need no decoding. An
        image may be a quarter period early, so that jitter costs a camera at that rate nothing."""
        period = SECOND / self.options.fps
        if logged < self.last_logged - period:
            self.due = -math.inf
        self.last_logged = logged
        if logged < self.due - period / 4:
            return False
        self.due = max(self.due, logged - period / 4) + period
        return True

    def take_image(self, message: Message) -> None:
        self.seen += 1
        if not self.keeps(message.logged):
            return
        image = self.bag.decode(message)
        if not image:
            self.damaged += 1
            return
        picture = {"size": len(image.data), "done": self.seen,
                   "total": self.bag.topics[message.topic].message_count}
        if hasattr(image, "encoding"):
            picture.update(encoding=image.encoding, width=image.width, height=image.height,
                           step=image.step, big_endian=image.is_bigendian)
        send({"picture": picture}, image.data.data)
        self.waiting.append((stamp_of(image, message), message.logged))

    def take_reading(self, message: Message) -> None:
        reading = self.bag.decode(message)
        if not reading:
            self.damaged += 1
        elif hasattr(reading, "transforms"):
            for link in reading.transforms:
                self.tree.add(link, stamp_of(link, message) if message.topic == self.choice.tf
                              else None)
        else:
            stamp, pose = stamp_of(reading, message), pose_in(reading)
            if message.topic == self.choice.odometry:
                self.odometry.add(stamp, pose)
            for topic, series in ((self.choice.pose, self.poses),
                                  (self.choice.estimate, self.estimates)):
                if message.topic == topic:
                    series.add(stamp, pose if is_certain(reading.pose) else None)

    def look_up(self, topic: Optional[str], series: Series, frame: str,
                stamp: int) -> Optional[Transform]:
        if topic and topic == self.choice.tf:
            return self.tree.look_up(frame, base_frame(self.tree, self.options), stamp)
        return series.at(stamp)

    def pose_at(self, stamp: int, odometry: Optional[Transform]) -> Optional[Transform]:
        if self.poses.is_barred_at(stamp) or self.estimates.is_barred_at(stamp):
            return None
        pose = self.look_up(self.choice.pose, self.poses, self.options.map_frame, stamp)
        if pose and odometry:
            self.last_fix = pose, odometry
        elif odometry and self.last_fix and odometry.is_near(self.last_fix[1]):
            # A localiser may be silent at rest; odometry carries its last pose a short way.
            return self.last_fix[0].then(self.last_fix[1].inverse()).then(odometry)
        return pose

    def send_row(self) -> None:
        stamp, _ = self.waiting.popleft()
        odometry = self.look_up(self.choice.odometry, self.odometry,
                                odometry_frame(self.tree, self.options), stamp)
        pose = self.pose_at(stamp, odometry)
        self.posed += pose is not None
        send({"row": {"stamp": stamp, "pose": pose and pose.planar(),
                      "odometry": odometry and odometry.planar()}})
        for series in (self.poses, self.odometry, self.estimates, *self.tree.moving.values()):
            series.forget_before(stamp - PATIENCE)

    def explain_missing_poses(self) -> None:
        choice, base = self.choice, base_frame(self.tree, self.options)
        if choice.pose == choice.tf and not self.tree.connects(self.options.map_frame, base):
            note(f"{choice.tf} does not lead from '{self.options.map_frame}' to '{base}'; "
                 "--map-frame and --base-frame choose among: "
                 + ", ".join(sorted(self.tree.frames())))
        else:
            note(f"no pose of {choice.pose} is both certain enough and close in time to an image")

    def run(self) -> None:
        choice = self.choice
        topics = {topic for topic in choice if topic}
        if choice.tf:
            topics.add(f"{choice.tf}_static")
        for message in self.bag.messages(topics):
            while self.waiting and abs(message.logged - self.waiting[0][1]) > PATIENCE:
                self.send_row()
            if message.topic == choice.image:
                self.take_image(message)
            else:
                self.take_reading(message)
        while self.waiting:
            self.send_row()
        if self.damaged:
            note(f"messages left out as damaged: {self.damaged}")
        if choice.pose and not self.posed:
            self.explain_missing_poses()
