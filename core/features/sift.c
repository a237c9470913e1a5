/* A SIFT patch is 4x4 cells, each a histogram of gradient orientations under a triangular window.
 * With a flat patch window, and patches a whole number of cells apart, neighbouring patches share
 * their cells. So each cell is pooled once, and a descriptor is only a scaled copy of 16 of them.
 *
 * The triangle is separable: the `orient` kernel applies it down the image, and `pool` across.
 *
 * RootSIFT is sqrt(cell / sum of cells): the root of each cell, then unit length. So the root too
 * is taken once a cell. */
#include "core/features/sift.h"

#include "core/base/numbers.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define SIFT_CUT 0.2f /* Lowe's limit on one element of a unit descriptor */

struct sift {
    struct sift_settings settings;
    const struct kernels *kernels;
    struct pooling pooling;
    struct image picture; /* with a border of one repeated pixel */
    uint8_t *blurred;     /* the same layout, half-way through a blur */
    int lanes_width, plane_stride, cell_columns, cell_rows, patch_columns;
    int16_t *carried, *planes;
    float *cells, *energies, *column_energies, *ceilings, *scales;
    uint8_t *descriptors;
};

static int cells_along(const struct sift_settings *settings, int pixels)
{
    return (pixels - 1) / settings->cell_size + 1;
}

int sift_patches_along(const struct sift_settings *settings, int pixels)
{
    int spare = cells_along(settings, pixels) - PATCH_CELLS;
    return spare < 0 ? 0 : spare / settings->step + 1;
}

static struct pooling pooling_for(const struct sift_settings *settings)
{
    int size = settings->cell_size;
    struct pooling pooling = {.cell_size = size, .root = settings->root};
    for (int t = 0; t < 2 * size - 1; t++)
        pooling.taps[t] = MIN(t + 1, 2 * size - 1 - t);
    for (int o = 0; o < ORIENTATIONS; o++)
        pooling.gains[o] = (o % 2 ? (float)M_SQRT2 : 1) / (size * size * size * size);
    return pooling;
}

struct sift *sift_new(const struct sift_settings *settings, int width, int height,
                      const struct kernels *kernels, struct arena *arena)
{
    struct sift *sift = arena_take(arena, 1, sizeof *sift);
    if (!sift)
        return NULL;
    int lanes_width = ROUND_UP(width, LANES), stride = lanes_width + LANES;
    *sift = (struct sift){.settings = *settings,
                          .kernels = kernels,
                          .pooling = pooling_for(settings),
                          .picture = {width, height, stride, NULL},
                          .lanes_width = lanes_width,
                          .plane_stride = lanes_width + LANES,
                          .cell_columns = cells_along(settings, width),
                          .cell_rows = cells_along(settings, height),
                          .patch_columns = sift_patches_along(settings, width)};
    uint8_t *pictures = arena_take(arena, 2 * (height + 3), stride);
    ARENA_ARRAY(arena, sift->carried, ORIENTATIONS * lanes_width);
    ARENA_ARRAY(arena, sift->planes, ORIENTATIONS * sift->plane_stride);
    ARENA_ARRAY(arena, sift->cells, sift->cell_rows * sift->cell_columns * ORIENTATIONS);
    ARENA_ARRAY(arena, sift->energies, sift->cell_rows * sift->cell_columns);
    ARENA_ARRAY(arena, sift->column_energies, sift->cell_columns);
    ARENA_ARRAY(arena, sift->ceilings, sift->patch_columns);
    ARENA_ARRAY(arena, sift->scales, sift->patch_columns);
    ARENA_ARRAY(arena, sift->descriptors, sift->patch_columns * DESCRIPTOR_SIZE);
    if (arena->failed)
        return NULL;
    sift->picture.pixels = pictures + 2 * stride;
    sift->blurred = sift->picture.pixels + (height + 3) * stride;
    return sift;
}

static void repeat_edges(const struct image *picture)
{
    uint8_t *first = picture->pixels, *last = first + (picture->height - 1) * picture->stride;
    for (uint8_t *row = first; row <= last; row += picture->stride) {
        row[-1] = row[0];
        row[picture->width] = row[picture->width - 1];
    }
    memcpy(first - picture->stride - 1, first - 1, picture->width + 2);
    memcpy(last + picture->stride - 1, last - 1, picture->width + 2);
}

static void smooth(struct sift *sift)
{
    uint8_t *pixels = sift->picture.pixels, *blurred = sift->blurred;
    int stride = sift->picture.stride, count = sift->picture.height * stride;
    sift->kernels->blur(pixels - stride - 1, pixels - 1, pixels + stride - 1, count, blurred - 1);
    sift->kernels->blur(blurred - 1, blurred, blurred + 1, count, pixels);
    repeat_edges(&sift->picture);
}

