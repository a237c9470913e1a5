/* roomctl watch: shows messages as they arrive, beside the truth if a tour is being replayed. */
#include "cli/note.h"
#include "cli/print.h"
#include "cli/request.h"
#include "cli/truth.h"
#include "core/base/clock.h"
#include "core/tour/names.h"
#include "wire/feed.h"

#include <math.h>
#include <string.h>

enum { NAME_COLUMNS = 16 };
/* A daemon sends its status every second. */
static const double PATIENCE_SECONDS = 4;

struct watch {
    unsigned topics;
    bool json, changes, follow;
    long count, shown; /* a count of 0 has no end */
    json_t *problems;  /* as last shown */
    struct truth truth;

    /* A frame's room and pose share a row, so a label waits for its pose while poses come. */
    bool has_rows, expects_pose, was_located;
    json_t *label;
    const char *true_room;
    bool is_change;
};

static bool is_shown(const struct watch *watch, enum topic topic)
{
    return watch->topics >> topic & 1;
}

static bool is_done(const struct watch *watch)
{
    return watch->count && watch->shown >= watch->count;
}

static void show_room(const struct watch *watch, bool pose_follows)
{
    const char *room = field_text(watch->label, "room"), *truth = watch->true_room;
    if (*room) {
        print_padded(room, -NAME_COLUMNS);
        printf("  %9.0f%%", 100 * field_number(watch->label, "confidence"));
    } else {
        bool blind = !strcmp(field_text(watch->label, "state"), "blind");
        printf("%-*s  %10s", NAME_COLUMNS, blind ? "(blind)" : "(unknown)", "-");
    }
    if (truth) {
        fputs("  ", stdout);
        print_padded(truth, pose_follows ? -NAME_COLUMNS / 2 : 0);
        fputs(*room && !room_names_match(room, truth) ? "  <- wrong" : "", stdout);
    }
}

static void show_pose(const json_t *pose, const struct frame *truth)
{
    if (!truth || !is_located(pose))
        print_pose(pose);
    else
        printf("at %5.2f, %5.2f", field_number(pose, "x"), field_number(pose, "y"));
    if (truth)
        printf("; truly %5.2f, %5.2f", truth->pose.x, truth->pose.y);
    if (truth && is_located(pose))
        printf(": %.2f m off", truth_distance(truth, pose));
}

/* Of the waiting label, the pose, or both. */
static void show_row(struct watch *watch, const json_t *pose, const struct frame *truth)
{
    if ((watch->label || pose) && (watch->is_change || !watch->changes) && !is_done(watch)) {
        if (!watch->has_rows && watch->label)
            printf("%7s  %-*s  Confidence%s\n", "Frame", NAME_COLUMNS, "Room",
                   watch->truth.tour ? "  True room" : "");
        printf("%7.0f  ", field_number(pose ? pose : watch->label, "frame"));
        if (watch->label)
            show_room(watch, pose);
        fputs(watch->label && pose ? "  " : "", stdout);
        if (pose)
            show_pose(pose, truth);
        putchar('\n');
        watch->has_rows = true;
        watch->shown++;
    }
    watch->is_change = false;
    json_decref(watch->label);
    watch->label = NULL;
}

static void show_hint(const json_t *hint)
{
    const json_t *match = json_object_get(hint, "match");
    bool same_run = !strcmp(field_text(match, "run"), field_text(hint, "run"));
    printf("%7.0f  seen before, at frame %.0f%s (%.0f%%)\n", field_number(hint, "frame"),
           field_number(match, "frame"), same_run ? "" : " of an earlier run",
           100 * field_number(hint, "score"));
}

static void show_new_problems(struct watch *watch, const json_t *status)
{
    json_t *problems = json_object_get(status, "problems"), *problem;
    if (json_equal(problems, watch->problems))
        return;
    size_t index;
    json_array_foreach (problems, index, problem)
        note("%s", json_is_string(problem) ? json_string_value(problem) : "");
    json_decref(watch->problems);
    watch->problems = json_incref(problems);
}

static void show_json(struct watch *watch, enum topic topic, json_t *fields)
{
    bool repeats = (topic == TOPIC_ROOM || topic == TOPIC_POSE) && !watch->is_change;
    watch->is_change = false;
    if (!is_shown(watch, topic) || (watch->changes && repeats))
        return;
    json_t *line = json_pack("{ss}", "topic", topic_name(topic));
    json_object_update(line, fields);
    print_json(stdout, line);
    watch->has_rows |= topic == TOPIC_ROOM;
    watch->shown++;
}

static void take_label(struct watch *watch, json_t *label)
{
    watch->expects_pose &= !watch->label;
    show_row(watch, NULL, NULL);
    const char *before = watch->true_room;
    watch->true_room = truth_score_room(&watch->truth, label);
    watch->is_change = watch->true_room != before || !watch->has_rows ||
                       json_is_true(json_object_get(label, "changed"));
    if (watch->json || !is_shown(watch, TOPIC_ROOM)) {
        show_json(watch, TOPIC_ROOM, label);
        return;
    }
    watch->label = json_incref(label);
    if (!watch->expects_pose)
        show_row(watch, NULL, NULL);
}

