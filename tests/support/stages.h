/* A model's first stages, run by hand on a tour, for tools that look between them. */
#pragma once

#include "core/model/stages.h"

struct stages {
    const struct model *model;
    struct kernels kernels;
    struct describer *describer;
    struct projector *projector;
    struct arena arena;
};

typedef void stage_visitor(struct stages *stages, const struct image *frame, double seconds);

/* For a main() that takes MODEL TOUR: calls `visit` on each frame. Returns the number of frames, or
 * 0 after printing an error. */
int stages_visit_frames(int argc, char **argv, stage_visitor *visit);
