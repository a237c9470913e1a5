#include "core/train/augmentation.h"

#include "core/base/limits.h"
#include "core/base/numbers.h"

#include <math.h>
#include <string.h>

/* Where each pixel of the new picture comes from, about the centre. */
struct warp {
    double angle, zoom;
    double right, down; /* in widths and heights */
};

/* Beyond its edges the frame is continued by reflection. */
static float reflect(float position, int size)
{
    float last = size - 1.001f;
    position = fabsf(position);
    position = last - fabsf(last - position);
    return MAX(position, 0);
}

static void draw_warped(const struct image *frame, struct warp warp, const struct image *out)
{
    const float cosine = cos(warp.angle) / warp.zoom, sine = sin(warp.angle) / warp.zoom;
    const float centre_x = (frame->width - 1) / 2.0f, centre_y = (frame->height - 1) / 2.0f;
    const float origin_x = centre_x + warp.right * frame->width;
    const float origin_y = centre_y + warp.down * frame->height;
    const int width = out->width, stride = frame->stride;
    float xs[MAX_WORKING_SIDE], ys[MAX_WORKING_SIDE];
    for (int y = 0; y < out->height; y++) {
        for (int x = 0; x < width; x++) {
            xs[x] = reflect(origin_x + cosine * (x - centre_x) - sine * (y - centre_y), width);
            ys[x] =
                reflect(origin_y + sine * (x - centre_x) + cosine * (y - centre_y), out->height);
        }
        uint8_t *row = out->pixels + y * out->stride;
        for (int x = 0; x < width; x++) {
            int from_x = (int)(xs[x] * 256), from_y = (int)(ys[x] * 256);
            int across = from_x & 255, down = from_y & 255;
            const uint8_t *at = frame->pixels + (from_y >> 8) * stride + (from_x >> 8);
            int upper = at[0] * (256 - across) + at[1] * across;
            int lower = at[stride] * (256 - across) + at[stride + 1] * across;
            row[x] = (upper * (256 - down) + lower * down + (1 << 15)) >> 16;
        }
    }
}

static void draw_mirrored(const struct image *frame, const struct image *out)
{
    for (int y = 0; y < out->height; y++) {
        const uint8_t *last = frame->pixels + y * frame->stride + frame->width - 1;
        uint8_t *row = out->pixels + y * out->stride;
        for (int x = 0, width = out->width; x < width; x++)
            row[x] = last[-x];
    }
}

/* Blur, gamma, a gain that varies across the frame, and sensor noise. */
static void draw_relit(const struct image *frame, struct random *random, const struct image *out)
{
    enum { NOISE_SAMPLES = 4096 };
    float curve[256], across[MAX_WORKING_SIDE], noise[NOISE_SAMPLES + MAX_WORKING_SIDE];
    const double gamma = exp(random_between(random, -0.5, 0.5));
    const double gain = exp(random_between(random, -1.2, 0.4));
    const double slope_x = random_between(random, -1, 1), slope_y = random_between(random, -1, 1);
    const float blur = random_between(random, 0, 0.22), noise_level = random_between(random, 0, 3);
    const int width = out->width, height = out->height;
    for (int level = 0; level < 256; level++)
        curve[level] = 255 * gain * pow(level / 255.0, gamma);
    for (int x = 0; x < width; x++)
        across[x] = exp(slope_x * ((double)x / width - 0.5));
    for (size_t i = 0; i < COUNT_OF(noise); i++)
        noise[i] = 0.5f + noise_level * random_normal(random);
    for (int y = 0; y < height; y++) {
        const uint8_t *row = frame->pixels + y * frame->stride;
        const uint8_t *above = y ? row - frame->stride : row;
        const uint8_t *below = y + 1 < height ? row + frame->stride : row;
        const float *grain = noise + random_below(random, NOISE_SAMPLES);
        const float down = exp(slope_y * ((double)y / height - 0.5));
        for (int x = 0; x < width; x++) {
            float around = curve[row[MAX(x - 1, 0)]] + curve[row[MIN(x + 1, width - 1)]] +
                           curve[above[x]] + curve[below[x]];
            float value =
                ((1 - 4 * blur) * curve[row[x]] + blur * around) * across[x] * down + grain[x];
            out->pixels[y * out->stride + x] = (uint8_t)CLAMP(value, 0, 255);
        }
    }
}

