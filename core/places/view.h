/* What the place memory sees in a frame: a coarse layout, and spots with descriptors. No model
 * shapes any of it, and it holds no pixels. */
#pragma once

#include "core/image/image.h"

enum {
    VIEW_WIDTH = 320, /* positions are in a frame stretched to this size */
    VIEW_HEIGHT = 240,
    POSITION_STEPS = 16, /* to a pixel */
    MAX_SPOTS = 256,
    PATCH_BYTES = 32,
    LAYOUT_BYTES = 256,
    WORD_BITS = 14,
};

/* The shape of the brightness around a spot. Only spots of one kind can match. */
enum spot_kind { SPOT_DARK, SPOT_BRIGHT, SPOT_SADDLE, SPOT_KIND_COUNT };

enum { WORD_COUNT = SPOT_KIND_COUNT << WORD_BITS };

/* From the frame's centre. */
struct position {
    int16_t x, y;
};

/* A binary descriptor, compared by Hamming distance. */
struct patch {
    uint8_t bits[PATCH_BYTES];
};

/* What verifies a candidate. Spots of kind k run from first[k] up to first[k + 1]. */
struct spots {
    uint16_t first[SPOT_KIND_COUNT + 1];
    struct position positions[MAX_SPOTS];
    struct patch patches[MAX_SPOTS];
};

/* A hash of one spot: a like spot often has the same word, and then a close signature. */
struct term {
    uint16_t word, signature;
};

/* What finds a candidate. */
struct summary {
    uint8_t layout[LAYOUT_BYTES]; /* a spatial pyramid of edge directions */
    uint16_t term_count;
    struct term terms[MAX_SPOTS];
};

struct view {
    struct summary summary;
    struct spots spots;
};

static inline int spot_count(const struct spots *spots)
{
    return spots->first[SPOT_KIND_COUNT];
}

struct viewer;

struct viewer *viewer_new(struct error *error);
void viewer_free(struct viewer *viewer);

void viewer_describe(struct viewer *viewer, const struct image *frame, struct view *view);

/* The last frame's spots and terms again, as a camera rolled back by `radians` would see them. */
void viewer_describe_rolled(struct viewer *viewer, float radians, struct view *view);

/* Leaves only the spots, and their terms, whose flag is set. */
void view_keep(struct view *view, const bool *wanted);
