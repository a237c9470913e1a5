"""The measures of `roomctl eval`, computed a second time from the daemon's own messages."""
import collections
import itertools
import json
import math
import statistics

import numpy
import pytest


def replay(roomd, model, source, *options):
    """The daemon's messages, by topic."""
    messages = collections.defaultdict(list)
    for line in roomd("--model", model, "--source", source, "--fast", "--print",
                      *options).stdout.splitlines():
        topic, fields = line.split(" ", 1)
        messages[topic].append(json.loads(fields))
    return messages


def room_messages(roomd, model, source, *options):
    """Those of the light path."""
    return replay(roomd, model, source, "--no-hints", *options)["room"]


def share(truths):
    truths = list(truths)
    return sum(truths) / len(truths) if truths else None


def calibration_error(frames):
    bins = [[] for _ in range(10)]
    for frame in frames:
        bins[min(int(frame["confidence"] * 10), 9)].append(frame)
    return sum(len(held) / len(frames) * abs(share(f["confidence"] for f in held)
                                             - share(f["best"] == f["label"] for f in held))
               for held in bins if held)


def change_measures(frames):
    stays = [list(stay) for _, stay in itertools.groupby(frames, lambda frame: frame["label"])]
    delays = [min((f["index"] - stay[0]["index"] for f in stay if f["room"] == f["label"]),
                  default=math.inf) for stay in stays[1:]]
    if not delays:
        return dict.fromkeys(["changes_per_true_change", "median_delay", "changes_missed"])
    published = list(itertools.groupby(f["room"] for f in frames if f["room"] is not None))
    median = statistics.median(delays)
    return {"changes_per_true_change": len(published[1:]) / len(delays),
            "median_delay": median if median < math.inf else None,
            "changes_missed": share(delay == math.inf for delay in delays)}


def measures(messages, labels):
    """`labels` has the true room, or None, of every frame of the source."""
    frames = [{**message, "label": labels[message["frame"]], "index": index}
              for index, message in enumerate(messages)]
    labelled = [frame for frame in frames if frame["label"]]
    taught = [frame for frame in labelled if frame["label"] in frame["scores"]]
    return {
        "frames": len(frames),
        "raw_right": share(f["raw"] == f["label"] for f in taught),
        "best_right": share(f["best"] == f["label"] for f in taught),
        "named": share(f["room"] is not None for f in taught),
        "right_when_named": share(f["room"] == f["label"] for f in labelled if f["room"]),
        "calibration_error": calibration_error(labelled) if labelled else None,
        "null_when_untaught": share(f["room"] is None for f in labelled
                                    if f["label"] not in f["scores"]),
        "null_when_unlabelled": share(f["room"] is None for f in frames if not f["label"]),
        "blind": share(f["state"] == "blind" for f in frames),
        **change_measures(taught),
    }


def pose_measures(messages, truths):
    """`truths` has x, y and heading for every frame of the source, on one map."""
    errors = []
    for pose in (pose for pose in messages if pose["state"] == "located"):
        x, y, heading = numpy.subtract(truths[pose["frame"]],
                                       (pose["x"], pose["y"], pose["heading"]))
        spread = numpy.reshape(pose["covariance"], (3, 3))[:2, :2]
        errors.append((math.hypot(x, y), abs(math.degrees(math.remainder(heading, math.tau))),
                       (x, y) @ numpy.linalg.solve(spread, (x, y)) < -2 * math.log(0.05)))
    metres, degrees, inside = numpy.transpose(errors)
    return {
        "located": len(errors) / len(messages),
        "located_within_1m": share(metres <= 1),
        "located_within_2m": share(metres <= 2),
        "median_error": statistics.median(metres),
        "inside_ellipse": share(inside),
        "within_1m": sum(metres <= 1) / len(messages),
        "within_half_m_10deg": sum((metres <= 0.5) & (degrees <= 10)) / len(messages),
    }


def assert_same_measures(reported, expected):
    for key, value in expected.items():
        # Messages round the confidence, which may move a frame into the next bin.
        tolerance = 0.0001 + 2 / expected["frames"] if key == "calibration_error" else 1e-7
        assert reported[key] == pytest.approx(value, abs=tolerance), key
