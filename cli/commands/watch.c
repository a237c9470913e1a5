/* roomctl watch: shows messages as they arrive, beside the truth if a tour is being replayed. */
#include "cli/print.h"
#include "cli/request.h"
#include "core/base/clock.h"
#include "core/base/numbers.h"
#include "core/tour/names.h"
#include "core/tour/tour.h"
#include "wire/feed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_COLUMNS = 16, UNTHINNED_FPS = 1000000 };
/* A daemon sends its status every second. */
static const double PATIENCE_SECONDS = 4;

struct watch {
    unsigned topics;
    bool json, changes, follow;
    long count; /* of messages still to show, or 0 for all */
    bool has_heading;
    json_t *problems; /* as last shown */

    struct tour *truth;
    const char *last_truth;
    int labelled, best_right, named, named_right;
};

static int compare_numbers(const void *number, const void *frame)
{
    int64_t a = *(const int64_t *)number, b = ((const struct frame *)frame)->number;
    return (a > b) - (a < b);
}

static const char *true_room(const struct tour *tour, int64_t number)
{
    const struct frame *frame =
        tour ? bsearch(&number, tour->frames, tour->frame_count, sizeof *frame, compare_numbers)
             : NULL;
    return frame && frame->room != NO_ROOM ? tour->rooms[frame->room] : NULL;
}

/* Returns whether the true room changed. */
static bool score(struct watch *watch, const json_t *label)
{
    const char *truth = true_room(watch->truth, (int64_t)field_number(label, "frame"));
    const char *room = field_text(label, "room"), *before = watch->last_truth;
    watch->last_truth = truth;
    if (truth) {
        watch->labelled++;
        watch->best_right += room_names_match(field_text(label, "best"), truth);
        watch->named += *room != '\0';
        watch->named_right += room_names_match(room, truth);
    }
    return truth != before;
}

static void show_score(const struct watch *watch)
{
    FILE *out = watch->json ? stderr : stdout;
    if (!watch->labelled) {
        fputs("\nNo frame with a true room was seen.\n", out);
        return;
    }
    fprintf(out, "\nThe likeliest room was right in %.1f%% of %d frames.\n",
            100.0 * watch->best_right / watch->labelled, watch->labelled);
    if (watch->named)
        fprintf(out, "A room was named in %.1f%% of them, and was then right in %.1f%%.\n",
                100.0 * watch->named / watch->labelled, 100.0 * watch->named_right / watch->named);
}

static void show_label(struct watch *watch, const json_t *label)
{
    if (!watch->has_heading)
        printf("%7s  %-*s  Confidence%s\n", "Frame", NAME_COLUMNS, "Room",
               watch->truth ? "  True room" : "");
    watch->has_heading = true;
    const char *room = field_text(label, "room"), *truth = watch->last_truth;
    printf("%7.0f  ", field_number(label, "frame"));
    if (*room) {
        print_padded(room, -NAME_COLUMNS);
        printf("  %9.0f%%", 100 * field_number(label, "confidence"));
    } else {
        bool blind = !strcmp(field_text(label, "state"), "blind");
        printf("%-*s  %10s", NAME_COLUMNS, blind ? "(blind)" : "(unknown)", "-");
    }
    if (truth) {
        fputs("  ", stdout);
        print_text(stdout, truth);
        fputs(*room && !room_names_match(room, truth) ? "  <- wrong" : "", stdout);
    }
    putchar('\n');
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
    json_array_foreach (problems, index, problem) {
        fputs("Note: ", stderr);
        print_text(stderr, json_is_string(problem) ? json_string_value(problem) : "");
        fputc('\n', stderr);
    }
    json_decref(watch->problems);
    watch->problems = json_incref(problems);
}

/* Returns whether the message was shown. */
static bool show(struct watch *watch, enum topic topic, json_t *fields)
{
    bool moved = topic == TOPIC_ROOM && score(watch, fields);
    bool is_news = moved || !watch->has_heading || json_is_true(json_object_get(fields, "changed"));
    if (topic == TOPIC_STATUS && !watch->json)
        show_new_problems(watch, fields);
    if (!(watch->topics >> topic & 1) || (topic == TOPIC_ROOM && watch->changes && !is_news))
        return false;
    if (topic == TOPIC_ROOM && !watch->json) {
        show_label(watch, fields);
    } else if (topic == TOPIC_HINT && !watch->json) {
        show_hint(fields);
    } else {
        json_t *line = json_pack("{ss}", "topic", topic_name(topic));
        json_object_update(line, fields);
        print_json(stdout, line);
        watch->has_heading |= topic == TOPIC_ROOM;
    }
    return true;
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
            done =
                (show(watch, message.topic, message.fields) && watch->count && !--watch->count) ||
                (!watch->follow && json_is_true(json_object_get(message.fields, "stopping")));
        } else if (!watch->follow && !feed_view(feed)->alive && now > heard + PATIENCE_SECONDS) {
            return fail(error, "%s", feed_view(feed)->problem.message);
        }
    }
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
                        "the topics are room, hint, status, keyframe and embedding, not '%s'",
                        names->items[index]);
        watch->topics |= 1U << topic;
    }
    if (!names->count)
        watch->topics = 1U << TOPIC_ROOM | (watch->changes ? 0 : 1U << TOPIC_HINT);
    return true;
}

static int run(int argc, char **argv)
{
    struct watch watch = {0};
    struct address address = {0};
    struct option_list topics = {0};
    const char *truth = NULL;
    const struct option_spec options[] = {
        {"changes", NULL, "show a room only when it changes", .flag = &watch.changes},
        {"topic", "NAME", "show this topic; may be repeated (default: room and hint)",
         .list = &topics},
        {"count", "N", "exit after this many messages", .integer = &watch.count, .minimum = 1,
         .maximum = 1e9},
        {"follow", NULL, "wait for a daemon, and go on when it restarts", .flag = &watch.follow},
        {"truth", "TOUR",
         "the tour that the daemon replays: show its rooms, and end with the score",
         .text = &truth},
        {"json", NULL, "print each message as a line of JSON, with its \"topic\"",
         .flag = &watch.json},
        ADDRESS_OPTION_SPECS(&address),
        {0},
    };
    const struct usage usage = {
        .command = "roomctl watch",
        .description = "Shows the daemon's rooms and hints as they arrive, until it stops.",
        .options = options,
    };
    struct error error;
    int status = options_parse(&usage, argc, argv, NULL);
    if (status != OPTIONS_PROCEED)
        return status;
    if (!choose_topics(&watch, &topics, &error))
        return usage_error(usage.command, "%s", error.message);
    watch.truth = truth ? tour_open(&truth, 1, UNTHINNED_FPS, &error) : NULL;
    if (truth && !watch.truth)
        return command_failed(&error);

    struct feed *feed = feed_new(&address, watch.topics | (truth ? 1U << TOPIC_ROOM : 0), &error);
    bool ok = feed && watch_until_done(&watch, feed, &error);
    if (ok && truth)
        show_score(&watch);
    feed_free(feed);
    json_decref(watch.problems);
    tour_free(watch.truth);
    return ok ? EXIT_DONE : command_failed(&error);
}

const struct command watch_command = {COMMANDS_DAEMON, "Show rooms and hints as they arrive", run};
