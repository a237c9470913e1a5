<?xml version="1.0"?>
<package format="2">
  <name>roomd_msgs</name>
  <version>0.2.0</version>
  <description>The room scores and loop-closure hints that roomd-ros1 publishes.</description>
  <maintainer email="roomd@localhost.invalid">The roomd project</maintainer>
  <license>MIT</license>

  <buildtool_depend>catkin</buildtool_depend>
  <build_depend>message_generation</build_depend>
  <depend>std_msgs</depend>
  <exec_depend>message_runtime</exec_depend>
</package>
