#include "core/image/crop.h"

#include "core/base/numbers.h"

#include <libyuv/planar_functions.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_PERCENT 10.0
#define ROUNDING_PERCENT 1e-3

static const struct {
    const char *name;
    struct crop crop;
} named[] = {
    {"none", {.left = 0}},    {"left", {.right = 0.5}}, {"right", {.left = 0.5}},
    {"top", {.bottom = 0.5}}, {"bottom", {.top = 0.5}},
};

static double width_share(const struct crop *crop)
{
    return 1 - crop->left - crop->right;
}

static double height_share(const struct crop *crop)
{
    return 1 - crop->top - crop->bottom;
}

static bool parse_span(double start, double size, double *before, double *after)
{
    *before = start / 100;
    *after = fmax(100 - start - size, 0) / 100;
    return start >= 0 && size >= LEAST_PERCENT && start + size <= 100 + ROUNDING_PERCENT;
}

bool crop_parse(const char *text, struct crop *crop, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (!strcasecmp(text, named[i].name)) {
            *crop = named[i].crop;
            return true;
        }
    double percents[4];
    const char *rest = text;
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(percents); i++) {
        char *end;
        percents[i] = strtod(rest, &end);
        ok = end > rest;
        rest = end + strspn(end, "%, ");
    }
    return (ok && !*rest && parse_span(percents[0], percents[2], &crop->left, &crop->right) &&
            parse_span(percents[1], percents[3], &crop->top, &crop->bottom)) ||
           fail(error,
                "crop takes none, left, right, top, bottom, or X,Y,WIDTH,HEIGHT in percent of the "
                "picture with sides of at least %g, as in 0,0,100,75; not '%s'",
                LEAST_PERCENT, text);
}

const char *crop_format(const struct crop *crop, char text[CROP_TEXT_BYTES])
{
    snprintf(text, CROP_TEXT_BYTES, "%g,%g,%g,%g", 100 * crop->left, 100 * crop->top,
             100 * width_share(crop), 100 * height_share(crop));
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        const struct crop *half = &named[i].crop;
        if (half->left == crop->left && half->top == crop->top && half->right == crop->right &&
            half->bottom == crop->bottom)
            snprintf(text, CROP_TEXT_BYTES, "%s", named[i].name);
    }
    return text;
}

double crop_aspect(const struct crop *crop, double whole_aspect)
{
    return whole_aspect * width_share(crop) / height_share(crop);
}

/* The whole is read at the size that makes the part as large as the target, so that the picture is
 * resampled once. */
bool crop_begin(struct cropping *cropping, const struct crop *crop, double aspect,
                const struct image *target, struct error *error)
{
    *cropping = (struct cropping){*target, aspect / crop_aspect(crop, 1), *target, target};
    const int width = lround(target->width / width_share(crop));
    const int height = lround(target->height / height_share(crop));
    if (width == target->width && height == target->height)
        return true;
    if (!image_new(&cropping->whole, width, height, error))
        return false;
    const size_t x = MIN(lround(crop->left * width), width - target->width);
    const size_t y = MIN(lround(crop->top * height), height - target->height);
    cropping->part.pixels = cropping->whole.pixels + y * width + x;
    cropping->part.stride = width;
    return true;
}

void crop_end(struct cropping *cropping)
{
    const struct image *part = &cropping->part, *target = cropping->target;
    if (cropping->whole.pixels == target->pixels)
        return;
    CopyPlane(part->pixels, part->stride, target->pixels, target->stride, target->width,
              target->height);
    image_free(&cropping->whole);
}

bool crop_fit(const struct image *source, double source_aspect, const struct crop *crop,
              double aspect, const struct image *target, struct error *error)
{
    struct cropping cropping;
    if (!crop_begin(&cropping, crop, aspect, target, error))
        return false;
    image_fit(source, source_aspect, cropping.aspect, &cropping.whole);
    crop_end(&cropping);
    return true;
}

bool crop_load(const char *path, const struct crop *crop, double aspect, const struct image *target,
               struct error *error)
{
    struct cropping cropping;
    if (!crop_begin(&cropping, crop, aspect, target, error))
        return false;
    const bool ok = image_load(path, cropping.aspect, &cropping.whole, error);
    crop_end(&cropping);
    return ok;
}
