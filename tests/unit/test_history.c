/* The console hears of a status in two ways, which may overtake each other. */
#include "tests/support/testing.h"

#include "clients/console/history.h"
#include "wire/fields.h"

/* Returns the second of the status that a page would then show. */
static int hear(struct history *history, bool is_published, const char *run, int second)
{
    json_t *status = json_pack("{sss{sisi}}", "run", run, "monotonic", "sec", second, "nanosec", 0);
    if (is_published)
        history_follow(history, &(struct feed_view){.alive = true},
                       &(struct feed_message){.fields = status, .topic = TOPIC_STATUS});
    else
        history_keep(history, "status", status);
    json_decref(status);
    json_t *report = history_report(history);
    int64_t shown = field_stamp(json_object_get(report, "status"), "monotonic");
    json_decref(report);
    return (int)(shown / 1000000000);
}

static void the_latest_status_of_a_run_is_shown(void **state)
{
    (void)state;
    for (int is_published = 0; is_published < 2; is_published++) {
        struct error error;
        struct history *history = history_new(&error);
        assert_int_equal(hear(history, is_published, "first", 20), 20);
        assert_int_equal(hear(history, !is_published, "first", 19), 20);
        assert_int_equal(hear(history, !is_published, "first", 21), 21);
        assert_int_equal(hear(history, is_published, "after a reboot", 3), 3);
        history_free(history);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_latest_status_of_a_run_is_shown)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
