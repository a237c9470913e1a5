/* A view: a frame's keypoints with their descriptors and visual words. None of it depends on a
 * model, and it holds no pixels. */
#pragma once

#include "core/image/image.h"
#include "core/keypoints/scale_level.h"

#include <string.h>

enum {
    VIEW_WIDTH = 320, /* positions are in a frame stretched to this size */
    VIEW_HEIGHT = 240,
    POSITION_STEPS = 16, /* to a pixel */
    MAX_KEYPOINTS = 256,
    DESCRIPTOR_BYTES = 32,
    WORD_BITS = 14,
    SIGNATURE_BITS = 16,
};

/* The shape of the brightness around a keypoint. Only keypoints of one kind can match. */
enum keypoint_kind { KEYPOINT_DARK, KEYPOINT_BRIGHT, KEYPOINT_SADDLE, KEYPOINT_KIND_COUNT };

enum { WORD_COUNT = KEYPOINT_KIND_COUNT << WORD_BITS };

/* From the frame's centre. */
struct position {
    int16_t x, y;
};

/* A binary descriptor, compared by Hamming distance. */
struct descriptor {
    uint8_t bits[DESCRIPTOR_BYTES];
};

static inline int descriptor_distance(const struct descriptor *a, const struct descriptor *b)
{
    uint64_t these[DESCRIPTOR_BYTES / 8], those[DESCRIPTOR_BYTES / 8];
    int distance = 0;
    memcpy(these, a, sizeof these);
    memcpy(those, b, sizeof those);
    for (size_t i = 0; i < DESCRIPTOR_BYTES / 8; i++)
        distance += __builtin_popcountll(these[i] ^ those[i]);
    return distance;
}

/* What verifies a candidate. Keypoints of kind k run from first[k] up to first[k + 1]. */
struct keypoints {
    uint16_t first[KEYPOINT_KIND_COUNT + 1];
    struct position positions[MAX_KEYPOINTS];
    struct descriptor descriptors[MAX_KEYPOINTS];
};

/* A hash of one keypoint: a similar keypoint often has the same word, and then a close signature.
 */
struct visual_word {
    uint16_t id, signature;
};

/* What finds a candidate. */
struct index_key {
    uint16_t word_count;
    struct visual_word words[MAX_KEYPOINTS];
};

struct view {
    struct index_key key;
    struct keypoints keypoints;
};

static inline int keypoint_count(const struct keypoints *keypoints)
{
    return keypoints->first[KEYPOINT_KIND_COUNT];
}

/* A frame stretched to the size of the finest scale. */
struct base_image {
    uint8_t pixels[MAX_LEVEL_PIXELS];
};

void base_image_from(struct base_image *base, const struct image *image);

struct extractor;

struct extractor *extractor_new(struct error *error);
void extractor_free(struct extractor *extractor);

/* Makes `base` the extractor's frame, and finds where its keypoints are. */
void extractor_detect(struct extractor *extractor, const struct base_image *base);
void extractor_describe_upright(struct extractor *extractor, struct view *view);

/* The three steps above in one, for an image of any size. */
void extractor_describe(struct extractor *extractor, const struct image *frame, struct view *view);

/* The last frame's keypoints and words again, as a camera rolled back by `radians` would see them.
 */
void extractor_describe_rolled(struct extractor *extractor, float radians, struct view *view);

/* The last frame's upright keypoints and words again, with what each word was hashed from. */
struct hash_coefficients;
void extractor_describe_for_fitting(struct extractor *extractor, struct view *view,
                                    struct hash_coefficients *coefficients);

/* Leaves only the keypoints, and their words, whose flag is set. */
void view_keep(struct view *view, const bool *wanted);
