/* How likely two views of one scene are to have been taken within 2 m and 45 degrees. */
#pragma once

enum { NEARNESS_FEATURES = 4 };

/* `shift` is in picture widths. */
void nearness_features(int inliers, int cells, float shift, float features[NEARNESS_FEATURES]);
float nearness_log_odds(int inliers, int cells, float shift);
