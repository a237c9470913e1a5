#include "core/image/image.h"

#include "core/base/limits.h"
#include "core/base/numbers.h"

#include <inttypes.h>
#include <libyuv/scale.h>
#include <math.h>
#include <stdlib.h>

bool image_check_size(int64_t width, int64_t height, struct error *error)
{
    if (width < 1 || height < 1)
        return fail(error, "a picture of %" PRId64 "x%" PRId64 " has no pixels", width, height);
    if (width > MAX_IMAGE_SIDE || height > MAX_IMAGE_SIDE || width * height > MAX_IMAGE_PIXELS)
        return fail(error,
                    "%" PRId64 "x%" PRId64 " is past the limit of %d pixels a side and %d in all",
                    width, height, MAX_IMAGE_SIDE, MAX_IMAGE_PIXELS);
    return true;
}

bool image_new(struct image *image, int width, int height, struct error *error)
{
    *image = (struct image){0};
    uint8_t *pixels =
        image_check_size(width, height, error) ? allocate(width, height, error) : NULL;
    if (pixels)
        *image = (struct image){width, height, width, pixels};
    return pixels;
}

bool image_resize(struct image *image, int width, int height, struct error *error)
{
    if (image->width == width && image->height == height)
        return true;
    image_free(image);
    return image_new(image, width, height, error);
}

void image_free(struct image *image)
{
    free(image->pixels);
    *image = (struct image){0};
}

bool image_aspects_match(double a, double b)
{
    return fabs(a - b) <= 0.01 * MAX(a, b);
}

static struct image centre_crop(const struct image *source, double source_aspect, double aspect)
{
    struct image crop = *source;
    if (aspect <= 0 || image_aspects_match(source_aspect, aspect))
        return crop;
    if (source_aspect > aspect)
        crop.width = MAX(1, lround(source->width * aspect / source_aspect));
    else
        crop.height = MAX(1, lround(source->height * source_aspect / aspect));
    crop.pixels += (size_t)(source->height - crop.height) / 2 * source->stride;
    crop.pixels += (source->width - crop.width) / 2;
    return crop;
}

/* libyuv averages boxes only when both sides shrink by more than 2, and its fixed-point division
 * darkens very large boxes. Otherwise it interpolates between two neighbours, which is free of
 * aliasing only for a halving or a mild ratio. So other ratios take several passes. */
enum { MIN_BOX = 3, MAX_BOX = 16 };

/* The side after one interpolating pass: `wanted` times a power of two, shrinking by 1.4 at most.
 */
static int interpolated_side(int side, int wanted)
{
    int next = wanted;
    while (5 * side > 7 * next && side != 2 * next)
        next *= 2;
    return next;
}

static struct image next_pass(const struct image *from, const struct image *target)
{
    int width = target->width, height = target->height;
    if (from->width >= MIN_BOX * width && from->height >= MIN_BOX * height) {
        width = MAX(width, (from->width + MAX_BOX - 1) / MAX_BOX);
        height = MAX(height, (from->height + MAX_BOX - 1) / MAX_BOX);
    } else {
        width = interpolated_side(from->width, width);
        height = interpolated_side(from->height, height);
    }
    return (struct image){.width = width, .height = height, .stride = width};
}

static void scale(const struct image *from, const struct image *to)
{
    ScalePlane(from->pixels, from->stride, from->width, from->height, to->pixels, to->stride,
               to->width, to->height, kFilterBox);
}

void image_fit(const struct image *source, double source_aspect, double aspect,
               const struct image *target)
{
    struct image from = centre_crop(source, source_aspect, aspect);
    uint8_t *owned = NULL;
    for (;;) {
        struct image next = next_pass(&from, target);
        bool is_last = next.width == target->width && next.height == target->height;
        /* Short of memory, one rough pass is still a picture. */
        if (is_last || !(next.pixels = malloc((size_t)next.width * next.height)))
            break;
        scale(&from, &next);
        free(owned);
        owned = next.pixels;
        from = next;
    }
    scale(&from, target);
    free(owned);
}
