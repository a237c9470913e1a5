#include "core/train/selection.h"

#include "core/base/limits.h"
#include "core/base/numbers.h"

#include <math.h>

/* Group 0 is NO_ROOM. */
static void count_groups(const int *rooms, int count, int sizes[MAX_ROOMS + 1])
{
    for (int i = 0; i < count; i++)
        if (rooms[i] != LEFT_OUT)
            sizes[rooms[i] + 1]++;
}

void keep_label_fraction(int *rooms, int count, double fraction, struct random *random)
{
    int left[MAX_ROOMS + 1] = {0}, wanted[MAX_ROOMS + 1];
    count_groups(rooms, count, left);
    for (int group = 0; group <= MAX_ROOMS; group++)
        wanted[group] = MAX(1, (int)lround(fraction * left[group]));
    for (int i = 0; i < count; i++) {
        if (rooms[i] < 0)
            continue;
        int group = rooms[i] + 1;
        if ((int)random_below(random, left[group]--) < wanted[group])
            wanted[group]--;
        else
            rooms[i] = NO_ROOM;
    }
}

static int total_within(const int sizes[MAX_ROOMS + 1], int limit)
{
    int total = 0;
    for (int group = 0; group <= MAX_ROOMS; group++)
        total += MIN(sizes[group], limit);
    return total;
}

int choose_evenly(const int *rooms, int count, int budget, int room_limit, int *chosen)
{
    int sizes[MAX_ROOMS + 1] = {0}, seen[MAX_ROOMS + 1] = {0};
    count_groups(rooms, count, sizes);
    int limit = MIN(room_limit, budget), written = 0;
    while (limit > 1 && total_within(sizes, limit) > budget)
        limit--;
    for (int i = 0; i < count && written < budget; i++) {
        if (rooms[i] == LEFT_OUT)
            continue;
        int group = rooms[i] + 1;
        int64_t size = sizes[group], progress = size / 2 + (int64_t)seen[group]++ * limit;
        if ((progress + limit) / size > progress / size)
            chosen[written++] = i;
    }
    return written;
}
