/* Progress on standard error: a bar on a terminal, a line a stage elsewhere, and for programs lines
 * like {"stage":"Describing frames","done":120,"total":3135}. */
#pragma once

#include "core/base/progress.h"

#include <stdbool.h>

struct progress_meter {
    enum { METER_BAR, METER_LINES, METER_JSON } style;
    char stage[96];
    double stage_began, last_shown;
    bool stage_done;
};

/* The result reports to `meter`, until progress_meter_stop(). */
struct progress progress_meter_start(struct progress_meter *meter, bool json);
void progress_meter_stop(struct progress_meter *meter);
