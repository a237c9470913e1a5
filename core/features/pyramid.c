#include "core/features/pyramid.h"

#include <math.h>
#include <string.h>

int pyramid_cell_count(const struct pyramid *pyramid)
{
    int count = 0;
    for (int l = 0; l < pyramid->level_count; l++)
        count += pyramid->levels[l].columns * pyramid->levels[l].rows;
    return count;
}

/* Where part number `part` of `parts` starts, rounded so that the parts lie symmetrically. */
static int boundary(int length, int part, int parts)
{
    return (2 * length * part + parts) / (2 * parts);
}

static void tally(const struct word_map *map, int left, int right, int top, int bottom,
                  uint32_t *restrict tallies)
{
    const int length = (right - left) * map->depth;
    for (int y = top; y < bottom; y++) {
        const uint16_t *words = map->words + (y * map->columns + left) * map->depth;
        for (int i = 0; i < length; i++)
            tallies[words[i]]++;
    }
}

/* Moves the tallies into the histogram, each divided by 2^shift and rounded up. */
static void collect(uint32_t *tallies, int word_count, int first_bin, int shift, float unit,
                    struct histogram *histogram)
{
    struct histogram_entry *entries = histogram->entries + histogram->size;
    size_t used = 0;
    for (int word = 0; word < word_count; word++) {
        const uint32_t count = (tallies[word] + (1 << shift) - 1) >> shift;
        entries[used] = (struct histogram_entry){first_bin + word, count, unit};
        used += (count + INT32_MAX) >> 31; /* a branch on count > 0 is mispredicted half the time */
    }
    memset(tallies, 0, word_count * sizeof *tallies);
    histogram->size += used;
}

void pyramid_count(const struct pyramid *pyramid, const struct word_map *map, int first_column,
                   int column_count, int first_bin, uint32_t *tallies, struct histogram *histogram)
{
    int total = column_count * map->rows * map->depth, shift = 0;
    while (total >> shift >= UINT16_MAX)
        shift++;
    double weights = 0;
    for (int l = 0; l < pyramid->level_count; l++)
        weights += pyramid->levels[l].weight;
    for (int l = 0; l < pyramid->level_count; l++) {
        const struct pyramid_level *level = &pyramid->levels[l];
        float unit = ldexp(map->weight * level->weight / weights / total, shift);
        for (int row = 0; row < level->rows; row++)
            for (int column = 0; column < level->columns; column++) {
                tally(map, first_column + boundary(column_count, column, level->columns),
                      first_column + boundary(column_count, column + 1, level->columns),
                      boundary(map->rows, row, level->rows),
                      boundary(map->rows, row + 1, level->rows), tallies);
                collect(tallies, map->word_count, first_bin, shift, unit, histogram);
                first_bin += map->word_count;
            }
    }
}