static void take_pose(struct watch *watch, json_t *pose)
{
    const struct frame *truth = truth_score_pose(&watch->truth, pose);
    watch->is_change |= !watch->shown || is_located(pose) != watch->was_located;
    watch->was_located = is_located(pose);
    watch->expects_pose = true;
    if (watch->json)
        show_json(watch, TOPIC_POSE, pose);
    else
        show_row(watch, is_shown(watch, TOPIC_POSE) ? pose : NULL, truth);
}

static void take(struct watch *watch, enum topic topic, json_t *fields)
{
    if (topic == TOPIC_STATUS && !watch->json)
        show_new_problems(watch, fields);
    if (topic == TOPIC_ROOM) {
        take_label(watch, fields);
    } else if (topic == TOPIC_POSE) {
        take_pose(watch, fields);
    } else if (topic == TOPIC_HINT && !watch->json) {
        show_hint(fields);
        watch->shown++;
    } else if (is_shown(watch, topic)) {
        show_json(watch, topic, fields);
    }
}

static bool watch_until_done(struct watch *watch, struct feed *feed, struct error *error)
{
    double heard = clock_seconds(CLOCK_MONOTONIC);
    for (bool done = false; !done && !fflush(stdout);) {
        struct feed_message message;
        feed_next(feed, -1, INFINITY, &message);
        double now = clock_seconds(CLOCK_MONOTONIC);
        if (message.fields) {
            heard = now;
            take(watch, message.topic, message.fields);
            done = is_done(watch) ||
                   (!watch->follow && json_is_true(json_object_get(message.fields, "stopping")));
        } else if (!watch->follow && !feed_view(feed)->alive && now > heard + PATIENCE_SECONDS) {
            return fail(error, "%s", feed_view(feed)->problem.message);
        }
    }
    show_row(watch, NULL, NULL);
    return true;
}

static bool choose_topics(struct watch *watch, const struct option_list *names, struct error *error)
{
    for (int index = 0; index < names->count; index++) {
        enum topic topic = 0;
        while (topic < TOPIC_COUNT && strcmp(topic_name(topic), names->items[index]) != 0)
            topic++;
        if (topic == TOPIC_COUNT)
            return fail(error,
                        "the topics are room, pose, hint, status, keyframe and embedding, not '%s'",
                        names->items[index]);
        watch->topics |= 1U << topic;
    }
    if (!names->count)
        watch->topics = 1U << TOPIC_ROOM | (watch->changes ? 0 : 1U << TOPIC_HINT) |
                        (watch->json ? 0 : 1U << TOPIC_POSE);
    return true;
}

static int run(int argc, char **argv)
{
    struct watch watch = {0};
    struct address address = {0};
    struct option_list topics = {0};
    const char *truth = NULL;
    const struct option_spec options[] = {
        {"changes", NULL, "show only changes of room, and getting lost or located",
         .flag = &watch.changes},
        {"topic", "NAME",
         "show this topic; may be repeated (default: room, hint and, without --json, pose)",
         .list = &topics},
        {"count", "N", "exit after this many messages", .integer = &watch.count, .minimum = 1,
         .maximum = 1e9},
        {"follow", NULL, "wait for a daemon, and go on when it restarts", .flag = &watch.follow},
        {"truth", "TOUR",
         "the tour that the daemon replays: show its rooms and poses, and end with the score",
         .text = &truth},
        {"json", NULL, "print each message as a line of JSON, with its \"topic\"",
         .flag = &watch.json},
        ADDRESS_OPTION_SPECS(&address),
        {0},
    };
    const struct usage usage = {
        .command = "roomctl watch",
        .description = "Shows the daemon's rooms, poses and hints as they arrive, until it stops.",
        .options = options,
    };
    struct error error;
    int status = options_parse(&usage, argc, argv, NULL);
    if (status != OPTIONS_PROCEED)
        return status;
    if (!choose_topics(&watch, &topics, &error))
        return usage_error(usage.command, "%s", error.message);
    watch.expects_pose = is_shown(&watch, TOPIC_POSE);
    unsigned scored = truth ? 1U << TOPIC_ROOM | 1U << TOPIC_POSE : 0;
    struct feed *feed = !truth || truth_open(&watch.truth, truth, &error)
                            ? feed_new(&address, watch.topics | scored, &error)
                            : NULL;
    bool ok = feed && watch_until_done(&watch, feed, &error);
    if (ok && truth)
        truth_show_score(&watch.truth, watch.json ? stderr : stdout);
    feed_free(feed);
    json_decref(watch.label);
    json_decref(watch.problems);
    truth_close(&watch.truth);
    return ok ? EXIT_DONE : command_failed(&error);
}

const struct command watch_command = {COMMANDS_DAEMON, "Show rooms, poses and hints as they arrive",
                                      run};
