/* Every level's distances between patches, against counting bit by bit. */
#include "tests/support/testing.h"

#include "core/base/random.h"
#include "core/places/hamming.h"

static int count_differing_bits(const struct patch *a, const struct patch *b)
{
    int count = 0;
    for (int bit = 0; bit < 8 * PATCH_BYTES; bit++)
        count += (a->bits[bit / 8] ^ b->bits[bit / 8]) >> bit % 8 & 1;
    return count;
}

static void every_level_counts_the_differing_bits(void **state)
{
    (void)state;
    struct random random = random_seeded(1, 0);
    struct patch patches[MAX_SPOTS];
    for (int i = 0; i < MAX_SPOTS; i++) {
        for (int byte = 0; byte < PATCH_BYTES; byte++)
            patches[i].bits[byte] =
                i == 1 ? ~patches[0].bits[byte] : (int)random_below(&random, 256);
    }
    for (enum cpu_level level = CPU_PORTABLE; level <= cpu_level_supported(); level++) {
        for (int count = 0; count < MAX_SPOTS; count += 1 + count / 4) {
            int16_t distances[MAX_SPOTS];
            memset(distances, -1, sizeof distances);
            hamming_kernel_for(level)(patches, patches, count, distances);
            for (int i = 0; i < count; i++)
                assert_int_equal(distances[i], count_differing_bits(patches, &patches[i]));
            assert_int_equal(distances[count], -1);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_level_counts_the_differing_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
