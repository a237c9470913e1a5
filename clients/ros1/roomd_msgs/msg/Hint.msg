# The camera shows a place that it has shown before: a candidate loop closure.

# The present view. The stamp is its time of capture.
Header header
string run         # new at each start of roomd
uint64 frame       # counts that run's frames from 0

float64 score      # 0 to 1: how likely both views are to show one place
float64 shift      # the horizontal offset between the views, in image widths

# The earlier view.
time match_stamp
string match_run
uint64 match_frame
string match_room  # empty if no room was named
