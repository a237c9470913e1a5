#include "core/matching/matches.h"

#include "core/base/numbers.h"

#include <string.h>

_Static_assert((int)DESCRIPTOR_BYTES == HAMMING_BYTES && MAX_KEYPOINTS <= 256,
               "a keypoint's index is a byte");

enum { MAX_DISTANCE = 70 };

/* Lowe's ratio test: the nearest descriptor may be this share of the distance to the next. */
#define MAX_DISTANCE_RATIO 0.9f

/* Of each column of a distance matrix: the two least distances, and the first row with the least.
 */
struct neighbours {
    uint8_t least[MAX_KEYPOINTS], next[MAX_KEYPOINTS], row[MAX_KEYPOINTS];
};

static void find_neighbours(const uint8_t *restrict distances, int rows, int stride,
                            struct neighbours *restrict neighbours)
{
    for (int first = 0; first < stride; first += LANES) {
        uint8_t least[LANES], next[LANES], nearest[LANES] = {0};
        memset(least, UINT8_MAX, LANES);
        memset(next, UINT8_MAX, LANES);
        for (int row = 0; row < rows; row++)
#pragma GCC unroll 1 /* unrolled, it is not vectorised */
            for (int i = 0; i < LANES; i++) {
                uint8_t distance = distances[row * stride + first + i];
                uint8_t greater = MAX(distance, least[i]), here = -(distance < least[i]) & row;
                nearest[i] = MAX(nearest[i], here);
                next[i] = MIN(next[i], greater);
                least[i] = MIN(distance, least[i]);
            }
        memcpy(neighbours->least + first, least, LANES);
        memcpy(neighbours->next + first, next, LANES);
        memcpy(neighbours->row + first, nearest, LANES);
    }
}

static bool is_first_least(const uint8_t *distances, int count, int column)
{
    uint8_t least = UINT8_MAX;
    for (int i = 0; i < count; i++)
        least = MIN(least, distances[i]);
    return least == distances[column] && !memchr(distances, least, column);
}

static void add_match(struct matches *matches, const struct keypoints *earlier, int from,
                      const struct keypoints *later, int to)
{
    struct position then = earlier->positions[from], now = later->positions[to];
    int i = matches->count++;
    matches->then[i] = from;
    matches->now[i] = to;
    matches->x[i] = (float)then.x / POSITION_STEPS;
    matches->y[i] = (float)then.y / POSITION_STEPS;
    matches->dx[i] = (float)(now.x - then.x) / POSITION_STEPS;
    matches->dy[i] = (float)(now.y - then.y) / POSITION_STEPS;
}

void matches_find(hamming_kernel *hamming, const struct keypoints *then,
                  const struct keypoints *now, struct matches *matches)
{
    matches->count = 0;
    for (int kind = 0; kind < KEYPOINT_KIND_COUNT; kind++) {
        const int first_row = then->first[kind], rows = then->first[kind + 1] - first_row;
        const int first_column = now->first[kind], columns = now->first[kind + 1] - first_column;
        const int stride = ROUND_UP(columns, LANES);
        _Alignas(LANES) uint8_t distances[MAX_KEYPOINTS * MAX_KEYPOINTS];
        struct neighbours neighbours = {0};
        hamming((const uint8_t *)(then->descriptors + first_row), rows,
                (const uint8_t *)(now->descriptors + first_column), columns, distances);
        find_neighbours(distances, rows, stride, &neighbours);
        for (int column = 0; column < columns; column++) {
            const int least = neighbours.least[column], row = neighbours.row[column];
            if (least <= MAX_DISTANCE && least < MAX_DISTANCE_RATIO * neighbours.next[column] &&
                is_first_least(distances + row * stride, stride, column))
                add_match(matches, then, first_row + row, now, first_column + column);
        }
    }
}

void matches_keep(struct matches *matches, const bool *wanted)
{
    int kept = 0;
    for (int i = 0; i < matches->count; i++) {
        matches->x[kept] = matches->x[i];
        matches->y[kept] = matches->y[i];
        matches->dx[kept] = matches->dx[i];
        matches->dy[kept] = matches->dy[i];
        matches->then[kept] = matches->then[i];
        matches->now[kept] = matches->now[i];
        kept += wanted[i];
    }
    matches->count = kept;
}
