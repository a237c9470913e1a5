/* The ROS 2 bridge's pose memory: which pose a keyframe gets, and when a hint may have it. */
#include "clients/ros2/poses/memory.h"
#include "core/base/file.h"
#include "tests/support/testing.h"

#include <math.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MS INT64_C(1000000)
#define EPOCH INT64_C(1798900000123456789)

static char path[PATH_MAX];
static struct pose_memory *memory;
static struct stored_pose recalled;

static void close_memory(void)
{
    pose_memory_free(memory);
    memory = NULL;
}

static void reopen(const char *map, int64_t capacity)
{
    struct error error;
    close_memory();
    memory = pose_memory_open(&(struct pose_settings){path, map, "map", capacity}, &error);
    assert_non_null(memory);
}

static int forget_all(void **state)
{
    (void)state;
    close_memory();
    unlink(path);
    return 0;
}

static void observe(const char *frame_id, int64_t milliseconds, double x, double yaw)
{
    struct pose pose = {.stamp = EPOCH + milliseconds * MS,
                        .position = {x, 2, 0},
                        .orientation = {0, 0, sin(yaw / 2), cos(yaw / 2)},
                        .covariance = {[35] = 0.07}};
    snprintf(pose.frame_id, sizeof pose.frame_id, "%s", frame_id);
    pose_memory_observe(memory, &pose);
}

/* A keyframe's number is the millisecond of its capture. */
static void add(int64_t frame)
{
    pose_memory_add(memory, &(struct keyframe_id){"first", frame}, EPOCH + frame * MS);
}

static enum pose_status recall_in(const char *run, int64_t frame)
{
    return pose_memory_recall(memory, &(struct keyframe_id){"first", frame}, run, &recalled);
}

static enum pose_status recall(int64_t frame)
{
    return recall_in("first", frame);
}

static void interpolates_whichever_comes_first(void **state)
{
    (void)state;
    reopen("", 10);
    observe("odom", 0, 1.0, 3.0);
    add(100);
    assert_int_equal(recall(100), POSE_NONE);
    observe("odom", 400, 1.4, -3.0); /* the short way round, through pi */
    add(200);
    assert_int_equal(recall(100), POSE_KNOWN);
    assert_float_equal(recalled.pose.position[0], 1.1, 1e-6);
    assert_int_equal(recall(200), POSE_KNOWN);
    assert_float_equal(fabs(recalled.pose.orientation[2]), 1, 1e-6);
    assert_int_equal(recalled.pose.stamp, EPOCH + 200 * MS);
    assert_float_equal(recalled.pose.covariance[35], 0.07, 0);
    assert_string_equal(recalled.pose.frame_id, "odom");
}

static void guesses_across_no_gap(void **state)
{
    (void)state;
    const struct {
        const char *frame_id;
        int64_t milliseconds;
        double x, yaw;
        enum pose_status status;
    } nexts[] = {{"map", 4000, 0.9, 0.9, POSE_KNOWN}, {"map", 6000, 0, 0, POSE_NONE},
                 {"map", 1000, 1.5, 0, POSE_NONE},    {"map", 1000, 0, 1.5, POSE_NONE},
                 {"odom", 1000, 0, 0, POSE_NONE},     {"map", 1000, NAN, 0, POSE_NONE}};
    for (size_t i = 0; i < sizeof nexts / sizeof *nexts; i++) {
        forget_all(NULL);
        reopen("flat", 10);
        observe("map", 0, 0, 0);
        observe(nexts[i].frame_id, nexts[i].milliseconds, nexts[i].x, nexts[i].yaw);
        add(500);
        add(-500);
        assert_int_equal(recall(500), nexts[i].status);
        assert_int_equal(recall(-500), POSE_NONE);
    }
}

static void a_fast_source_still_reaches_back(void **state)
{
    (void)state;
    reopen("", 10);
    for (int time = 0; time <= 30000; time++)
        observe("odom", time, time / 1000.0, 0);
    add(21003);
    assert_int_equal(recall(21003), POSE_KNOWN);
    assert_float_equal(recalled.pose.position[0], 21.003, 1e-4);
}

static void map_poses_last_but_only_in_their_map(void **state)
{
    (void)state;
    const char *name = "Küche'); DROP TABLE poses; --";
    reopen(name, 10);
    observe("map", 0, 5, 0);
    add(0);
    reopen("cellar", 10);
    assert_int_equal(recall(0), POSE_OTHER_MAP);
    assert_true(recalled.pose.position[0] == 0);
    reopen("", 10);
    assert_int_equal(recall(0), POSE_OTHER_MAP);
    reopen(name, 10);
    assert_int_equal(recall_in("second", 0), POSE_KNOWN);
    assert_true(recalled.pose.position[0] == 5);
    assert_string_equal(recalled.map, name);
}

