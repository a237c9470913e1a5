# One frame's room, laid out as vision_msgs/Classification of ROS 2, which ROS 1 lacks.

Header header               # the stamp is the time of capture
ObjectHypothesis[] results  # likeliest first; empty when no room is named
