/* The spatial pyramid: words counted in the cells of several grids laid over a region. */
#pragma once

#include <stdint.h>

enum { MAX_LEVELS = 4, MAX_GRID_SIDE = 8 };

struct pyramid {
    int level_count;
    struct pyramid_level {
        int columns, rows;
        double weight;
    } levels[MAX_LEVELS];
};

/* The word at each point of a grid. */
struct word_map {
    int columns, rows;
    int depth;      /* words at each point, side by side */
    int word_count; /* the vocabulary's size */
    int spacing;    /* pixels between points */
    double weight;  /* this map's share of a histogram */
    uint16_t *words;
};

/* A histogram keeps only its bins that are not empty, in rising order. A bin's value is
 * count * unit, and the values sum to 1. */
struct histogram_entry {
    int32_t bin;
    float count, unit;
};

struct histogram {
    int size;
    struct histogram_entry *entries;
};

int pyramid_cell_count(const struct pyramid *pyramid);

/* Appends the counts of `column_count` columns of the map to `histogram`, as the bins from
 * `first_bin`, by level, cell row, cell column and word. No count exceeds UINT16_MAX. `tallies` has
 * a zero for each word, and is left so. The histogram needs room for one entry to spare. */
void pyramid_count(const struct pyramid *pyramid, const struct word_map *map, int first_column,
                   int column_count, int first_bin, uint32_t *tallies, struct histogram *histogram);
