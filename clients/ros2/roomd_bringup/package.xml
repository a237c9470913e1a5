<?xml version="1.0"?>
<package format="3">
  <name>roomd_bringup</name>
  <version>0.2.0</version>
  <description>Launches roomd and its bridge, and shows them in RViz.</description>
  <maintainer email="roomd@localhost.invalid">The roomd project</maintainer>
  <license>MIT</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>roomd_msgs</exec_depend>
  <exec_depend>rviz2</exec_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
