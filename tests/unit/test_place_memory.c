/* Keyframes in the index and on disk: churn, caps, eviction, and files and disks that fail. */
#include "tests/support/testing.h"

#include "core/base/file.h"
#include "core/base/numbers.h"
#include "core/base/random.h"
#include "core/memory/maintenance.h"
#include "core/memory/memory.h"
#include "core/memory/store_file.h"
#include "wire/state.h"

#include <math.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static char path[PATH_MAX];

static struct view view_numbered(int number)
{
    struct random random = random_seeded(number, 0);
    struct view view = {.key.word_count = MAX_KEYPOINTS,
                        .keypoints.first = {0, 100, 200, MAX_KEYPOINTS}};
    for (int i = 0; i < MAX_KEYPOINTS; i++) {
        view.key.words[i] =
            (struct visual_word){random_below(&random, WORD_COUNT), random_bits(&random)};
        view.keypoints.descriptors[i].bits[i % DESCRIPTOR_BYTES] = random_bits(&random);
    }
    return view;
}

static struct memory *open_with(int max_keyframes, int max_mebibytes)
{
    struct error error;
    struct memory *memory = memory_new(
        &(struct places_settings){.max_keyframes = max_keyframes, .max_mebibytes = max_mebibytes},
        path, &error);
    assert_succeeds(memory, error);
    while (memory_load_more(memory))
        continue;
    return memory;
}

static struct memory *open_memory(int max_keyframes)
{
    return open_with(max_keyframes, 512);
}

static void close_memory(struct memory *memory)
{
    memory_save(memory);
    memory_free(memory);
}

/* Returns the number of the keyframe that left, or -1. Those with negative numbers lead nowhere. */
static int add(struct memory *memory, int number)
{
    struct view view = view_numbered(number);
    struct place_result result = {0};
    memory_add(memory, &view,
               &(struct keyframe){"run", {.number = number, .stamp = -number}, "'); --Küche"},
               (struct travel){0}, &result);
    assert_true(result.added);
    if (number >= 0)
        memory_mark_route(memory, 0);
    return result.has_evicted ? result.evicted.frame.number : -1;
}

static void add_range(struct memory *memory, int from, int to)
{
    for (int number = from; number < to; number++)
        add(memory, number);
}

/* The slot that holds this view, whole, or NO_SLOT. */
static int slot_of(struct memory *memory, int number)
{
    struct view view = view_numbered(number);
    struct keyframe identity;
    struct keypoints keypoints;
    const struct memory_scope anywhere = memory_scope(INFINITY, "");
    int slot;
    if (!memory_find(memory, &view.key, &anywhere, 1, &slot) ||
        !memory_read_identity(memory, slot, &identity) || identity.frame.number != number ||
        !memory_read_keypoints(memory, slot, &keypoints))
        return NO_SLOT;
    assert_memory_equal(&keypoints, &view.keypoints, sizeof keypoints);
    assert_int_equal(identity.frame.stamp, -number);
    assert_string_equal(identity.room, "'); --Küche");
    return slot;
}

static struct places_status status_of(const struct memory *memory)
{
    struct places_status status;
    memory_get_status(memory, &status);
    return status;
}

static void assert_holds(struct memory *memory, int from, int to)
{
    assert_int_equal(status_of(memory).keyframes, to - from);
    for (int number = from; number < to; number++)
        assert_int_not_equal(slot_of(memory, number), NO_SLOT);
}

static void assert_storage(const struct memory *memory, const char *trouble)
{
    struct places_status status = status_of(memory);
    check_outcome(!status.storage_failed, &status.storage_error, trouble, __FILE__, __LINE__);
}

