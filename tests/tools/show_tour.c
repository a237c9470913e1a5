/* Shows what core/tour makes of some tours, for the tests of every kind of input. */
#include "core/base/file.h"
#include "core/base/options.h"
#include "core/base/parallel.h"
#include "core/tour/tour.h"

#include <jansson.h>
#include <stdlib.h>

struct reading {
    const struct tour *tour;
    struct framing framing;
    uint8_t *pixels;
};

static bool read_frame(void *context, size_t frame, int thread, struct error *error)
{
    (void)thread;
    const struct reading *reading = context;
    int width = reading->framing.width, height = reading->framing.height;
    struct image target = {width, height, width, reading->pixels + frame * width * height};
    return tour_read(reading->tour, (int)frame, reading->framing.aspect, &target, error);
}

static bool write_pixels(const struct tour *tour, struct framing framing, const char *path,
                         struct error *error)
{
    size_t size = (size_t)tour->frame_count * framing.width * framing.height;
    struct reading reading = {tour, framing, allocate(size, 1, error)};
    bool ok = reading.pixels &&
              parallel_for(tour->frame_count, read_frame, &reading, NULL, NULL, error) &&
              file_replace(path, reading.pixels, size, 0666, error);
    free(reading.pixels);
    return ok;
}

static json_t *describe_pose(bool is_given, struct pose pose)
{
    return is_given ? json_pack("[f, f, o?]", pose.x, pose.y, json_real(pose.heading)) : NULL;
}

static json_t *describe_frame(const struct tour *tour, int index)
{
    const struct frame *frame = &tour->frames[index];
    char name[4096];
    return json_pack("{s:s, s:s?, s:i, s:I, s:f, s:b, s:o?, s:o?, s:i, s:s}", "name",
                     tour_frame_name(tour, index, name, sizeof name), "room",
                     frame->room == NO_ROOM ? NULL : tour->rooms[frame->room], "recording",
                     frame->recording, "number", (json_int_t)frame->number, "seconds",
                     frame->seconds, "cut", frame->follows_cut, "pose",
                     describe_pose(frame->has_pose, frame->pose), "odometry",
                     describe_pose(frame->has_odometry, frame->odometry), "epoch",
                     (int)frame->odometry_epoch, "map", frame->map);
}

static void describe(const struct tour *tour, double aspect)
{
    json_t *rooms = json_array(), *notices = json_array(), *frames = json_array();
    for (int i = 0; i < tour->room_count; i++)
        json_array_append_new(rooms, json_string(tour->rooms[i]));
    for (int i = 0; i < tour->notice_count; i++)
        json_array_append_new(notices, json_string(tour->notices[i]));
    for (int i = 0; i < tour->frame_count; i++)
        json_array_append_new(frames, describe_frame(tour, i));
    json_t *all = json_pack("{s:f, s:o, s:o, s:o}", "aspect", aspect, "rooms", rooms, "notices",
                            notices, "frames", frames);
    json_dumpf(all, stdout, JSON_INDENT(1));
    json_decref(all);
}

int main(int argc, char **argv)
{
    double fps = 5, crop = 0, aspect;
    long width = 320, height = 240;
    const char *pixels = NULL;
    const struct option_spec options[] = {
        {"fps", "N", "thin to this rate", .number = &fps, .minimum = 0.01, .maximum = 1000},
        {"pixels", "FILE", "write every frame there, a byte a pixel", .text = &pixels},
        {"width", "N", "of those frames", .integer = &width, .minimum = 1, .maximum = 4096},
        {"height", "N", "of those frames", .integer = &height, .minimum = 1, .maximum = 4096},
        {"crop", "ASPECT", "crop them to this shape", .number = &crop, .maximum = 100},
        {0},
    };
    const struct usage usage = {
        "show_tour", "TOUR...", "Prints tours as JSON.", 1, ANY_NUMBER_OF_OPERANDS, options};
    struct operands names;
    int status = options_parse(&usage, argc, argv, &names);
    if (status != OPTIONS_PROCEED)
        return status;

    struct error error;
    struct tour *tour = tour_open(names.items, names.count, fps, &error);
    bool ok =
        tour && tour_aspect(tour, &aspect, &error) &&
        (!pixels || write_pixels(tour, (struct framing){width, height, crop}, pixels, &error));
    if (ok)
        describe(tour, aspect);
    else
        fprintf(stderr, "%s\n", error.message);
    tour_free(tour);
    return ok ? EXIT_DONE : EXIT_FAILED;
}
