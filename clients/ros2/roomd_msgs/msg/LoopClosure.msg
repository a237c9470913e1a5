# A hint that has a scale, as a constraint for a pose graph. It follows the Hint of the same frame.

# The present view, as in Hint.
std_msgs/Header header
string run
uint64 frame
float64 score

# The earlier view, as in Hint.
builtin_interfaces/Time match_stamp
string match_run
uint64 match_frame

# The robot's pose at header.stamp, seen from its pose at match_stamp. It is planar.
geometry_msgs/PoseWithCovariance relative
