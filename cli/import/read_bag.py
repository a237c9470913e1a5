"""read_bag.py OPTIONS BAG...: the half of `roomctl import` that needs rosbags.

OPTIONS is topics.Options as JSON. roomctl carries these modules inside it, and unpacks them into a
scratch folder.
"""
import importlib.util
import json
import signal
import sys
from pathlib import Path

from report import Refusal, send

HOW_TO_INSTALL = ("import needs the Python library rosbags, 0.11 or later, and {} {}. Get it with "
                  "'python3 -m venv ~/rosbags && ~/rosbags/bin/pip install rosbags', or from "
                  "conda-forge, and put that python3 first in PATH")


def read(arguments: list[str]) -> None:
    try:
        from drive import Drive
        from storage import Bag
        from topics import Options, choose
    except ImportError as error:
        found = importlib.util.find_spec("rosbags")
        raise Refusal(HOW_TO_INSTALL.format(
            sys.executable, f"cannot load it ({error})" if found else "does not have it"))
    options = Options(**json.loads(arguments[0]))
    bag = Bag([Path(name) for name in arguments[1:]], Path(__file__).parent)
    choice = choose(bag, options)
    Drive(bag, choice, options).run()
    send({"topics": {"image": choice.image, "pose": choice.pose, "odometry": choice.odometry}})


def main() -> None:
    for number in (signal.SIGINT, signal.SIGPIPE):
        signal.signal(number, signal.SIG_DFL)
    try:
        read(sys.argv[1:])
    except Refusal as refusal:
        send({"error": str(refusal)})
    except OSError as error:
        send({"error": f"{error.filename}: {error.strerror}" if error.filename else str(error)})


if __name__ == "__main__":
    main()