static void other_poses_end_with_any_restart(void **state)
{
    (void)state;
    enum { DAEMON, BRIDGE, SOURCE, JUMP, CLOCK, FRAME, RESTART_COUNT };
    for (int i = 0; i < 2 * RESTART_COUNT; i++) {
        int restart = i / 2;
        const char *map = i % 2 ? "flat" : "", *frame_id = i % 2 ? "odom" : "map";
        forget_all(NULL);
        reopen(map, 10);
        observe(frame_id, 0, 5, 0);
        add(0);
        assert_int_equal(recall(0), POSE_KNOWN);
        if (restart == BRIDGE)
            reopen(map, 10);
        if (restart == SOURCE)
            pose_memory_source_changed(memory);
        observe(restart == FRAME ? "other" : frame_id, restart == CLOCK ? -100 : 100,
                restart == JUMP ? 0 : 5, 0);
        assert_int_equal(recall_in(restart == DAEMON ? "second" : "first", 0), POSE_EARLIER_RUN);
    }
}

static void follows_removals_and_stays_bounded(void **state)
{
    (void)state;
    reopen("flat", 3);
    for (int frame = 0; frame < 5; frame++) {
        observe("map", frame, 0, 0);
        add(frame);
    }
    add(6);
    pose_memory_remove(memory, &(struct keyframe_id){"first", 3});
    pose_memory_remove(memory, &(struct keyframe_id){"first", 6});
    observe("map", 7, 0, 0);
    add(7);
    for (int frame = 0; frame < 8; frame++)
        assert_int_equal(recall(frame),
                         frame == 2 || frame == 4 || frame == 7 ? POSE_KNOWN : POSE_NONE);
    pose_memory_clear(memory);
    assert_int_equal(recall(7), POSE_NONE);
}

static void warns_when_clocks_differ(void **state)
{
    (void)state;
    struct pose_health health;
    reopen("", 10);
    observe("odom", 1000000, 0, 0);
    for (int frame = 0; frame < 20; frame++)
        add(frame);
    pose_memory_health(memory, &health);
    assert_int_equal(health.missed, 20);
    assert_non_null(strstr(health.problem.message, "same clock"));
}

static void assert_refused_untouched(const char *sql, const char *reason)
{
    sqlite3 *database;
    sqlite3_open(path, &database);
    assert_int_equal(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
    struct error error;
    size_t size, size_after;
    uint8_t *before = file_read(path, 1 << 20, &size, &error);
    assert_null(pose_store_open(path, 10, &error));
    assert_non_null(strstr(error.message, path));
    assert_non_null(strstr(error.message, reason));
    uint8_t *after = file_read(path, 1 << 20, &size_after, &error);
    assert_int_equal(size, size_after);
    assert_memory_equal(before, after, size);
    free(before);
    free(after);
}

static void refuses_newer_and_foreign_files(void **state)
{
    (void)state;
    reopen("", 10);
    close_memory();
    assert_refused_untouched("PRAGMA user_version = 2", "newer");
    forget_all(NULL);
    assert_refused_untouched("CREATE TABLE recipes (name)", "not a pose memory");
}

static void a_stored_file_of_format_1_opens(void **state)
{
    (void)state;
    struct error error;
    size_t size;
    uint8_t *bytes = file_read("tests/stored/format-1-state/" POSES_FILE, 1 << 20, &size, &error);
    assert_succeeds(bytes && file_replace(path, bytes, size, 0600, &error), error);
    free(bytes);
    reopen("flat", 10);
    assert_int_equal(recall_in("later", 5), POSE_KNOWN);
    assert_int_equal(recalled.pose.stamp, EPOCH + 5 * MS);
    assert_float_equal(recalled.pose.position[0], 1.5, 1e-6);
    assert_float_equal(recalled.pose.orientation[2], sin(0.25), 1e-6);
    assert_float_equal(recalled.pose.covariance[35], 0.07, 1e-6);
}

int main(void)
{
    scratch_path(path, POSES_FILE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(interpolates_whichever_comes_first, forget_all),
        cmocka_unit_test_teardown(guesses_across_no_gap, forget_all),
        cmocka_unit_test_teardown(a_fast_source_still_reaches_back, forget_all),
        cmocka_unit_test_teardown(map_poses_last_but_only_in_their_map, forget_all),
        cmocka_unit_test_teardown(other_poses_end_with_any_restart, forget_all),
        cmocka_unit_test_teardown(follows_removals_and_stays_bounded, forget_all),
        cmocka_unit_test_teardown(warns_when_clocks_differ, forget_all),
        cmocka_unit_test_teardown(refuses_newer_and_foreign_files, forget_all),
        cmocka_unit_test_teardown(a_stored_file_of_format_1_opens, forget_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
