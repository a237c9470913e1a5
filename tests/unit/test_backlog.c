/* Which frames of a live pipe are backlog. */
#include "daemon/sources/backlog.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define PERIOD (1 / 15.0)

struct pipe {
    struct backlog backlog;
    double now;
};

/* Delivers frames that are each followed by `gap`, and returns how many were fresh. */
static int deliver(struct pipe *pipe, int count, double gap)
{
    int fresh = 0;
    for (int i = 0; i < count; i++, pipe->now += gap)
        fresh += backlog_step(&pipe->backlog, pipe->now, PERIOD) < gap;
    return fresh;
}

static void a_burst_is_stale_to_its_end_even_if_it_stumbles(void **state)
{
    (void)state;
    struct pipe pipe = {.now = 100};
    for (int stall = 0; stall < 2; stall++, pipe.now += 6) {
        assert_int_equal(deliver(&pipe, 20, 0.002) + deliver(&pipe, 2, 0.04), 0);
        deliver(&pipe, 1, 0.2); /* this one cannot be told from the last */
        assert_int_equal(deliver(&pipe, 50, 0.002), 0);
        assert_int_equal(deliver(&pipe, 30, PERIOD), 30);
    }
}

static void a_camera_that_is_faster_than_it_claims_loses_only_a_second(void **state)
{
    (void)state;
    assert_in_range(deliver(&(struct pipe){.now = 100}, 300, 1 / 60.0), 239, 241);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_burst_is_stale_to_its_end_even_if_it_stumbles),
        cmocka_unit_test(a_camera_that_is_faster_than_it_claims_loses_only_a_second),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
