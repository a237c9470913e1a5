/* From a frame to a view: three scales, the spots on them, and the layout of the smallest. */
#include "core/places/view.h"

#include "core/places/patch.h"
#include "core/places/peaks.h"

#include <libyuv/scale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The finest detail is left out: it is the first to go with blur and noise. */
static const int LEVEL_WIDTHS[LEVEL_COUNT] = {MAX_LEVEL_WIDTH, 160, 112};

enum {
    /* The layout is 5 x 5 cells and 5 horizontal bands, which a turning robot disturbs less. */
    LAYOUT_SIDE = 5,
    BOXES_ACROSS = 20,
    BOXES_DOWN = 15,
    BOX_SIDE = 6,
    FAINT_BOX = 300, /* with less edge than this, a box is mostly noise and counts for less */
};

struct viewer {
    uint8_t scaled[LEVEL_COUNT][MAX_LEVEL_PIXELS];
    struct level levels[LEVEL_COUNT];
    struct peaks peaks;
    struct edges edges;
};

struct viewer *viewer_new(struct error *error)
{
    return allocate(1, sizeof(struct viewer), error);
}

void viewer_free(struct viewer *viewer)
{
    free(viewer);
}

/* The binomial filter 1 4 6 4 1, down and then across. */
static void smooth(const struct image *image, struct level *level)
{
    int width = level->width = image->width, height = level->height = image->height;
    for (int y = 0; y < height; y++) {
        const uint8_t *rows[5];
        uint16_t sums[MAX_LEVEL_WIDTH + 4] = {0};
        for (int i = 0; i < 5; i++)
            rows[i] = image->pixels + CLAMP(y + i - 2, 0, height - 1) * image->stride;
        for (int x = 0; x < width; x++)
            sums[x + 2] = rows[0][x] + rows[4][x] + 4 * (rows[1][x] + rows[3][x]) + 6 * rows[2][x];
        sums[0] = sums[1] = sums[2];
        sums[width + 3] = sums[width + 2] = sums[width + 1];
        int16_t *smoothed = level->pixels + y * width;
        for (int x = 0; x < width; x++) {
            uint16_t sum =
                sums[x] + sums[x + 4] + 4 * (sums[x + 1] + sums[x + 3]) + 6 * sums[x + 2];
            smoothed[x] = sum / (256 / GREY_STEPS);
        }
    }
}

static void build_levels(struct viewer *viewer, const struct image *frame)
{
    struct image larger = *frame;
    for (int i = 0; i < LEVEL_COUNT; i++) {
        int width = LEVEL_WIDTHS[i];
        struct image scaled = {width, width * VIEW_HEIGHT / VIEW_WIDTH, width, viewer->scaled[i]};
        ScalePlane(larger.pixels, larger.stride, larger.width, larger.height, scaled.pixels,
                   scaled.stride, scaled.width, scaled.height, kFilterBox);
        smooth(&scaled, &viewer->levels[i]);
        larger = scaled;
    }
}

static void describe_layout(const struct edges *edges, uint8_t *layout)
{
    enum { CELLS = LAYOUT_SIDE * LAYOUT_SIDE, BOXES_A_CELL = BOXES_ACROSS * BOXES_DOWN / CELLS };
    float pooled[CELLS + LAYOUT_SIDE][DIRECTIONS] = {0};
    for (int y = 0; y < BOXES_DOWN; y++) {
        for (int x = 0; x < BOXES_ACROSS; x++) {
            uint16_t amounts[DIRECTIONS];
            int total = FAINT_BOX, band = y * LAYOUT_SIDE / BOXES_DOWN;
            edges_in_box(edges, x * edges->width / BOXES_ACROSS, y * edges->height / BOXES_DOWN,
                         BOX_SIDE, amounts);
            for (int k = 0; k < DIRECTIONS; k++)
                total += amounts[k];
            for (int k = 0; k < DIRECTIONS; k++) {
                float share = (float)amounts[k] / (float)(total * BOXES_A_CELL);
                pooled[band * LAYOUT_SIDE + x * LAYOUT_SIDE / BOXES_ACROSS][k] += share;
                pooled[CELLS + band][k] += share;
            }
        }
    }
    memset(layout, 0, LAYOUT_BYTES);
    for (int i = 0; i < (CELLS + LAYOUT_SIDE) * DIRECTIONS; i++)
        layout[i] = fminf(200 * sqrtf(pooled[i / DIRECTIONS][i % DIRECTIONS]), UINT8_MAX);
}

static struct position position_turned_back(const struct peak *peak, float cosine, float sine)
{
    float x = peak->x - VIEW_WIDTH / 2.0f, y = peak->y - VIEW_HEIGHT / 2.0f;
    return (struct position){POSITION_STEPS * (cosine * x + sine * y),
                             POSITION_STEPS * (cosine * y - sine * x)};
}

void viewer_describe_rolled(struct viewer *viewer, float radians, struct view *view)
{
    const struct peaks *peaks = &viewer->peaks;
    struct spots *spots = &view->spots;
    uint16_t next[SPOT_KIND_COUNT + 1] = {0};
    for (int i = 0; i < peaks->count; i++) {
        for (int kind = peaks->items[i].kind + 1; kind <= SPOT_KIND_COUNT; kind++)
            next[kind]++;
    }
    memcpy(spots->first, next, sizeof next);
    view->summary.term_count = peaks->count;

    struct patch_grid grid = patch_grid_turned(radians);
    float cosine = cosf(radians), sine = sinf(radians);
    for (int level = 0; level < LEVEL_COUNT; level++) {
        float scale = (float)LEVEL_WIDTHS[level] / VIEW_WIDTH;
        edges_integrate(&viewer->edges, &viewer->levels[level], radians);
        for (const struct peak *peak = peaks->items; peak < peaks->items + peaks->count; peak++) {
            if (peak->level != level)
                continue;
            int spot = next[peak->kind]++;
            spots->positions[spot] = position_turned_back(peak, cosine, sine);
            patch_describe(&viewer->edges, &grid, peak->x * scale, peak->y * scale, peak->kind,
                           &spots->patches[spot], &view->summary.terms[spot]);
        }
    }
}

void viewer_describe(struct viewer *viewer, const struct image *frame, struct view *view)
{
    build_levels(viewer, frame);
    peaks_find(&viewer->peaks, viewer->levels);
    viewer_describe_rolled(viewer, 0, view);
    describe_layout(&viewer->edges, view->summary.layout);
}

void view_keep(struct view *view, const bool *wanted)
{
    struct spots *spots = &view->spots;
    int kept = 0, spot = 0;
    for (int kind = 0; kind < SPOT_KIND_COUNT; kind++) {
        for (; spot < spots->first[kind + 1]; spot++) {
            spots->positions[kept] = spots->positions[spot];
            spots->patches[kept] = spots->patches[spot];
            view->summary.terms[kept] = view->summary.terms[spot];
            kept += wanted[spot];
        }
        spots->first[kind + 1] = kept;
    }
    view->summary.term_count = kept;
}
