# roomd-ros2 is built and installed wherever Cyclone DDS 0.10 or later is there for the target.
# Ubuntu 22.04 has 0.8, so the one of a sourced ROS 2 comes first.
BUILD_PACKAGES += cyclonedds-dev cyclonedds-tools libyaml-dev
CYCLONE_PREFIX ?= $(patsubst %/bin/idlc,%,$(firstword $(wildcard /opt/ros/$(ROS_DISTRO)/bin/idlc) /usr))
IDLC := $(CYCLONE_PREFIX)/bin/idlc
ifneq ($(CYCLONE_PREFIX),/usr)
CYCLONE_CPPFLAGS := -isystem $(CYCLONE_PREFIX)/include
# RPATH, unlike RUNPATH, also finds the libraries that Cyclone DDS needs in turn.
CYCLONE_LDFLAGS := -Wl,--disable-new-dtags \
    $(foreach folder,$(addprefix $(CYCLONE_PREFIX)/lib/,$(MACHINE) .),-B$(folder) -Wl,-rpath,$(folder))
endif
CYCLONE_LIBRARY := $(filter /%,$(shell $(CC) $(CYCLONE_LDFLAGS) -print-file-name=libddsc.so 2>/dev/null))
HAS_CYCLONE := $(and $(CYCLONE_LIBRARY),$(shell $(IDLC) -h 2>&1 | grep -E '^ +-t '))

ROS2_MESSAGES := $(BUILD)/clients/ros2/messages

# Without XTypes type information (-t), endpoints match by name alone, as those of ROS 2 do.
$(ROS2_MESSAGES).c $(ROS2_MESSAGES).h &: clients/ros2/messages.idl
	@mkdir -p $(@D)
	$(IDLC) -t -x final -o $(@D) $<

$(ROS2_MESSAGES).o: $(ROS2_MESSAGES).c
	$(COMPILE) -c -o $@ $<

$(call objects,clients/ros2) generated-headers: $(ROS2_MESSAGES).h
$(call objects,clients/ros2) $(ROS2_MESSAGES).o: PROJECT_CPPFLAGS += $(CYCLONE_CPPFLAGS)

$(BUILD)/roomd-ros2: $(call objects,clients/ros2) $(ROS2_MESSAGES).o $(ARCHIVES)
	$(LINK) $(CYCLONE_LDFLAGS) -lddsc -lyaml

$(BUILD)/tests/unit/test_seeding: $(BUILD)/obj/clients/ros2/seeding.o

ifneq ($(HAS_CYCLONE),)
all: $(BUILD)/roomd-ros2
INSTALLED += $(call into,$(BINDIR),$(BUILD)/roomd-ros2)
INSTALLED += $(call into,$(UNITDIR),clients/ros2/roomd-ros2.service)
INSTALLED += $(call into,$(SYSCONFDIR)/roomd,clients/ros2/ros2.env)
INSTALLED += $(foreach file,$(wildcard $(addprefix clients/ros2/roomd_*/,*.* */*.*)),\
    $(file):$(file:clients/%=$(DATADIR)/roomd/%))
else
all: no-ros2
no-ros2:
	@echo "roomd-ros2 is left out: it needs Cyclone DDS 0.10 or later. See docs/installing.md." >&2
.PHONY: no-ros2
endif
