"""Rooms files for --rooms."""
import json


def ring(left, bottom, right, top):
    return [[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]]


def feature(name, *rings, kind="Polygon", **properties):
    return {"type": "Feature", "properties": {"name": name, **properties},
            "geometry": {"type": kind, "coordinates": list(rings)}}


def write_features(path, features):
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}, indent=1))
    return path


def write_rooms(path, rooms):
    """`rooms` has a rectangle (left, bottom, right, top) for each name."""
    return write_features(path, [feature(name, ring(*sides)) for name, sides in rooms.items()])