static void run_sql(const char *sql)
{
    sqlite3 *database;
    assert_int_equal(sqlite3_open(path, &database), SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
}

static void limit_files_to(rlim_t bytes)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = MIN(bytes, limit.rlim_max);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

static int start_afresh(void **state)
{
    (void)state;
    signal(SIGXFSZ, SIG_IGN);
    unlink(scratch_path(path, STATE_PLACES));
    return 0;
}

static void the_newest_stay_through_churn_and_restart(void **state)
{
    (void)state;
    enum { CAP = 150, TOTAL = 700 };
    struct memory *memory = open_memory(CAP);
    for (int number = 0; number < TOTAL; number++)
        assert_int_equal(add(memory, number), MAX(number - CAP, -1));
    assert_holds(memory, TOTAL - CAP, TOTAL);
    assert_int_equal(slot_of(memory, TOTAL - CAP - 1), NO_SLOT);
    close_memory(memory);

    memory = open_memory(2 * CAP);
    assert_holds(memory, TOTAL - CAP, TOTAL);
    assert_storage(memory, NULL);
    close_memory(memory);
}

static void the_superseded_go_first_and_the_useful_last(void **state)
{
    (void)state;
    struct memory *memory = open_memory(20);
    add_range(memory, 0, 20);
    memory_save(memory);
    memory_mark_useful(memory, slot_of(memory, 0));
    memory_mark_superseded(memory, slot_of(memory, 7));
    close_memory(memory);

    memory = open_memory(20);
    assert_int_equal(add(memory, 20), 7);
    assert_int_equal(add(memory, 21), 1);
    close_memory(memory);
}

static void keyframes_that_lead_nowhere_cannot_push_out_a_route(void **state)
{
    (void)state;
    struct memory *memory = open_memory(40);
    add_range(memory, 0, 40);
    add_range(memory, -200, -100);
    close_memory(memory);
    memory = open_memory(40);
    add_range(memory, -100, -1);
    for (int number = ROUTE_MOVES + 1; number < 40; number++)
        assert_int_not_equal(slot_of(memory, number), NO_SLOT);
    close_memory(memory);
}

static void a_lowered_cap_deletes_nothing_until_the_file_is_shrunk(void **state)
{
    (void)state;
    struct error error;
    struct memory *memory = open_memory(1000);
    add_range(memory, 0, 200);
    close_memory(memory);
    memory = open_with(1000, 1);
    assert_holds(memory, 0, 200);
    assert_non_null(strstr(status_of(memory).notice.message, "--shrink 60"));
    assert_int_equal(add(memory, 200), 0);
    close_memory(memory);

    int deleted;
    assert_succeeds(maintenance_shrink(path, 60, &deleted, &error), error);
    assert_int_equal(deleted, 140);
    memory = open_with(1000, 1);
    assert_holds(memory, 141, 201);
    for (int number = 201; number < 400; number++) {
        assert_in_range(status_of(memory).file_bytes, 1 << 19, 1 << 20);
        add(memory, number);
    }
    assert_holds(memory, 340, 400);
    close_memory(memory);
}

static void a_saved_keyframe_can_lose_keypoints_and_still_be_evicted(void **state)
{
    (void)state;
    const bool none[MAX_KEYPOINTS] = {0}, first_two[MAX_KEYPOINTS] = {true, true};
    struct memory *memory = open_memory(20);
    add_range(memory, 0, 20);
    memory_save(memory);
    memory_keep_keypoints(memory, slot_of(memory, 0), first_two);
    memory_keep_keypoints(memory, slot_of(memory, 1), first_two);
    memory_keep_keypoints(memory, slot_of(memory, 2), none);
    assert_int_equal(add(memory, 20), 0);
    close_memory(memory);

    memory = open_memory(20);
    int slots[20];
    assert_int_equal(status_of(memory).keyframes, 20);
    assert_int_equal(memory_list_newest(memory, -INFINITY, 20, slots), 20);
    for (int i = 0; i < 20; i++) {
        struct keypoints keypoints;
        struct keyframe identity;
        assert_true(memory_read_keypoints(memory, slots[i], &keypoints));
        assert_true(memory_read_identity(memory, slots[i], &identity));
        assert_int_equal(identity.frame.number, 20 - i);
        assert_int_equal(keypoint_count(&keypoints), i == 19 ? 2 : i == 18 ? 0 : MAX_KEYPOINTS);
    }
    memory_free(memory);
}

static void look_up_odd_poses(void *context, struct frame *frame)
{
    (void)context;
    frame->has_pose = frame->has_odometry = frame->number % 2;
    frame->pose = (struct pose){1, 2, frame->number == 1 ? 3 : NAN};
    frame->pose_covariance[2][1] = 4;
    frame->odometry = (struct pose){5, 6, 0.5};
    frame->odometry_epoch = UINT32_MAX;
    strcpy(frame->map, "first floor");
}

static void a_pose_that_comes_late_is_kept(void **state)
{
    (void)state;
    struct memory *memory = open_memory(10);
    memory_set_pose_look_up(memory, look_up_odd_poses, NULL);
    add_range(memory, 0, 4);
    close_memory(memory);
    memory = open_memory(10);
    assert_int_equal(status_of(memory).posed_keyframes, 2);
    for (int number = 0; number < 4; number++) {
        struct keyframe found;
        assert_true(memory_read_identity(memory, slot_of(memory, number), &found));
        assert_string_equal(found.frame.map, "first floor");
        assert_int_equal(found.frame.has_pose, number % 2);
        assert_int_equal(found.frame.has_odometry, number % 2);
        if (!found.frame.has_pose)
            continue;
        assert_true(found.frame.pose.y == 2 && found.frame.pose_covariance[2][1] == 4);
        assert_true(number == 1 ? found.frame.pose.heading == 3 : isnan(found.frame.pose.heading));
        assert_true(found.frame.odometry.y == 6 && found.frame.odometry_epoch == UINT32_MAX);
    }
    close_memory(memory);
}

static void count_erased(void *count, const struct keyframe *keyframe)
{
    assert_string_equal(keyframe->room, "Secret");
    ++*(int *)count;
}

static bool file_mentions(const char *text)
{
    struct error error;
    size_t size;
    uint8_t *bytes = file_read(path, 1 << 24, &size, &error);
    assert_succeeds(bytes, error);
    const bool found = bytes && memmem(bytes, size, text, strlen(text));
    free(bytes);
    return found;
}

static void an_erased_room_leaves_no_trace(void **state)
{
    (void)state;
    struct error error;
    int keyframes, erased = 0;
    struct memory *memory = open_memory(300);
    add_range(memory, 0, 300);
    const struct room_change rename = {"'); --KÜCHE", "Secret", NULL, NULL},
                             erase = {"secret", NULL, count_erased, &erased};
    assert_succeeds(memory_change_room(memory, &rename, &keyframes, &error), error);
    assert_int_equal(keyframes, 300);
    add_range(memory, 300, 310);
    assert_true(file_mentions("Secret"));
    assert_succeeds(memory_change_room(memory, &erase, &keyframes, &error), error);
    assert_true(keyframes == 290 && erased == 290 && !file_mentions("Secret"));
    assert_holds(memory, 300, 310);
    add_range(memory, 310, 800); /* the slots are used again */
    assert_holds(memory, 500, 800);
    close_memory(memory);

    assert_succeeds(maintenance_change_room(path, rename.room, NULL, &keyframes, &error), error);
    assert_true(keyframes == 300 && !file_mentions("Küche"));
}

static void a_full_disk_shows_and_passes(void **state)
{
    (void)state;
    /* From the start, and later. */
    for (int saved = 0; saved <= 20; saved += 20) {
        start_afresh(NULL);
        limit_files_to(saved ? RLIM_INFINITY : 0);
        struct memory *memory = open_memory(1000);
        add_range(memory, 0, saved);
        memory_save(memory);
        limit_files_to(status_of(memory).file_bytes);
        add_range(memory, saved, 100);
        limit_files_to(RLIM_INFINITY);
        assert_storage(memory, STATE_PLACES);
        assert_holds(memory, 0, 100);

        memory_save(memory);
        assert_storage(memory, NULL);
        memory_free(memory);
        memory = open_memory(1000);
        assert_holds(memory, 0, 100);
        close_memory(memory);
    }
}

static void a_file_that_is_not_ours_is_never_touched(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"PRAGMA user_version = 3", "newer roomd"},
                                           {"PRAGMA application_id = 7", "another program"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        size_t size, size_after;
        start_afresh(NULL);
        close_memory(open_memory(10));
        run_sql(cases[i][0]);
        uint8_t *before = file_read(path, 1 << 20, &size, &error);

        struct memory *memory = open_memory(5000);
        add_range(memory, 0, 500);
        assert_storage(memory, cases[i][1]);
        assert_holds(memory, 100, 500); /* what waits in memory is bounded */
        assert_fails_with(memory_clear(memory, &error), error, cases[i][1]);
        close_memory(memory);
        uint8_t *after = file_read(path, 1 << 20, &size_after, &error);
        assert_int_equal(size, size_after);
        assert_memory_equal(before, after, size);
        free(before);
        free(after);
    }
}

