/* Whether one small motion of the camera explains the matches of two views. */
#pragma once

#include "core/matching/matches.h"

/* Lengths are in the view's pixels. All is zero if no motion fits. */
struct verification {
    int inliers;
    int cells;   /* how many of the view's CELL_COUNT cells hold an inlier */
    float shift; /* of the view's centre, to the right */
    float zoom;  /* 0.1 if the view has grown by a tenth */
    float flow;  /* the inliers' mean displacement */
};

enum {
    CELL_PIXELS = 20,
    CELLS_ACROSS = VIEW_WIDTH / CELL_PIXELS,
    CELL_COUNT = CELLS_ACROSS * VIEW_HEIGHT / CELL_PIXELS,
};

/* The cell of a point given in pixels from the centre. */
int cell_at(float x, float y);

/* Leaves only the inliers in `matches`. */
struct verification matches_verify(struct matches *matches);