/* Something of a person's shape stands in the way: plain, or with the frame's own texture upside
 * down. */
static void draw_occluded(const struct image *frame, struct random *random, const struct image *out)
{
    const int width = (int)(out->width * random_between(random, 0.12, 0.35));
    const int top = (int)(out->height * random_between(random, 0.1, 0.5));
    const int left = random_below(random, out->width - width);
    const int source = random_below(random, out->width - width);
    const int plain = random_below(random, 2), grey = random_below(random, 256);
    for (int y = 0; y < out->height; y++) {
        uint8_t *row = out->pixels + y * out->stride;
        memcpy(row, frame->pixels + y * frame->stride, out->width);
        if (y >= top && plain)
            memset(row + left, grey, width);
        else if (y >= top)
            memcpy(row + left, frame->pixels + (out->height - 1 - y) * frame->stride + source,
                   width);
    }
}

struct augmentations augmentations_of(const struct recipe *recipe)
{
    static const struct {
        int count;
        bool is_sample;
        float weight;
    } kinds[INVARIANCE_COUNT] = {
        [INVARIANCE_SHIFT] = {1, false, 1},    [INVARIANCE_ZOOM] = {1, false, 0.5f},
        [INVARIANCE_ROTATION] = {8, true, 1},  [INVARIANCE_TILT] = {1, false, 0.5f},
        [INVARIANCE_LIGHT] = {1, false, 0.2f}, [INVARIANCE_OCCLUSION] = {1, false, 1},
        [INVARIANCE_MIRROR] = {1, true, 0.2f},
    };
    struct augmentations list = {0};
    for (int samples = 1; samples >= 0; samples--) {
        for (enum invariance kind = 0; kind < INVARIANCE_COUNT; kind++)
            if (recipe_has(recipe, kind) && kinds[kind].is_sample == samples)
                for (int index = 0; index < kinds[kind].count; index++)
                    list.items[list.count++] =
                        (struct augmentation){kind, index, kinds[kind].count, kinds[kind].weight};
        if (samples)
            list.sample_count = list.count;
    }
    return list;
}

void augment(struct augmentation augmentation, const struct image *frame, struct random *random,
             const struct image *out)
{
    struct warp warp = {.zoom = 1};
    switch (augmentation.kind) {
    case INVARIANCE_MIRROR:
        draw_mirrored(frame, out);
        return;
    case INVARIANCE_LIGHT:
        draw_relit(frame, random, out);
        return;
    case INVARIANCE_OCCLUSION:
        draw_occluded(frame, random, out);
        return;
    case INVARIANCE_ZOOM:
        warp.zoom = random_between(random, 1.05, 1.25);
        break;
    case INVARIANCE_ROTATION:
        warp.angle =
            2 * M_PI * (augmentation.index + random_between(random, 0, 1)) / augmentation.count;
        break;
    case INVARIANCE_TILT:
        warp.down = random_between(random, -0.08, 0.08);
        warp.angle = random_between(random, -0.08, 0.08);
        break;
    default:
        warp.right = random_between(random, -0.125, 0.125);
    }
    draw_warped(frame, warp, out);
}

void draw_synthetic_outlier(struct random *random, const struct image *out)
{
    for (int y = 0; y < out->height; y++)
        memset(out->pixels + y * out->stride, 128, out->width);
    for (int box = 1, boxes = 4 << random_below(random, 8); box <= boxes; box++) {
        const int width = 2 + out->width * random_between(random, 0, 1.5) / sqrt(box);
        const int height = 2 + out->height * random_between(random, 0, 1.5) / sqrt(box);
        const int left = (int)random_below(random, out->width) - width / 2;
        const int top = (int)random_below(random, out->height) - height / 2;
        const int grey = random_below(random, 256);
        const double slant = random_below(random, 2) ? random_between(random, -1, 1) : 0;
        for (int y = MAX(top, 0); y < MIN(top + height, out->height); y++) {
            const int start = left + slant * (y - top);
            for (int x = MAX(start, 0); x < MIN(start + width, out->width); x++)
                out->pixels[y * out->stride + x] = grey;
        }
    }
}
