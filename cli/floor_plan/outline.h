/* A room's outline in the map's metres: one or more polygons, which may have holes. */
#pragma once

#include "core/base/error.h"
#include "core/base/limits.h"

#include <math.h>

struct point {
    double x, y;
};

struct box {
    struct point low, high;
};

#define EMPTY_BOX ((struct box){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}})

void box_include(struct box *box, struct point point);
double box_diagonal(struct box box);

struct edge {
    struct point from, to;
};

struct outline {
    char room[MAX_ROOM_NAME_BYTES + 1], map[MAX_MAP_NAME_BYTES + 1];
    struct edge *edges; /* of all its rings; to free() */
    int edge_count;
    struct box box;
};

/* A missing name matches any. */
bool maps_may_match(const char *a, const char *b);

bool outline_add_edge(struct outline *outline, struct edge edge, struct error *error);
bool outline_holds(const struct outline *outline, struct point point);
/* In square metres, estimated. */
double outlines_overlap(const struct outline *a, const struct outline *b);
