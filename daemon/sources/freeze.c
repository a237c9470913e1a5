#include "daemon/sources/freeze.h"

#include "core/base/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Producers repeat a frame for a moment to keep a rate. */
#define LONGEST_REPEAT_SECONDS 1.0
#define PAUSE_SECONDS (LONGEST_REPEAT_SECONDS / 2)
enum { STREAK = 5, FEWEST_TILES = 6, STOPPED_PER_SETTLED = 3 };
#define LEAST_SHARE 0.2
#define MOVED_METRES 0.2
#define MOVED_RADIANS 0.1
/* A stream at rest may change only at its keyframes. */
#define PATIENCE_FACTOR_AT_REST 10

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

/* Borders, glare and flat-shaded renderings have none. Grain is a mixed second difference, which is
 * 0 on flat areas and upright or level edges, other than 0 at a quarter of the pixels. */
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

static void update(struct freeze_detector *detector, struct freeze_tile *tile, uint64_t hash,
                   const struct frame *frame)
{
    if (hash == tile->hash) {
        tile->repeats = MIN(tile->repeats + 1, STREAK);
    } else {
        const bool paused = tile->repeats && frame->seconds - tile->since > PAUSE_SECONDS;
        detector->repeats_at_rest |= paused;
        const int changes = paused ? 0 : MIN(tile->changes + 1, STREAK);
        *tile = (struct freeze_tile){.hash = hash, .since = frame->seconds, .changes = changes};
    }
    follow_odometry(tile, frame);
}

static bool has_repeated_for(const struct freeze_tile *tile, const struct frame *frame,
                             double seconds)
{
    return tile->repeats == STREAK && frame->seconds - tile->since >= seconds;
}

/* The tiles that can tell: those with grain. */
struct witnesses {
    struct freeze_tile *tiles[FREEZE_TILES];
    int count;
};

static bool is_much(int count, const struct witnesses *witnesses)
{
    return count >= MAX(FEWEST_TILES, LEAST_SHARE * witnesses->count);
}

/* Whether much of the picture stopped in the very frame that `tile` did, although it was changing
 * until then or the rest still is, and little has settled at other times. */
static bool stopped_dead(const struct freeze_tile *tile, const struct witnesses *witnesses)
{
    int stopped = 0, lively = 0, settled = 0;
    for (int i = 0; i < witnesses->count; i++) {
        const struct freeze_tile *other = witnesses->tiles[i];
        stopped += other->since == tile->since;
        if (other->changes == STREAK && (other->since == tile->since || !other->repeats))
            lively++;
        else
            settled += other->since != tile->since && !other->is_frozen;
    }
    return is_much(stopped, witnesses) && is_much(lively, witnesses) &&
           stopped > STOPPED_PER_SETTLED * settled;
}

double freeze_step(struct freeze_detector *detector, const struct image *picture,
                   const struct frame *frame, double patience)
{
    bool are_in_step = true;
    for (int i = 0; i < FREEZE_TILES; i++) {
        const struct image pixels = tile_of(picture, i);
        update(detector, &detector->tiles[i], hash_of(&pixels), frame);
        are_in_step &= detector->tiles[i].since == detector->tiles[0].since;
    }
    const double moment = fmin(patience, LONGEST_REPEAT_SECONDS);
    if (detector->repeats_at_rest || !are_in_step)
        patience *= PATIENCE_FACTOR_AT_REST;
    bool any_repeats = false, all_overdue = true;
    for (int i = 0; i < FREEZE_TILES; i++) {
        any_repeats |= has_repeated_for(&detector->tiles[i], frame, moment);
        all_overdue &= has_repeated_for(&detector->tiles[i], frame, patience);
    }
    struct witnesses witnesses = {0};
    for (int i = 0; any_repeats && i < FREEZE_TILES; i++) {
        const struct image pixels = tile_of(picture, i);
        if (has_grain(&pixels))
            witnesses.tiles[witnesses.count++] = &detector->tiles[i];
    }
    int frozen = 0;
    for (int i = 0; i < witnesses.count; i++) {
        struct freeze_tile *tile = witnesses.tiles[i];
        if (!tile->is_frozen && has_repeated_for(tile, frame, moment))
            tile->is_frozen =
                tile->has_odometry /* which holds through a gap in its messages */
                    ? tile->has_moved
                    : all_overdue || (isfinite(patience) && stopped_dead(tile, &witnesses));
        frozen += tile->is_frozen;
    }
    return is_much(frozen, &witnesses) ? (double)frozen / witnesses.count : 0;
}
