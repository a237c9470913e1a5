#include "core/base/random.h"

#include <math.h>

uint64_t random_bits(struct random *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

struct random random_seeded(uint64_t seed, uint64_t stream)
{
    struct random random = {seed};
    random.state = random_bits(&random) + stream;
    random.state = random_bits(&random);
    return random;
}

size_t random_below(struct random *random, size_t bound)
{
    return random_bits(random) % bound;
}

double random_between(struct random *random, double low, double high)
{
    return low + (high - low) * (double)(random_bits(random) >> 11) * 0x1p-53;
}

double random_normal(struct random *random)
{
    double radius = sqrt(-2 * log(1 - random_between(random, 0, 1)));
    return radius * cos(random_between(random, 0, 2 * M_PI));
}

void random_shuffle(struct random *random, int *items, size_t count)
{
    for (size_t left = count; left > 1; left--) {
        size_t chosen = random_below(random, left);
        int item = items[chosen];
        items[chosen] = items[left - 1];
        items[left - 1] = item;
    }
}
