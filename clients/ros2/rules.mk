# roomd-ros2 is built and installed wherever Cyclone DDS is there for the target.
BUILD_PACKAGES += cyclonedds-dev cyclonedds-tools
HAS_CYCLONE := $(and $(shell command -v idlc),$(filter /%,$(shell $(CC) -print-file-name=libddsc.so 2>/dev/null)))

ROS2_MESSAGES := $(BUILD)/clients/ros2/messages

# Without XTypes type information (-t), endpoints match by name alone, as those of ROS 2 do.
$(ROS2_MESSAGES).c $(ROS2_MESSAGES).h &: clients/ros2/messages.idl
	@mkdir -p $(@D)
	idlc -t -x final -o $(@D) $<

$(ROS2_MESSAGES).o: $(ROS2_MESSAGES).c
	$(COMPILE) -c -o $@ $<

$(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard clients/ros2/*.c)) generated-headers: $(ROS2_MESSAGES).h

$(BUILD)/roomd-ros2: $(call objects,clients/ros2) $(ROS2_MESSAGES).o $(ARCHIVES)
	$(LINK) -lddsc

$(BUILD)/tests/unit/test_poses: $(call objects,clients/ros2/poses)

ifneq ($(HAS_CYCLONE),)
all: $(BUILD)/roomd-ros2
INSTALLED += $(call into,$(BINDIR),$(BUILD)/roomd-ros2)
INSTALLED += $(call into,$(UNITDIR),clients/ros2/roomd-ros2.service)
INSTALLED += $(call into,$(SYSCONFDIR)/roomd,clients/ros2/ros2.env)
INSTALLED += $(foreach file,package.xml CMakeLists.txt msg/Hint.msg,\
    clients/ros2/roomd_msgs/$(file):$(DATADIR)/roomd/ros2/roomd_msgs/$(file))
endif
