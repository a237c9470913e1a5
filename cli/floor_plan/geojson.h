/* The rooms file: a GeoJSON FeatureCollection (RFC 7946) of named polygons. */
#pragma once

#include "cli/floor_plan/outline.h"

enum { MAX_OUTLINES = 4096 };

/* One outline a feature. Several may share a room. */
struct floor_plan {
    struct outline *outlines;
    int count;
    int skipped; /* features that are no polygons, such as doors and docks */
};

/* Release the plan after a failure too. Errors name the file. */
bool floor_plan_read(struct floor_plan *plan, const char *path, struct error *error);
void floor_plan_release(struct floor_plan *plan);
