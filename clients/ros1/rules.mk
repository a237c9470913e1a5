INSTALLED += $(call into,$(BINDIR),clients/ros1/roomd-ros1)
INSTALLED += $(foreach file,package.xml CMakeLists.txt $(addprefix msg/,Classification.msg Hint.msg \
    ObjectHypothesis.msg),clients/ros1/roomd_msgs/$(file):$(DATADIR)/roomd/ros1/roomd_msgs/$(file))
