/* roomctl status: what the daemon is doing, and what it lacks. */
#include "cli/print.h"
#include "cli/prometheus.h"
#include "cli/request.h"

#include <string.h>

/* Heading, then text that may come from a user. */
static void begin_row(const char *heading, const char *text)
{
    printf("%-10s", heading);
    print_text(stdout, text);
}

static void show_room(const json_t *status)
{
    const json_t *latest = json_object_get(status, "latest");
    const char *room = field_text(latest, "room"), *state = field_text(latest, "state");
    double age = field_number(latest, "age");
    if (!*state) {
        begin_row("Room", "no frame yet");
    } else if (age > frame_lifetime(field_number(status, "target_fps")) ||
               strcmp(field_text(status, "camera"), "ok") != 0) {
        begin_row("Room", "");
        printf("not known: no frame for %.0f s", age);
    } else {
        begin_row("Room", *room ? room : state);
        if (*room)
            printf(" (%.0f%%)", 100 * field_number(latest, "confidence"));
    }
    putchar('\n');
}

static void show_camera(const json_t *status)
{
    begin_row("Camera", field_text(status, "camera"));
    fputs(": ", stdout);
    print_text(stdout, field_text(status, "source"));
    fputs(*field_text(status, "mode") ? ", " : "", stdout);
    print_text(stdout, field_text(status, "mode"));
    const json_t *latency = json_object_get(status, "latency_ms");
    printf("\nFrames    %.1f a second; %.0f labelled, %.0f dropped, %.0f damaged\n",
           field_number(status, "fps"), field_number(status, "frames"),
           field_number(status, "dropped"), field_number(status, "damaged"));
    if (field_number(status, "frames") > 0)
        printf("Latency   %.1f ms; %.1f ms at the 99th percentile\n",
               field_number(latency, "median"), field_number(latency, "p99"));
}

static void show_states(const json_t *status)
{
    const json_t *states = json_object_get(status, "states");
    if (field_number(status, "frames") > 0)
        printf("Rooms     %.0f frames known, %.0f unknown, %.0f blind\n",
               field_number(states, "known"), field_number(states, "unknown"),
               field_number(states, "blind"));
    if (field_number(states, "located") + field_number(states, "lost") > 0)
        printf("Poses     %.0f frames located, %.0f lost\n", field_number(states, "located"),
               field_number(states, "lost"));
}

static void show_input(const json_t *status)
{
    const json_t *readings = json_object_get(status, "readings");
    const char *map = field_text(readings, "map");
    if (!*map && field_number(readings, "odometry") + field_number(readings, "poses") == 0)
        return;
    printf("Input     %.0f of odometry; %.0f poses, %.0f too uncertain%s",
           field_number(readings, "odometry"), field_number(readings, "poses"),
           field_number(readings, "uncertain"), *map ? "; map " : "");
    print_text(stdout, map);
    putchar('\n');
}

static void show_model(const json_t *status)
{
    const char *id = field_text(status, "model");
    begin_row("Model", *id ? id : "none");
    if (*id) {
        printf(", %zu rooms, from ", json_array_size(json_object_get(status, "rooms")));
        print_text(stdout, field_text(status, "model_file"));
    }
    putchar('\n');
}

static void show_reasons(json_t *outcomes)
{
    const char *outcome;
    const json_t *count;
    int shown = 0;
    json_object_foreach (outcomes, outcome, count)
        if (json_number_value(count) > 0 && strcmp(outcome, "hint") != 0) {
            printf("%s%.0f ", shown++ ? ", " : "No hint   ", json_number_value(count));
            print_text(stdout, outcome);
        }
    fputs(shown ? "\n" : "", stdout);
}

static void show_hints(const json_t *status)
{
    const json_t *hints = json_object_get(status, "hints");
    if (!json_is_object(hints)) {
        puts("Hints     off");
        return;
    }
    json_t *outcomes = json_object_get(hints, "outcomes");
    printf("Hints     %.0f given; %.0f keyframes%s\n", field_number(outcomes, "hint"),
           field_number(status, "keyframes"),
           json_is_true(json_object_get(hints, "loading")) ? ", still loading" : "");
    show_reasons(outcomes);
}

static void show(const json_t *status)
{
    begin_row("Robot", field_text(status, "robot"));
    printf(", process %.0f, up for %.0f s\n", field_number(status, "pid"),
           field_number(status, "uptime"));
    show_room(status);
    show_camera(status);
    show_states(status);
    show_input(status);
    show_model(status);
    show_hints(status);
    const json_t *teaching = json_object_get(status, "teaching"), *problem;
    if (json_is_object(teaching)) {
        const char *room = field_text(teaching, "room");
        begin_row("Teaching", *room ? room : "an unnamed drive");
        printf(": %.0f frames, skipped %.0f blind and %.0f duplicates; %.0f s left\n",
               field_number(teaching, "frames"), field_number(teaching, "blind"),
               field_number(teaching, "duplicates"), field_number(teaching, "seconds_left"));
    }
    if (json_is_true(json_object_get(status, "taught_changed")))
        puts("To do     the taught rooms have changed since this model was trained; run 'roomctl "
             "train'");
    size_t index;
    json_array_foreach (json_object_get(status, "problems"), index, problem) {
        begin_row("To do", json_is_string(problem) ? json_string_value(problem) : "");
        putchar('\n');
    }
}

static int run(int argc, char **argv)
{
    struct request_options options = {0};
    bool prometheus = false;
    const struct option_spec specs[] = {
        {"prometheus", NULL, "print metrics in Prometheus's text format", .flag = &prometheus},
        REQUEST_OPTION_SPECS(&options),
        {0},
    };
    const struct usage usage = {
        .command = "roomctl status",
        .description = "Shows the daemon's room, camera, model and hints, and what to do about\n"
                       "anything that is missing. Fails only if no daemon answers.",
        .options = specs,
    };
    int status = options_parse(&usage, argc, argv, NULL);
    if (status != OPTIONS_PROCEED)
        return status;
    if (prometheus && options.json)
        return usage_error(usage.command, "give --prometheus or --json, not both");
    return request_and_show(&options, "status", NULL, prometheus ? prometheus_show : show);
}

const struct command status_command = {COMMANDS_DAEMON,
                                       "Show the daemon's health and what it lacks", run};
