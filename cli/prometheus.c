#include "cli/prometheus.h"

#include "wire/fields.h"

#include <stdio.h>
#include <string.h>

/* By convention, counters and only they end in _total. */
static void describe(const char *name, const char *help)
{
    printf("# HELP roomd_%s %s\n# TYPE roomd_%s %s\n", name, help, name,
           strstr(name, "_total") ? "counter" : "gauge");
}

static void print_label(const char *lead, const char *label, const char *value)
{
    printf("%s%s=\"", lead, label);
    for (; *value; value++)
        if (strchr("\\\"\n", *value))
            printf("\\%c", *value == '\n' ? 'n' : *value);
        else
            putchar(*value);
    putchar('"');
}

/* Each has the robot's name, so that the files of two daemons can share one collector. */
static void sample(const json_t *status, const char *name, const char *label, const char *text,
                   double value)
{
    printf("roomd_%s", name);
    print_label("{", "robot", field_text(status, "robot"));
    if (label)
        print_label(",", label, text);
    printf("} %.15g\n", value);
}

static void single(const json_t *status, const char *name, const char *help, double value)
{
    describe(name, help);
    sample(status, name, NULL, NULL, value);
}

/* One sample for each of the `keys` of `counts`, up to a NULL. */
static void family(const json_t *status, const char *name, const char *help, const char *label,
                   const json_t *counts, const char *const *keys)
{
    describe(name, help);
    for (; *keys; keys++)
        sample(status, name, label, *keys, field_number(counts, *keys));
}

static void show_frames(const json_t *status)
{
    const json_t *states = json_object_get(status, "states");
    const json_t *latency = json_object_get(status, "latency_ms");
    family(status, "room_frames_total", "Labelled frames, by their room state.", "state", states,
           (const char *const[]){"known", "unknown", "blind", NULL});
    family(status, "pose_frames_total", "Frames with a pose message, by its state.", "state",
           states, (const char *const[]){"located", "lost", NULL});
    family(status, "unlabelled_frames_total", "Frames that got no label.", "cause", status,
           (const char *const[]){"dropped", "damaged", NULL});
    single(status, "frames_per_second", "Frames labelled a second, lately.",
           field_number(status, "fps"));
    single(status, "latency_median_seconds", "From capture to label, over the last 256 frames.",
           field_number(latency, "median") / 1000);
    single(status, "latency_p99_seconds", "The same at the 99th percentile.",
           field_number(latency, "p99") / 1000);
}

void prometheus_show(const json_t *status)
{
    describe("info", "The release, the model's checksum and the camera's state.");
    print_label("roomd_info{", "robot", field_text(status, "robot"));
    print_label(",", "version", field_text(status, "version"));
    print_label(",", "model", field_text(status, "model"));
    print_label(",", "camera", field_text(status, "camera"));
    puts("} 1");
    single(status, "uptime_seconds", "Since roomd started.", field_number(status, "uptime"));
    single(status, "camera_ok", "1 while frames arrive.",
           !strcmp(field_text(status, "camera"), "ok"));
    single(status, "problems", "Things to do that 'roomctl status' lists.",
           (double)json_array_size(json_object_get(status, "problems")));
    single(status, "taught_changed", "1 if the taught rooms have changed since training.",
           json_is_true(json_object_get(status, "taught_changed")));
    show_frames(status);
    family(status, "readings_total", "Messages on the input socket.", "kind",
           json_object_get(status, "readings"),
           (const char *const[]){"odometry", "poses", "refused", NULL});
    single(status, "keyframes", "In the place memory.", field_number(status, "keyframes"));
    single(status, "hints_total", "Hints published.",
           field_number(json_object_get(json_object_get(status, "hints"), "outcomes"), "hint"));
}
