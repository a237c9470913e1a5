/* Whether one small motion of the camera explains the matches of two views. */
#pragma once

#include "core/base/numbers.h"
#include "core/matching/matches.h"

/* Lengths are in the view's pixels. All is zero if no motion fits. */
struct verification {
    int inliers;
    float shift; /* of the view's centre, to the right */
    float drop;  /* and downwards */
    float roll;  /* radians, clockwise */
    float zoom;  /* 0.1 if the view has grown by a tenth */
    float flow;  /* the inliers' mean displacement */
};

/* Which cell, by rows, of a grid over the view holds a point given in pixels from the centre. */
static inline int grid_cell(float x, float y, int columns, int rows)
{
    const int column = CLAMP((int)x + VIEW_WIDTH / 2, 0, VIEW_WIDTH - 1) * columns / VIEW_WIDTH;
    const int row = CLAMP((int)y + VIEW_HEIGHT / 2, 0, VIEW_HEIGHT - 1) * rows / VIEW_HEIGHT;
    return row * columns + column;
}

/* Leaves only the inliers in `matches`. */
struct verification matches_verify(struct matches *matches);
