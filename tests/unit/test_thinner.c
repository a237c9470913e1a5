#include "tests/support/testing.h"

#include "core/base/numbers.h"
#include "core/base/random.h"
#include "core/tour/thinner.h"

/* `jitter` is a share of the source's interval, either way. */
static int kept_in_a_minute(double source_fps, double jitter, uint64_t seed)
{
    struct random random = random_seeded(seed, 0);
    struct thinner thinner = thinner_at(5);
    int kept = 0;
    for (int i = 0; i < (int)(60 * source_fps); i++)
        kept += thinner_keeps(&thinner,
                              1.8e9 + (i + random_between(&random, -jitter, jitter)) / source_fps);
    return kept;
}

static void a_source_at_or_near_the_rate_loses_nothing(void **state)
{
    (void)state;
    static const double rates[] = {0.2, 1, 4.5, 4.995, 5, 5.005, 5.2, 5.5};
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        for (int seed = 0; seed < 200; seed++)
            assert_int_equal(kept_in_a_minute(rates[i], 0.2, seed), (int)(60 * rates[i]));
}

static void a_faster_source_comes_out_at_the_rate(void **state)
{
    (void)state;
    static const double rates[] = {6.5, 7.5, 10, 12, 15, 25, 29.97, 30, 60, 240};
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        for (int seed = 0; seed < 20; seed++)
            assert_in_range(kept_in_a_minute(rates[i], seed * 0.015, seed), 298, 304);
}

static void a_whole_multiple_is_thinned_evenly(void **state)
{
    (void)state;
    for (int step = 2; step <= 12; step++) {
        struct thinner thinner = thinner_at(5);
        for (int i = 0; i < 1000; i++)
            assert_int_equal(thinner_keeps(&thinner, i / (5.0 * step)), i % step == 0);
    }
}

static void a_jump_in_time_brings_no_burst_and_no_silence(void **state)
{
    (void)state;
    static const double jumps[] = {-1000, -0.5, 0.5, 1.5, 1000};
    for (size_t i = 0; i < COUNT_OF(jumps); i++) {
        struct thinner thinner = thinner_at(5);
        for (int frame = 0; frame < 100; frame++)
            thinner_keeps(&thinner, frame / 30.0);
        int kept = 0;
        for (int frame = 100; frame < 128; frame++)
            kept += thinner_keeps(&thinner, frame / 30.0 + jumps[i]);
        assert_int_equal(kept, 5);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_source_at_or_near_the_rate_loses_nothing),
        cmocka_unit_test(a_faster_source_comes_out_at_the_rate),
        cmocka_unit_test(a_whole_multiple_is_thinned_evenly),
        cmocka_unit_test(a_jump_in_time_brings_no_burst_and_no_silence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
