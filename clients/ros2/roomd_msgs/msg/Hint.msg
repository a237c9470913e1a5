# The camera shows a place that it has shown before: a candidate loop closure.

uint8 POSE_NONE=0         # no pose was recorded for the earlier view
uint8 POSE_KNOWN=1
uint8 POSE_OTHER_MAP=2    # withheld: recorded in another map
uint8 POSE_EARLIER_RUN=3  # withheld: recorded in odometry, or an unnamed map, of an earlier run

# The present view. The stamp is its time of capture.
std_msgs/Header header
string run                # new at each start of roomd
uint64 frame              # counts that run's frames from 0

float64 score             # 0 to 1: how likely both views are to show one place
float64 shift             # the horizontal offset between the views, in image widths

# The earlier view.
builtin_interfaces/Time match_stamp
string match_run
uint64 match_frame
string match_room         # empty if no room was named

# Where the robot was at match_stamp. Valid only if pose_status is POSE_KNOWN. The covariance is
# that of the pose source then: it leaves out the distance between the two views.
uint8 pose_status
string map_name           # empty for odometry
geometry_msgs/PoseWithCovarianceStamped pose