static void damage_shows_and_clearing_mends_it(void **state)
{
    (void)state;
    static const char *const damages[] = {
        "UPDATE summaries SET words = x'ffffffff'",
        "UPDATE summaries SET words = zeroblob(4000)",
        "UPDATE keypoints SET kinds = x'0000ffff00010001'",
        "UPDATE keypoints SET descriptors = x''",
        "UPDATE keyframes SET room = hex(zeroblob(500))",
        "DELETE FROM keypoints",
        "DROP TABLE keypoints",
        NULL, /* no database at all */
    };
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        struct error error;
        start_afresh(NULL);
        struct memory *memory = open_memory(10);
        add(memory, 0);
        close_memory(memory);
        if (damages[i])
            run_sql(damages[i]);
        else
            assert_succeeds(file_replace(path, "not a database", 14, 0600, &error), error);

        memory = open_memory(10);
        assert_int_equal(slot_of(memory, 0), NO_SLOT);
        add(memory, 1);
        memory_save(memory);
        assert_storage(memory, STATE_PLACES);
        assert_int_not_equal(slot_of(memory, 1), NO_SLOT);

        assert_succeeds(memory_clear(memory, &error), error);
        add(memory, 2);
        close_memory(memory);
        memory = open_memory(10);
        assert_holds(memory, 2, 3);
        assert_storage(memory, NULL);
        close_memory(memory);
    }
}

