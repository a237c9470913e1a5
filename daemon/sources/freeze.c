#include "daemon/sources/freeze.h"

#include "core/base/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Producers repeat a frame for a moment to keep a rate. */
#define LONGEST_REPEAT_SECONDS 1.0
enum { FEWEST_REPEATS = 5, FEWEST_TILES = 6 };
#define LEAST_SHARE 0.2
#define MOVED_METRES 0.2
#define MOVED_RADIANS 0.1
/* Without odometry: the view has moved if this share of tiles changed its mean by so many levels.
 */
#define MOVED_SHARE 0.15
enum { MOVED_LEVELS = 4 };

static struct image tile_of(const struct image *picture, int index)
{
    const int width = picture->width / FREEZE_GRID, height = picture->height / FREEZE_GRID;
    const size_t x = index % FREEZE_GRID * width, y = index / FREEZE_GRID * height;
    return (struct image){width, height, picture->stride,
                          picture->pixels + y * picture->stride + x};
}

/* A multiplicative hash of the whole 8-byte words of each row. */
static uint64_t hash_of(const struct image *tile)
{
    uint64_t hash = 0, word;
    for (int y = 0; y < tile->height; y++)
        for (size_t x = 0; x + sizeof word <= (size_t)tile->width; x += sizeof word) {
            memcpy(&word, tile->pixels + (size_t)y * tile->stride + x, sizeof word);
            hash = (hash ^ hash >> 32 ^ word) * 0x9e3779b97f4a7c15;
        }
    return hash;
}

/* Whether the mixed second difference, which is 0 on flat areas and upright or level edges, is not
 * 0 at a quarter of the pixels. */
static bool has_grain(const struct image *tile)
{
    int count = 0;
    for (int y = 1; y < tile->height; y++) {
        const uint8_t *row = tile->pixels + (size_t)y * tile->stride, *above = row - tile->stride;
        for (int x = 1; x < tile->width; x++)
            count += row[x] - row[x - 1] != above[x] - above[x - 1];
    }
    return 4 * count > tile->width * tile->height;
}

static int mean_of(const struct image *tile)
{
    int sum = 0;
    for (int y = 0; y < tile->height; y++)
        for (int x = 0; x < tile->width; x++)
            sum += tile->pixels[(size_t)y * tile->stride + x];
    return sum / (tile->width * tile->height);
}

/* Whether much of the picture has changed, beyond its noise, since this was last true. */
static bool view_has_moved(struct freeze_detector *detector, const struct image *picture)
{
    uint8_t means[COUNT_OF(detector->means)];
    size_t changed = 0;
    for (size_t i = 0; i < COUNT_OF(means); i++) {
        const struct image tile = tile_of(picture, i);
        means[i] = mean_of(&tile);
        changed += abs(means[i] - detector->means[i]) > MOVED_LEVELS;
    }
    const bool has_moved = changed > MOVED_SHARE * FREEZE_GRID * FREEZE_GRID;
    if (has_moved)
        memcpy(detector->means, means, sizeof means);
    return has_moved;
}

static void follow_odometry(struct freeze_tile *tile, const struct frame *frame)
{
    if (!frame->has_odometry)
        return;
    if (!tile->has_odometry || tile->odometry_epoch != frame->odometry_epoch) {
        tile->has_odometry = true;
        tile->odometry_epoch = frame->odometry_epoch;
        tile->odometry = frame->odometry;
    }
    const struct pose motion = pose_between(tile->odometry, frame->odometry);
    tile->has_moved |=
        hypot(motion.x, motion.y) > MOVED_METRES || fabs(motion.heading) > MOVED_RADIANS;
}

static void update(struct freeze_tile *tile, uint64_t hash, const struct frame *frame,
                   bool view_moved)
{
    if (hash == tile->hash)
        tile->repeats = MIN(tile->repeats + 1, FEWEST_REPEATS);
    else
        *tile = (struct freeze_tile){.hash = hash, .since = frame->seconds};
    follow_odometry(tile, frame);
    tile->has_moved |= view_moved && tile->repeats && !tile->has_odometry;
}

static bool is_stale(const struct freeze_tile *tile, const struct frame *frame, double patience)
{
    if (tile->has_moved)
        patience = fmin(patience, LONGEST_REPEAT_SECONDS);
    else if (tile->has_odometry) /* which holds through a gap in its messages */
        return false;
    return tile->repeats == FEWEST_REPEATS && frame->seconds - tile->since >= patience;
}

double freeze_step(struct freeze_detector *detector, const struct image *picture,
                   const struct frame *frame, double patience)
{
    const bool view_moved = isfinite(patience) && view_has_moved(detector, picture);
    bool stale[COUNT_OF(detector->tiles)], any = false;
    for (size_t i = 0; i < COUNT_OF(stale); i++) {
        const struct image tile = tile_of(picture, i);
        update(&detector->tiles[i], hash_of(&tile), frame, view_moved);
        any |= stale[i] = is_stale(&detector->tiles[i], frame, patience);
    }
    int grainy = 0, frozen = 0;
    for (size_t i = 0; any && i < COUNT_OF(stale); i++) {
        const struct image tile = tile_of(picture, i);
        if (has_grain(&tile)) {
            grainy++;
            frozen += stale[i];
        }
    }
    return frozen >= MAX(FEWEST_TILES, LEAST_SHARE * grainy) ? (double)frozen / grainy : 0;
}
