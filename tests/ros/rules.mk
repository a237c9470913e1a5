# make ros-test: the bridges against Fast DDS and a ROS 1 master. Arguments for pytest go in ROS_TESTS.
ROS_TEST_PACKAGES := g++ iproute2 libfastrtps-dev python3-rosidl python3-rospy python3-rosmaster \
    python3-roslaunch python3-rostopic python3-std-msgs python3-diagnostic-msgs python3-sensor-msgs \
    python3-geometry-msgs python3-nav-msgs python3-tf2-ros catkin ros-message-generation libstd-msgs-dev \
    ros-std-msgs systemd
ROS_PYTEST = env ROOMD_BUILD=$(abspath $(BUILD)) tests/rigs/loopback-run $(PYTHON) -m pytest -q

# The tests mostly wait, so these groups run side by side, each in a network of its own.
ROS_WAITING_TESTS := $(addprefix tests/ros/test_,ros1_node.py ros2_network.py)
ROS_GROUPS := 'tests/ros/test_egocart.py' '$(ROS_WAITING_TESTS)' \
    'tests/ros $(addprefix --ignore=,tests/ros/test_egocart.py $(ROS_WAITING_TESTS))'

$(BUILD)/tests/ros/fastdds.so: tests/ros/peer/fastdds.cpp
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -Wall -Wextra $(WERROR) -shared -fPIC -o $@ $< -lfastrtps -lfastcdr

ros-programs:
	@scripts/need-packages $(BUILD_PACKAGES) $(TEST_PACKAGES) $(ROS_TEST_PACKAGES)
	@$(MAKE) -s -j$$(nproc) all $(BUILD)/tests/tools/show_tour $(BUILD)/tests/ros/fastdds.so

ros-test: ros-programs
	$(if $(ROS_TESTS),$(ROS_PYTEST) $(ROS_TESTS),printf '%s\n' $(ROS_GROUPS) | xargs -L 1 -P 0 $(ROS_PYTEST))

bench: ros-programs

.PHONY: ros-programs ros-test