static void one_writer_at_a_time(void **state)
{
    (void)state;
    struct error error;
    struct memory *owner = open_memory(10), *intruder = open_memory(10);
    assert_storage(intruder, "in use");
    assert_fails_with(store_file_erase(path, &error), error, "in use");
    add(owner, 0);
    close_memory(owner);
    add(intruder, 1);
    memory_save(intruder);
    assert_storage(intruder, "restart");
    memory_free(intruder);
    assert_false(store_file_in_use(path));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_newest_stay_through_churn_and_restart, start_afresh),
        cmocka_unit_test_setup(the_superseded_go_first_and_the_useful_last, start_afresh),
        cmocka_unit_test_setup(a_lowered_cap_deletes_nothing_until_the_file_is_shrunk,
                               start_afresh),
        cmocka_unit_test_setup(a_saved_keyframe_can_lose_keypoints_and_still_be_evicted,
                               start_afresh),
        cmocka_unit_test_setup(a_pose_that_comes_late_is_kept, start_afresh),
        cmocka_unit_test_setup(an_erased_room_leaves_no_trace, start_afresh),
        cmocka_unit_test_setup(keyframes_that_lead_nowhere_cannot_push_out_a_route, start_afresh),
        cmocka_unit_test(a_full_disk_shows_and_passes),
        cmocka_unit_test(a_file_that_is_not_ours_is_never_touched),
        cmocka_unit_test(damage_shows_and_clearing_mends_it),
        cmocka_unit_test_setup(one_writer_at_a_time, start_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
