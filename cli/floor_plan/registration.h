/* Whether a floor plan would fit a drive much better in feet, or shifted. */
#pragma once

#include "cli/floor_plan/geojson.h"
#include "core/tour/tour.h"

/* One reading of the outlines, in which their point p lies at unit * p + shift in the map. */
struct plan_fit {
    double unit; /* metres */
    struct point shift;
    double frames, outlines; /* the shares of posed frames inside, and of outlines entered */
};

static inline bool plan_fit_is_shifted(const struct plan_fit *fit)
{
    return fit->shift.x != 0 || fit->shift.y != 0;
}

/* False if the outlines fit about as well as they are. That is evidence and no proof, since a drive
 * need not enter every room, nor a plan cover all of it. The tour has a posed frame. */
bool plan_fits_better(const struct floor_plan *plan, const struct tour *tour,
                      struct plan_fit *better);
