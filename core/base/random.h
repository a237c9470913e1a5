/* Seeded random numbers that are the same on every machine (SplitMix64). Not for secrets. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct random {
    uint64_t state;
};

/* Each `stream` of one seed is independent, so that parallel work can draw in any order. */
struct random random_seeded(uint64_t seed, uint64_t stream);
uint64_t random_bits(struct random *random);
size_t random_below(struct random *random, size_t bound);
double random_between(struct random *random, double low, double high);
double random_normal(struct random *random);
void random_shuffle(struct random *random, int *items, size_t count);
