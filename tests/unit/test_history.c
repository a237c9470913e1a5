/* What the console keeps of the daemon's messages. */
#include "tests/support/testing.h"

#include "clients/console/history.h"
#include "wire/fields.h"

#include <stdlib.h>

/* Takes `fields`, a message about the frame of that `time`. */
static void publish(struct history *history, enum topic topic, json_t *fields, double time)
{
    struct feed_view view = {
        .alive = true, .room = fields, .pose = topic == TOPIC_POSE ? fields : NULL};
    history_follow(history, &view, &(struct feed_message){fields, topic, time});
    json_decref(fields);
}

static void label(struct history *history, const char *room, double time)
{
    publish(history, TOPIC_ROOM, json_pack("{ssssss}", "run", "r", "state", "known", "room", room),
            time);
}

/* A status is heard of in two ways, which may overtake each other. Returns the second of the status
 * that a page would then show. */
static int hear(struct history *history, bool is_published, const char *run, int second)
{
    json_t *status = json_pack("{sss{sisi}}", "run", run, "monotonic", "sec", second, "nanosec", 0);
    if (is_published)
        history_follow(history, &(struct feed_view){.alive = true},
                       &(struct feed_message){.fields = status, .topic = TOPIC_STATUS});
    else
        history_keep_status(history, status);
    json_decref(status);
    json_t *report = history_present(history);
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

static void no_flicker_shortens_the_timeline(void **state)
{
    (void)state;
    for (int fps = 1; fps <= 30; fps *= 3) {
        struct history *history = history_new(&(struct error){0});
        for (int frame = 0; frame < 700 * fps; frame++)
            label(history, frame % 2 ? "hall" : "den", (double)frame / fps);
        json_t *past = history_past(history);
        const json_t *timeline = json_object_get(past, "timeline");
        assert_true(field_number(json_array_get(timeline, 0), "from") <= 100);
        assert_in_range(json_array_size(timeline), 600, 601);
        json_decref(past);
        history_free(history);
    }
}

static void locate(struct history *history, int frame, double time)
{
    publish(history, TOPIC_POSE,
            json_pack("{sssisssnsisi}", "run", "r", "frame", frame, "state", "located", "map", "x",
                      frame, "y", 0),
            time);
}

static void a_pose_expires_while_labels_go_on(void **state)
{
    (void)state;
    struct history *history = history_new(&(struct error){0});
    locate(history, 0, 10);
    json_t *before = history_present(history);
    label(history, "hall", 15);
    json_t *after = history_present(history);
    assert_non_null(json_object_get(before, "pose"));
    assert_null(json_object_get(after, "pose"));
    json_decref(before);
    json_decref(after);
    history_free(history);
}

static void photograph(struct history *history, int frame)
{
    json_t *reply = json_pack("{si}", "frame", frame);
    history_keep_snapshot(history, reply, &(struct attachment){(uint8_t *)&frame, sizeof frame});
    json_decref(reply);
}

static void a_revisit_keeps_its_pictures_and_places_however_long_the_drive(void **state)
{
    (void)state;
    enum { KEYFRAME = 7, REVISIT = 3000 };
    struct error error;
    struct history *history = history_new(&error);
    for (int frame = 0; frame < 2 * REVISIT; frame++) {
        label(history, "hall", frame);
        locate(history, frame, frame);
        if (frame == KEYFRAME)
            publish(
                history, TOPIC_KEYFRAME,
                json_pack("{sss{sssi}}", "event", "added", "keyframe", "run", "r", "frame", frame),
                frame);
        if (frame == REVISIT)
            publish(history, TOPIC_HINT,
                    json_pack("{sssis{sssi}}", "run", "r", "frame", frame, "match", "run", "r",
                              "frame", KEYFRAME),
                    frame);
        photograph(history, frame);
        if (frame == REVISIT)
            json_decref(history_past(history));
    }
    json_t *past = history_past(history);
    const json_t *revisit = json_array_get(json_object_get(past, "revisits"), 0);
    for (int side = 0; side < 2; side++) {
        int frame = side ? REVISIT : KEYFRAME;
        const char *id =
            json_string_value(json_array_get(json_object_get(revisit, "pictures"), side));
        struct attachment picture;
        assert_true(id && history_picture(history, id, &picture, &error));
        assert_memory_equal(picture.bytes, &frame, sizeof frame);
        free(picture.bytes);
        assert_true(field_number(json_array_get(json_object_get(revisit, "places"), side), "x") ==
                    frame);
    }
    assert_false(history_picture(history, "r-8", &(struct attachment){0}, &error));
    json_decref(past);
    history_free(history);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_latest_status_of_a_run_is_shown),
        cmocka_unit_test(no_flicker_shortens_the_timeline),
        cmocka_unit_test(a_pose_expires_while_labels_go_on),
        cmocka_unit_test(a_revisit_keeps_its_pictures_and_places_however_long_the_drive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
