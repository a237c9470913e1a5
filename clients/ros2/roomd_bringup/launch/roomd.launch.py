"""Starts roomd on a ROS camera, and its bridge. Both programs must be on the PATH."""
import atexit
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any, Dict, List

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction
from launch.conditions import IfCondition
from launch_ros.actions import Node

ARGUMENTS = {
    "image": ("camera/image_raw", "the camera's topic; none if roomd opens the camera itself"),
    "odometry": ("odom", "the Odometry topic, or none"),
    "tf": ("true", "read the robot's pose in the map from /tf"),
    "map": ("none", "the name of the map that the robot localises in"),
    "seed": ("false", "publish initialpose at the start, and when the localiser is lost"),
    "use_sim_time": ("false", "take the time from /clock"),
    "params_file": ("none", "more parameters of the bridge, which override these arguments"),
    "namespace": ("/", "the robot's namespace; each has a daemon and a state folder of its own"),
    "daemon": ("true", "false if roomd runs already, as a service"),
    "model": ("none", "a model file, in place of the one that was taught"),
    "config": ("none", "a roomd.conf"),
    "rviz": ("false", "also start RViz"),
}


def private_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="roomd-")
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


def own_sockets(robot: str) -> List[str]:
    """Options for both programs. Without a namespace they use the usual sockets."""
    if not robot:
        return []
    folder = Path(os.environ.get("XDG_RUNTIME_DIR") or private_folder()) / f"roomd@{robot}"
    folder.mkdir(mode=0o700, exist_ok=True)
    return ["--publish", f"ipc://{folder}/pub", "--control", f"ipc://{folder}/ctl"]


def daemon_options(given: Dict[str, str], robot: str) -> List[str]:
    options = [word for name in ("model", "config") if given[name]
               for word in (f"--{name}", given[name])]
    if given["image"]:
        options += ["--source", f"zmq:ipc://{private_folder()}/frames"]
    if robot:
        states = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
        options += ["--state", f"{states}/roomd@{robot}",
                    "--input", f"ipc://{private_folder()}/in"]
    return options


def processes(context: LaunchContext) -> List[Any]:
    # The command line of ros2 launch cannot give an empty value.
    values = {name: context.launch_configurations[name] for name in ARGUMENTS}
    given = {name: "" if value == "none" else value for name, value in values.items()}
    robot = given["namespace"].strip("/").replace("/", "-")
    is_on = {name: IfCondition(values[name]).evaluate(context)
             for name, (default, _) in ARGUMENTS.items() if default in ("true", "false")}

    parameters: List[Any] = [{
        **{name: given[name] for name in ("image", "odometry", "map") if given[name]},
        **{name: is_on[name] for name in ("tf", "seed", "use_sim_time")}}]
    if given["params_file"]:
        parameters.append(given["params_file"])
    sockets = own_sockets(robot) if is_on["daemon"] else []
    # As in Nav2, each namespace has its own transforms.
    shared = {"namespace": given["namespace"], "output": "screen",
              "remappings": [("/tf", "tf"), ("/tf_static", "tf_static")]}
    started = [Node(executable="roomd-ros2", name="roomd", arguments=sockets,
                    parameters=parameters, **shared)]
    if is_on["daemon"]:
        started.append(ExecuteProcess(cmd=["roomd", *sockets, *daemon_options(given, robot)],
                                      output="screen"))
    if is_on["rviz"]:
        view = Path(__file__).parents[1] / "config/roomd.rviz"
        started.append(Node(package="rviz2", executable="rviz2", arguments=["-d", str(view)],
                            parameters=[{"use_sim_time": is_on["use_sim_time"]}], **shared))
    return started


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([
        *(DeclareLaunchArgument(name, default_value=default, description=description)
          for name, (default, description) in ARGUMENTS.items()),
        OpaqueFunction(function=processes)])
