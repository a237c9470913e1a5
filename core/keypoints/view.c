/* From a frame to a view: a scale space of three levels, and the keypoints on them. */
#include "core/keypoints/view.h"

#include "core/keypoints/descriptor.h"
#include "core/keypoints/detector.h"

#include <libyuv/scale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The finest detail is left out: it is the first to go with blur and noise. */
static const int LEVEL_WIDTHS[LEVEL_COUNT] = {MAX_LEVEL_WIDTH, 160, 112};

struct extractor {
    struct kernels kernels;
    struct base_image scaled[LEVEL_COUNT];
    int16_t smoothed[LEVEL_COUNT][1 + MAX_LEVEL_PIXELS + 1];
    struct scale_level levels[LEVEL_COUNT];
    struct detector detector;
    struct gradient_integral integral;
};

struct extractor *extractor_new(struct error *error)
{
    struct kernels kernels;
    struct extractor *extractor =
        kernels_choose(&kernels, error) ? allocate(1, sizeof *extractor, error) : NULL;
    if (extractor)
        extractor->kernels = kernels;
    return extractor;
}

void extractor_free(struct extractor *extractor)
{
    free(extractor);
}

/* The binomial filter 1 4 6 4 1, down and then across. */
static void smooth(const struct kernels *kernels, const struct image *image,
                   struct scale_level *level)
{
    int width = level->width = image->width, height = level->height = image->height;
    for (int y = 0; y < height; y++) {
        const uint8_t *rows[5];
        uint16_t sums[MAX_LEVEL_WIDTH + 4];
        for (int i = 0; i < 5; i++)
            rows[i] = image->pixels + CLAMP(y + i - 2, 0, height - 1) * image->stride;
        kernels->binomial_down(rows, width, sums + 2);
        sums[0] = sums[1] = sums[2];
        sums[width + 3] = sums[width + 2] = sums[width + 1];
        kernels->binomial_across(sums + 2, width, level->pixels + y * width);
    }
}

static struct image level_image(const struct base_image *base, int level)
{
    const int width = LEVEL_WIDTHS[level];
    return (struct image){width, width * VIEW_HEIGHT / VIEW_WIDTH, width, (uint8_t *)base->pixels};
}

static void shrink(const struct image *larger, struct image smaller)
{
    ScalePlane(larger->pixels, larger->stride, larger->width, larger->height, smaller.pixels,
               smaller.stride, smaller.width, smaller.height, kFilterBox);
}

void base_image_from(struct base_image *base, const struct image *image)
{
    shrink(image, level_image(base, 0));
}

void extractor_detect(struct extractor *extractor, const struct base_image *base)
{
    struct image image = level_image(base, 0);
    for (int level = 0; level < LEVEL_COUNT; level++) {
        if (level > 0) {
            const struct image smaller = level_image(&extractor->scaled[level], level);
            shrink(&image, smaller);
            image = smaller;
        }
        extractor->levels[level].pixels = extractor->smoothed[level] + 1;
        smooth(&extractor->kernels, &image, &extractor->levels[level]);
    }
    detector_find(&extractor->detector, &extractor->kernels, extractor->levels);
}

static struct position position_turned_back(const struct peak *peak, float cosine, float sine)
{
    float x = peak->x - VIEW_WIDTH / 2.0f, y = peak->y - VIEW_HEIGHT / 2.0f;
    return (struct position){POSITION_STEPS * (cosine * x + sine * y),
                             POSITION_STEPS * (cosine * y - sine * x)};
}

static void describe_keypoints(struct extractor *extractor, float radians, struct view *view,
                               struct hash_coefficients *all_coefficients)
{
    const struct detector *detector = &extractor->detector;
    struct keypoints *keypoints = &view->keypoints;
    uint16_t next[KEYPOINT_KIND_COUNT + 1] = {0};
    for (int i = 0; i < detector->count; i++) {
        for (int kind = detector->peaks[i].kind + 1; kind <= KEYPOINT_KIND_COUNT; kind++)
            next[kind]++;
    }
    memcpy(keypoints->first, next, sizeof next);
    view->key.word_count = detector->count;

    struct descriptor_grid grid = descriptor_grid_turned(radians);
    float cosine = cosf(radians), sine = sinf(radians);
    for (int level = 0; level < LEVEL_COUNT; level++) {
        float scale = (float)LEVEL_WIDTHS[level] / VIEW_WIDTH;
        gradient_integral_build(&extractor->integral, &extractor->kernels,
                                &extractor->levels[level], radians);
        for (const struct peak *peak = detector->peaks; peak < detector->peaks + detector->count;
             peak++) {
            if (peak->level != level)
                continue;
            int keypoint = next[peak->kind]++;
            keypoints->positions[keypoint] = position_turned_back(peak, cosine, sine);
            struct hash_coefficients coefficients;
            descriptor_compute(&extractor->kernels, &extractor->integral, &grid, peak->x * scale,
                               peak->y * scale, &keypoints->descriptors[keypoint], &coefficients);
            view->key.words[keypoint] = descriptor_hash(&coefficients, peak->kind);
            if (all_coefficients)
                all_coefficients[keypoint] = coefficients;
        }
    }
}

void extractor_describe_rolled(struct extractor *extractor, float radians, struct view *view)
{
    describe_keypoints(extractor, radians, view, NULL);
}

void extractor_describe_for_fitting(struct extractor *extractor, struct view *view,
                                    struct hash_coefficients *coefficients)
{
    describe_keypoints(extractor, 0, view, coefficients);
}

void extractor_describe_upright(struct extractor *extractor, struct view *view)
{
    extractor_describe_rolled(extractor, 0, view);
}

void extractor_describe(struct extractor *extractor, const struct image *frame, struct view *view)
{
    base_image_from(&extractor->scaled[0], frame);
    extractor_detect(extractor, &extractor->scaled[0]);
    extractor_describe_upright(extractor, view);
}

void view_keep(struct view *view, const bool *wanted)
{
    struct keypoints *keypoints = &view->keypoints;
    int kept = 0, keypoint = 0;
    for (int kind = 0; kind < KEYPOINT_KIND_COUNT; kind++) {
        for (; keypoint < keypoints->first[kind + 1]; keypoint++) {
            keypoints->positions[kept] = keypoints->positions[keypoint];
            keypoints->descriptors[kept] = keypoints->descriptors[keypoint];
            view->key.words[kept] = view->key.words[keypoint];
            kept += wanted[keypoint];
        }
        keypoints->first[kind + 1] = kept;
    }
    view->key.word_count = kept;
}
