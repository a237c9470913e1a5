#include "cli/floor_plan/outline.h"

#include "core/base/grow.h"

#include <string.h>

enum { SAMPLES_A_SIDE = 32 };

void box_include(struct box *box, struct point point)
{
    box->low = (struct point){fmin(box->low.x, point.x), fmin(box->low.y, point.y)};
    box->high = (struct point){fmax(box->high.x, point.x), fmax(box->high.y, point.y)};
}

double box_diagonal(struct box box)
{
    return hypot(box.high.x - box.low.x, box.high.y - box.low.y);
}

bool maps_may_match(const char *a, const char *b)
{
    return !*a || !*b || !strcmp(a, b);
}

bool outline_add_edge(struct outline *outline, struct edge edge, struct error *error)
{
    if (!array_grow(&outline->edges, outline->edge_count, sizeof edge, error))
        return false;
    /* Upwards, so that two rooms round alike on a shared wall, and one holds a point on it. */
    outline->edges[outline->edge_count++] =
        edge.from.y <= edge.to.y ? edge : (struct edge){edge.to, edge.from};
    box_include(&outline->box, edge.from);
    return true;
}

/* The even-odd rule: a ray from a point inside crosses an odd number of edges. */
bool outline_holds(const struct outline *outline, struct point point)
{
    const struct box *box = &outline->box;
    if (point.x < box->low.x || point.x > box->high.x || point.y < box->low.y ||
        point.y > box->high.y)
        return false;
    bool inside = false;
    for (int i = 0; i < outline->edge_count; i++) {
        const struct point from = outline->edges[i].from, to = outline->edges[i].to;
        if (from.y <= point.y && point.y < to.y)
            inside ^= point.x < from.x + (to.x - from.x) * (point.y - from.y) / (to.y - from.y);
    }
    return inside;
}

/* By a grid of samples over the intersection of the bounding boxes. */
double outlines_overlap(const struct outline *a, const struct outline *b)
{
    const struct point low = {fmax(a->box.low.x, b->box.low.x), fmax(a->box.low.y, b->box.low.y)};
    const double step_x = (fmin(a->box.high.x, b->box.high.x) - low.x) / SAMPLES_A_SIDE;
    const double step_y = (fmin(a->box.high.y, b->box.high.y) - low.y) / SAMPLES_A_SIDE;
    if (step_x <= 0 || step_y <= 0)
        return 0;
    int shared = 0;
    for (int row = 0; row < SAMPLES_A_SIDE; row++)
        for (int column = 0; column < SAMPLES_A_SIDE; column++) {
            struct point sample = {low.x + (column + 0.5) * step_x, low.y + (row + 0.5) * step_y};
            shared += outline_holds(a, sample) && outline_holds(b, sample);
        }
    return shared * step_x * step_y;
}
