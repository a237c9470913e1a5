/* roomctl wait: holds a script until the robot is in a room, or located. */
#include "cli/note.h"
#include "cli/print.h"
#include "cli/request.h"
#include "core/base/clock.h"
#include "core/tour/names.h"
#include "wire/feed.h"

#include <math.h>

static bool wait_for_daemon(const struct address *address, double deadline, struct error *error)
{
    json_t *reply = request_patiently(address, "status", deadline, error);
    json_decref(reply);
    return reply != NULL;
}

/* What to say if the time runs out after this message. */
static void note_situation(enum topic topic, const json_t *fields, struct error *situation)
{
    const char *problem = first_problem(fields);
    if (problem)
        fail(situation, "%s", problem);
    else if (topic == TOPIC_POSE && !is_located(fields))
        fail(situation, "the robot is lost");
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
    note("the running model has no room called '%s'.", wanted);
    return true;
}

/* `wanted` is empty for any room, which with `located` may also be none. */
static bool wait_for_robot(struct feed *feed, const char *wanted, bool located, double deadline,
                           struct error *error)
{
    struct error situation = {"no label came"};
    bool warned = false;
    while (clock_seconds(CLOCK_MONOTONIC) < deadline) {
        struct feed_message message;
        feed_next(feed, -1, deadline, &message);
        const char *room = field_text(feed_view(feed)->room, "room");
        const json_t *pose = feed_view(feed)->pose;
        if ((*wanted ? room_names_match(room, wanted) : *room || located) &&
            (!located || is_located(pose))) {
            if (located)
                print_pose(pose);
            else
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
    if (located && view->room && !view->pose)
        fail(&situation, "no pose came: that takes a model trained on a tour with poses");
    return fail(error, "timed out: %s", view->alive ? situation.message : view->problem.message);
}

static int run(int argc, char **argv)
{
    struct address address = {0};
    const char *typed_room = NULL;
    double timeout = INFINITY;
    bool ready = false, located = false;
    const struct option_spec options[] = {
        {"room", "NAME", "wait for this room, not for any", .text = &typed_room},
        {"located", NULL, "wait for a pose, and print that", .flag = &located},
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
    if ((typed_room || located) && ready)
        return usage_error(usage.command, "--ready goes with neither --room nor --located");
    if (typed_room && !room_name_clean(typed_room, room, &error))
        return usage_error(usage.command, "%s", error.message);

    double deadline = clock_seconds(CLOCK_MONOTONIC) + timeout;
    if (ready)
        return wait_for_daemon(&address, deadline, &error) ? EXIT_DONE : command_failed(&error);
    struct feed *feed =
        feed_new(&address, 1U << TOPIC_ROOM | (unsigned)located << TOPIC_POSE, &error);
    bool ok = feed && wait_for_robot(feed, room, located, deadline, &error);
    feed_free(feed);
    return ok ? EXIT_DONE : command_failed(&error);
}

const struct command wait_command = {COMMANDS_DAEMON, "Wait for a room or a pose", run};
