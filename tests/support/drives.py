"""Endless drives through the simulated flat, for tests of a daemon's clients."""

KITCHEN = "sim:room=kitchen,frames=100000"


def steady_kitchen(model):
    """Arguments for a roomd that names the kitchen in every frame. With the map, the name would
    come and go until the robot is located."""
    return "--model", model, "--source", KITCHEN, "--no-hints"


def quick_loops(model, folder):
    """Arguments for a roomd that circles in the kitchen and soon gives hints."""
    config = folder / "loops.conf"
    config.write_text("[hints]\nrecent_seconds = 0.5\n")
    return "--model", model, "--source", KITCHEN, "--fps", 100, "--config", config