/* Fills the planes for the cells centred on row `top`. Beyond the picture its edge is repeated. */
static void sum_columns(struct sift *sift, int top)
{
    const struct image *picture = &sift->picture;
    const int size = sift->settings.cell_size, last = picture->width - 1;
    const uint8_t *rows[MAX_CELL_SIZE];
    int16_t *plane = sift->planes + size - 1;
    for (int i = 0; i < size; i++)
        rows[i] = picture->pixels + CLAMP(top + i, 0, picture->height - 1) * picture->stride;
    sift->kernels->orient(rows, size, picture->stride, sift->lanes_width, sift->carried, plane,
                          sift->plane_stride);
    for (int o = 0; o < ORIENTATIONS; o++, plane += sift->plane_stride)
        for (int x = 1; x < size; x++) {
            plane[-x] = plane[0];
            plane[last + x] = plane[last];
        }
}

static void pool_cells(struct sift *sift)
{
    repeat_edges(&sift->picture);
    for (int pass = 0; pass < sift->settings.smoothing; pass++)
        smooth(sift);
    for (int row = -1; row < sift->cell_rows; row++) {
        sum_columns(sift, row * sift->settings.cell_size);
        if (row >= 0)
            sift->kernels->pool(sift->planes, sift->plane_stride, &sift->pooling,
                                sift->cell_columns,
                                sift->cells + row * sift->cell_columns * ORIENTATIONS);
    }
    const float *restrict cells = sift->cells;
    float *restrict energies = sift->energies;
    for (int c = 0; c < sift->cell_rows * sift->cell_columns; c++, cells += ORIENTATIONS)
        energies[c] = (cells[0] * cells[0] + cells[1] * cells[1]) +
                      (cells[2] * cells[2] + cells[3] * cells[3]) +
                      ((cells[4] * cells[4] + cells[5] * cells[5]) +
                       (cells[6] * cells[6] + cells[7] * cells[7]));
}

void sift_look(struct sift *sift, const struct image *frame)
{
    for (int y = 0; y < frame->height; y++)
        memcpy(sift->picture.pixels + y * sift->picture.stride, frame->pixels + y * frame->stride,
               frame->width);
    pool_cells(sift);
}

void sift_look_at_half(struct sift *sift, const struct sift *larger)
{
    const struct image from = larger->picture, to = sift->picture;
    for (int y = 0; y < to.height; y++) {
        const uint8_t *restrict upper = from.pixels + 2 * y * from.stride;
        const uint8_t *restrict lower = upper + from.stride;
        uint8_t *restrict out = to.pixels + y * to.stride;
        for (int x = 0; x < to.width; x++)
            out[x] = (upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1] + 2) >> 2;
    }
    pool_cells(sift);
}

static float energy_after_cut(const float *cells, int stride, float ceiling)
{
    float sums[PATCH_CELLS * ORIENTATIONS] = {0}, energy = 0;
    for (int row = 0; row < PATCH_CELLS; row++)
        for (int i = 0; i < PATCH_CELLS * ORIENTATIONS; i++) {
            float value = MIN(cells[row * stride + i], ceiling);
            sums[i] += value * value;
        }
    for (int o = 0; o < ORIENTATIONS; o++)
        energy += (sums[o] + sums[o + 8]) + (sums[o + 16] + sums[o + 24]);
    return energy;
}

const uint8_t *sift_describe_row(struct sift *sift, int row)
{
    const int columns = sift->cell_columns, step = sift->settings.step, count = sift->patch_columns;
    const int stride = columns * ORIENTATIONS;
    const float *cells = sift->cells + row * step * stride;
    const float *energies = sift->energies + row * step * columns;
    float *restrict tall = sift->column_energies, *restrict scales = sift->scales;
    for (int c = 0; c < columns; c++)
        tall[c] = energies[c] + energies[c + columns] + energies[c + 2 * columns] +
                  energies[c + 3 * columns];
    for (int p = 0; p < count; p++) {
        const float *first = tall + p * step;
        scales[p] = first[0] + first[1] + first[2] + first[3];
        sift->ceilings[p] = FLT_MAX;
    }
    for (int p = 0; !sift->settings.root && p < count; p++) {
        sift->ceilings[p] = SIFT_CUT * sqrtf(scales[p]);
        scales[p] = energy_after_cut(cells + p * step * ORIENTATIONS, stride, sift->ceilings[p]);
    }
    for (int p = 0; p < count; p++)
        scales[p] = DESCRIPTOR_NORM / sqrtf(scales[p] + FLT_MIN);
    sift->kernels->describe(cells, stride, step * ORIENTATIONS, sift->ceilings, scales, count,
                            sift->descriptors);
    return sift->descriptors;
}
