/* Steps 1 to 5 of the paper for every frame of a tour. They use no labels, so one pass serves every
 * draw, gamma and C; and one look at a frame's words serves every pyramid. */
#pragma once

#include "core/experiment/experiment.h"
#include "core/learn/linear_algebra.h"

struct embedded_tour {
    /* Set by the caller. */
    const struct recipe *recipe;
    bool with_tangents;

    int dimensions;         /* m. Each matrix has a row for each frame, padded with zeros */
    struct matrix training; /* z_L */
    struct matrix live;     /* z of the region that a camera's frame is judged by */
    struct matrix tangents; /* z_R - z_L */
};

/* Fills in up to MAX_RECIPES embeddings, whose recipes differ only in their pyramids. The matrices
 * live in `arena`. */
bool tour_embed(struct embedded_tour *embeddings, int count, const struct tour *tour, uint64_t seed,
                const struct progress *progress, struct arena *arena, struct error *error);
