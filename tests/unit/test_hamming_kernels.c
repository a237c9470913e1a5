/* Every level's distances between descriptors, against counting bit by bit. */
#include "tests/support/testing.h"

#include "core/base/random.h"
#include "core/matching/hamming.h"

static int count_differing_bits(const struct descriptor *a, const struct descriptor *b)
{
    int count = 0;
    for (int bit = 0; bit < 8 * DESCRIPTOR_BYTES; bit++)
        count += (a->bits[bit / 8] ^ b->bits[bit / 8]) >> bit % 8 & 1;
    return count;
}

static void every_level_counts_the_differing_bits(void **state)
{
    (void)state;
    struct random random = random_seeded(1, 0);
    struct descriptor descriptors[MAX_KEYPOINTS];
    for (int i = 0; i < MAX_KEYPOINTS; i++) {
        for (int byte = 0; byte < DESCRIPTOR_BYTES; byte++)
            descriptors[i].bits[byte] =
                i == 1 ? ~descriptors[0].bits[byte] : (int)random_below(&random, 256);
    }
    for (enum cpu_level level = CPU_PORTABLE; level <= cpu_level_supported(); level++) {
        for (int count = 0; count < MAX_KEYPOINTS; count += 1 + count / 4) {
            int16_t distances[MAX_KEYPOINTS];
            memset(distances, -1, sizeof distances);
            hamming_kernel_for(level)(descriptors, descriptors, count, distances);
            for (int i = 0; i < count; i++)
                assert_int_equal(distances[i], count_differing_bits(descriptors, &descriptors[i]));
            assert_int_equal(distances[count], -1);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_level_counts_the_differing_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
