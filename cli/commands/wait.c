/* roomctl wait: holds a script until the robot is in a room. */
#include "cli/print.h"
#include "cli/request.h"
#include "core/base/clock.h"
#include "core/base/numbers.h"
#include "core/tour/names.h"
#include "wire/feed.h"

#include <math.h>
#include <unistd.h>

static const double RETRY_SECONDS = 0.05, MAX_ASKING_SECONDS = 5;

static bool wait_for_daemon(const struct address *address, double deadline, struct error *error)
{
    struct endpoint endpoint;
    if (!address_find(address, CHANNEL_CONTROL, &endpoint, error))
        return false;
    for (;;) {
        double left = deadline - clock_seconds(CLOCK_MONOTONIC);
        struct control_request request = {
            "status", .timeout = CLAMP(left, RETRY_SECONDS, MAX_ASKING_SECONDS)};
        json_t *reply = control_call(address, &request, error);
        bool answered = reply != NULL;
        json_decref(reply);
        if (answered)
            return true;
        if (clock_seconds(CLOCK_MONOTONIC) >= deadline)
            return fail(error, "timed out: %s", error->message);
        usleep((useconds_t)(RETRY_SECONDS * 1e6));
    }
}

/* What to say if the time runs out after this message. */
static void note_situation(enum topic topic, const json_t *fields, struct error *situation)
{
    const char *problem = first_problem(fields);
    if (problem)
        fail(situation, "%s", problem);
    else if (topic == TOPIC_ROOM && *field_text(fields, "room"))
        fail(situation, "the room is '%s'", field_text(fields, "room"));
    else if (topic == TOPIC_ROOM)
        fail(situation, "%s", *field_text(fields, "model") ? "no room is recognised" : "no model");
}

/* A misspelt name would otherwise wait in silence. It is no error: a later model may have it. */
static bool warn_if_untaught(const json_t *label, const char *wanted)
{
    json_t *scores = json_object_get(label, "scores");
    const char *room;
    const json_t *score;
    json_object_foreach (scores, room, score)
        if (room_names_match(room, wanted))
            return false;
    fputs("Note: the running model has no room called '", stderr);
    print_text(stderr, wanted);
    fputs("'.\n", stderr);
    return true;
}

/* `wanted` is empty for any room. */
static bool wait_for_room(struct feed *feed, const char *wanted, double deadline,
                          struct error *error)
{
    struct error situation = {"no label came"};
    bool warned = false;
    while (clock_seconds(CLOCK_MONOTONIC) < deadline) {
        struct feed_message message;
        feed_next(feed, -1, deadline, &message);
        const char *room = field_text(feed_view(feed)->room, "room");
        if (*room && (!*wanted || room_names_match(room, wanted))) {
            print_text(stdout, room);
            putchar('\n');
            return true;
        }
        if (*wanted && !warned && message.fields && message.topic == TOPIC_ROOM)
            warned = warn_if_untaught(message.fields, wanted);
        if (message.fields)
            note_situation(message.topic, message.fields, &situation);
    }
    const struct feed_view *view = feed_view(feed);
    return fail(error, "timed out: %s", view->alive ? situation.message : view->problem.message);
}

static int run(int argc, char **argv)
{
    struct address address = {0};
    const char *typed_room = NULL;
    double timeout = INFINITY;
    bool ready = false;
    const struct option_spec options[] = {
        {"room", "NAME", "wait for this room, not for any", .text = &typed_room},
        {"ready", NULL, "wait only until the daemon answers", .flag = &ready},
        {"timeout", "S", "fail after this many seconds (default: never)", .number = &timeout,
         .maximum = 1e9},
        ADDRESS_OPTION_SPECS(&address),
        {0},
    };
    const struct usage usage = {
        .command = "roomctl wait",
        .description = "Waits until a new frame is recognised as a room, and prints that room.\n"
                       "The daemon need not be running yet.",
        .options = options,
    };
    int status = options_parse(&usage, argc, argv, NULL);
    if (status != OPTIONS_PROCEED)
        return status;
    struct error error;
    char room[MAX_ROOM_NAME_BYTES + 1] = "";
    if (typed_room && ready)
        return usage_error(usage.command, "give --room or --ready, not both");
    if (typed_room && !room_name_clean(typed_room, room, &error))
        return usage_error(usage.command, "%s", error.message);

    double deadline = clock_seconds(CLOCK_MONOTONIC) + timeout;
    if (ready)
        return wait_for_daemon(&address, deadline, &error) ? EXIT_DONE : command_failed(&error);
    struct feed *feed = feed_new(&address, 1U << TOPIC_ROOM, &error);
    bool ok = feed && wait_for_room(feed, room, deadline, &error);
    feed_free(feed);
    return ok ? EXIT_DONE : command_failed(&error);
}

const struct command wait_command = {COMMANDS_DAEMON, "Wait until a room is recognised", run};
