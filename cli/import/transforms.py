"""Rigid transforms over time, and the tree of them that /tf carries."""
import bisect
import math
from typing import Any, NamedTuple, Optional

SECOND = 10**9
# Two readings are interpolated if they are this close in time, or else in space: a localiser such
# as AMCL publishes only after some motion.
LONGEST_GAP = SECOND
SMALL_STEP, SMALL_TURN = 0.5, 0.5  # metres, radians
# A step beyond SMALL_STEP plus this speed is a relocalisation or a reset, and no motion.
FASTEST = 5.0  # metres a second
# How far a reading holds on its own, before the first and after the last.
REACH = SECOND // 20
# A stamp that goes back this far is no late message, but a new clock, as when a simulator restarts.
CLOCK_RESET = 10 * SECOND

Vector = tuple[float, ...]


def multiply(a: Vector, b: Vector) -> Vector:
    """Of quaternions (x, y, z, w)."""
    return (a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
            a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0],
            a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3],
            a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2])


def conjugate(q: Vector) -> Vector:
    return (-q[0], -q[1], -q[2], q[3])


def rotate(q: Vector, point: Vector) -> Vector:
    return multiply(multiply(q, (*point, 0.0)), conjugate(q))[:3]


def normalised(q: Vector) -> Vector:
    length = math.hypot(*q)
    return tuple(part / length for part in q)


def blend(a: Vector, b: Vector, share: float) -> Vector:
    return tuple(p + share * (q - p) for p, q in zip(a, b))


class Transform(NamedTuple):
    """SE(3), since a chain of frames may tilt between two that are level."""

    position: Vector = (0.0, 0.0, 0.0)
    rotation: Vector = (0.0, 0.0, 0.0, 1.0)

    def then(self, other: "Transform") -> "Transform":
        step = rotate(self.rotation, other.position)
        return Transform(tuple(p + q for p, q in zip(self.position, step)),
                         multiply(self.rotation, other.rotation))

    def inverse(self) -> "Transform":
        back = conjugate(self.rotation)
        return Transform(tuple(-part for part in rotate(back, self.position)), back)

    def cosine_to(self, other: "Transform") -> float:
        """Of half the angle between the rotations, or its negative."""
        return sum(p * q for p, q in zip(self.rotation, other.rotation))

    def is_near(self, other: "Transform") -> bool:
        return (math.dist(self.position, other.position) <= SMALL_STEP
                and abs(self.cosine_to(other)) >= math.cos(SMALL_TURN / 2))

    def towards(self, other: "Transform", share: float) -> "Transform":
        """Linear in position; normalised linear (nlerp), the short way round, in rotation."""
        sign = math.copysign(1, self.cosine_to(other))
        rotation = blend(self.rotation, tuple(sign * part for part in other.rotation), share)
        return Transform(blend(self.position, other.position, share), normalised(rotation))

    def planar(self) -> list[float]:
        """x, y and heading."""
        ahead = rotate(self.rotation, (1.0, 0.0, 0.0))
        return [self.position[0], self.position[1], math.atan2(ahead[1], ahead[0])]


def transform_of(position: Any, rotation: Any) -> Optional[Transform]:
    """From a message's fields. None unless they are finite, and a rotation."""
    point = (position.x, position.y, position.z)
    q = (rotation.x, rotation.y, rotation.z, rotation.w)
    is_valid = math.isfinite(sum(point) + sum(q)) and math.hypot(*q) > 0.5
    return Transform(point, normalised(q)) if is_valid else None


class Series:
    """The recent readings of one transform. A reading of None is one that must not be used."""

    def __init__(self) -> None:
        self.stamps: list[int] = []
        self.readings: list[Optional[Transform]] = []

    def add(self, stamp: int, reading: Optional[Transform]) -> None:
        if self.stamps and stamp < self.stamps[-1] - CLOCK_RESET:
            self.stamps, self.readings = [], []
        index = bisect.bisect_right(self.stamps, stamp)
        self.stamps.insert(index, stamp)
        self.readings.insert(index, reading)

    def forget_before(self, stamp: int) -> None:
        """Keeps the last reading before it."""
        count = max(bisect.bisect_left(self.stamps, stamp) - 1, 0)
        del self.stamps[:count], self.readings[:count]

    def is_barred_at(self, stamp: int) -> bool:
        """Whether the reading then, or else the first, is one that must not be used."""
        index = max(bisect.bisect_right(self.stamps, stamp) - 1, 0)
        return bool(self.readings) and self.readings[index] is None

    def at(self, stamp: int) -> Optional[Transform]:
        after = bisect.bisect_right(self.stamps, stamp)
        if 0 < after < len(self.stamps):
            a, b = self.readings[after - 1:after + 1]
            start, gap = self.stamps[after - 1], self.stamps[after] - self.stamps[after - 1]
            if a and b and (a.is_near(b) or gap <= LONGEST_GAP and math.dist(
                    a.position, b.position) <= SMALL_STEP + FASTEST * gap / SECOND):
                return a.towards(b, (stamp - start) / gap)
        nearby = [(abs(self.stamps[index] - stamp), index)
                  for index in (after - 1, after) if 0 <= index < len(self.stamps)]
        return self.readings[min(nearby)[1]] if nearby and min(nearby)[0] <= REACH else None


class Tree:
    """Frames go by their names without ROS 1's leading slash."""

    def __init__(self) -> None:
        self.parents: dict[str, str] = {}
        self.fixed: dict[str, Optional[Transform]] = {}
        self.moving: dict[str, Series] = {}

    def add(self, link: Any, stamp: Optional[int]) -> None:
        """`link` is a TransformStamped, and static if `stamp` is None."""
        child = link.child_frame_id.lstrip("/")
        self.parents[child] = link.header.frame_id.lstrip("/")
        reading = transform_of(link.transform.translation, link.transform.rotation)
        if stamp is None:
            self.fixed[child] = reading
        else:
            self.moving.setdefault(child, Series()).add(stamp, reading)

    def frames(self) -> set[str]:
        return {*self.parents, *self.parents.values()}

    def ancestors(self, frame: str) -> list[str]:
        """From the frame itself to the root."""
        chain = [frame]
        while chain[-1] in self.parents and self.parents[chain[-1]] not in chain:
            chain.append(self.parents[chain[-1]])
        return chain

    def connects(self, a: str, b: str) -> bool:
        return self.ancestors(a)[-1] == self.ancestors(b)[-1]

    def descend(self, chain: list[str], stamp: int) -> Optional[Transform]:
        """From the parent of the chain's last frame to its first."""
        total = Transform()
        for frame in chain:
            link = self.moving[frame].at(stamp) if frame in self.moving else self.fixed[frame]
            if not link:
                return None
            total = link.then(total)
        return total

    def look_up(self, world: str, body: str, stamp: int) -> Optional[Transform]:
        """The body's pose in the world's frame, by way of their nearest common ancestor."""
        if not self.connects(world, body):
            return None
        above_world, above_body = self.ancestors(world), self.ancestors(body)
        to_world = self.descend([one for one in above_world if one not in above_body], stamp)
        to_body = self.descend([one for one in above_body if one not in above_world], stamp)
        return to_world.inverse().then(to_body) if to_world and to_body else None
