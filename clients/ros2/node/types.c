#include "clients/ros2/node/types.h"

#include "wire/message.h"

#define TYPE(variable, package, name, hash)                                                        \
    const struct ros_type variable = {&package##_msg_dds__##name##__desc, hash}

TYPE(ros_string, std_msgs, String,
     "df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18");
TYPE(ros_classification, vision_msgs, Classification,
     "f74db28d0eaef3afb78f48bf2161cd709a1383a0309d3454383b25be11345143");
TYPE(ros_diagnostic_array, diagnostic_msgs, DiagnosticArray,
     "5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e");
TYPE(ros_hint, roomd_msgs, Hint,
     "767291786e4d664df9e852ff61d1089fce85a67c1464e17edd80c4aee3a1bcfe");
TYPE(ros_image, sensor_msgs, Image,
     "d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47");
TYPE(ros_compressed_image, sensor_msgs, CompressedImage,
     "15640771531571185e2efc8a100baf923961a4d15d5569652e6cb6691e8e371a");
TYPE(ros_odometry, nav_msgs, Odometry,
     "3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0");
TYPE(ros_pose_stamped, geometry_msgs, PoseStamped,
     "10f3786d7d40fd2b54367835614bff85d4ad3b5dab62bf8bca0cc232d73b4cd8");
TYPE(ros_pose_with_covariance, geometry_msgs, PoseWithCovarianceStamped,
     "26432f9803e43727d3c8f668d1fdb3c630f548af631e2f4e31382371bfea3b6e");
TYPE(ros_loop_closure, roomd_msgs, LoopClosure,
     "f77faa9a442d597f89356e231f43bc8fd632d990f350d6fd87e6d3eb1b6ac862");
TYPE(ros_transforms, tf2_msgs, TFMessage,
     "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087");
TYPE(ros_clock_message, rosgraph_msgs, Clock,
     "692f7a66e93a3c83e71765d033b60349ba68023a8c689a79e48078bcb5c58564");
TYPE(ros_marker_array, visualization_msgs, MarkerArray,
     "86cb8800b6fb05b5eff1abd7a56f62a5641d3ae9a1c29e78e67e704f1d067dcf");
TYPE(ros_graph, rmw_dds_common, ParticipantEntitiesInfo,
     "91a0593bacdcc50ea9bdcf849a938b128412cc1ea821245c663bcd26f83c295e");

ROS(builtin_interfaces, Time) ros_time(int64_t nanoseconds)
{
    struct timespec time = stamp_split(nanoseconds);
    return (ROS(builtin_interfaces, Time)){time.tv_sec, time.tv_nsec};
}
