#include "core/tour/slam_layout.h"

#include "core/base/grow.h"
#include "core/base/numbers.h"
#include "core/tour/csv_scan.h"
#include "core/tour/listing.h"
#include "core/tour/times.h"
#include "core/tour/trajectory.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Paths are relative to the folder. A KITTI list has times alone, for the images in order; a line
 * of the others has a time, then a path relative to `images`. */
struct slam_layout {
    enum trajectory_format format;
    const char *list, *images, *poses[2];
};

#define EUROC_LAYOUT(camera, sensors)                                                              \
    {                                                                                              \
        TRAJECTORY_EUROC, camera "data.csv", camera "data",                                        \
        {                                                                                          \
            sensors "state_groundtruth_estimate0/data.csv", sensors "mocap0/data.csv"              \
        }                                                                                          \
    }

static const struct slam_layout layouts[] = {
    {TRAJECTORY_TUM, "rgb.txt", ".", {"groundtruth.txt"}},
    EUROC_LAYOUT("mav0/cam0/", "mav0/"),
    EUROC_LAYOUT("cam0/", ""),
    EUROC_LAYOUT("", "../"),
    {TRAJECTORY_KITTI, "times.txt", "image_0", {"poses.txt"}},
    {TRAJECTORY_KITTI, "times.txt", "image_2", {"poses.txt"}},
    {TRAJECTORY_KITTI, "image_00/timestamps.txt", "image_00/data", {0}},
    {TRAJECTORY_KITTI, "timestamps.txt", "data", {0}},
};

bool is_sensor_name(const char *name)
{
    static const char *const names[] = {"depth", "cam1", "image_1", "image_3", "image_01"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(name, names[i]))
            return true;
    return false;
}

static bool find(char path[PATH_MAX], const char *folder, const char *name)
{
    if (!strcmp(name, "."))
        return memccpy(path, folder, '\0', PATH_MAX);
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    return snprintf(path, PATH_MAX, "%s%s%s", folder, slash, name) < PATH_MAX &&
           !access(path, F_OK);
}

const struct slam_layout *slam_layout_of(const char *folder)
{
    char path[PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (find(path, folder, layouts[i].list) && find(path, folder, layouts[i].images))
            return &layouts[i];
    return NULL;
}

static bool find_poses(char path[PATH_MAX], const char *folder, const struct slam_layout *layout)
{
    for (size_t i = 0; i < COUNT_OF(layout->poses) && layout->poses[i]; i++)
        if (find(path, folder, layout->poses[i]))
            return true;
    /* KITTI keeps those of sequences/NN in poses/NN.txt. */
    char real[PATH_MAX], name[NAME_MAX + 32];
    return layout->format == TRAJECTORY_KITTI && realpath(folder, real) &&
           snprintf(name, sizeof name, "../../poses/%.255s.txt", basename(real)) &&
           find(path, folder, name);
}

struct reader {
    struct builder *builder;
    enum trajectory_format format;
    const char *list;
    char images[PATH_MAX];
    struct trajectory trajectory;
    struct listing listing;  /* of `images`, for KITTI */
    int listed, frame_count; /* the entries and the lines used so far */
};

static const char *next_listed_image(struct reader *reader)
{
    while (reader->listed < reader->listing.count)
        if (reader->listing.entries[reader->listed++].kind == ENTRY_IMAGE)
            return reader->listing.entries[reader->listed - 1].name;
    return NULL;
}

static bool add_frame(struct reader *reader, double seconds, const char *name, int line,
                      struct error *error)
{
    struct frame frame = {.room = NO_ROOM};
    frame.has_pose = trajectory_at(
        &reader->trajectory, reader->format == TRAJECTORY_KITTI ? reader->frame_count : seconds,
        &frame.pose);
    reader->frame_count++;
    if (!builder_offer(reader->builder, seconds))
        return true;
    struct origin origin = {.list = reader->list, .line = line};
    origin.path =
        builder_keep(reader->builder, text_format(error, "%s/%s", reader->images, name), error);
    return origin.path && (!access(origin.path, F_OK) || fail_at(origin.path, error)) &&
           builder_add(reader->builder, frame, origin, error);
}

static bool read_euroc_table(struct reader *reader, struct error *error)
{
    enum { NAME, TIME };
    static const struct table_column columns[] = {
        [NAME] = {.name = "filename", .required = true},
        [TIME] = {"timestamp", true, .units = time_units}};
    struct table *table = table_open(reader->list, columns, COUNT_OF(columns), error);
    const int count = table ? table_row_count(table) : 0;
    double *seconds = table ? allocate(count + 1, sizeof *seconds, error) : NULL;
    bool ok = seconds && times_read(reader->builder, table, TIME, count, seconds, error);
    for (int row = 0; ok && row < count; row++)
        ok = add_frame(reader, seconds[row], table_text(table, row, NAME), table_line(table, row),
                       error) ||
             table_blame(table, row, error);
    free(seconds);
    table_free(table);
    return ok;
}

static bool read_line(struct reader *reader, char *line, int number, struct error *error)
{
    const bool is_kitti = reader->format == TRAJECTORY_KITTI;
    const char *time = is_kitti ? line : strsep(&line, " \t,");
    const char *name = is_kitti ? next_listed_image(reader)
                       : line   ? line + strspn(line, " \t,")
                                : NULL;
    double seconds;
    if (number_parse(time, &seconds))
        seconds *= time_unit_by_size(seconds);
    else if (!clock_time_parse(time, &seconds))
        return fail(error, "\"%s\" is not a time; a comment must start with #", time);
    if (!name)
        return fail(error,
                    is_kitti ? "more times than images" : "expected a time and an image's name");
    return add_frame(reader, seconds, name, number, error);
}

static bool read_list(struct reader *reader, struct error *error)
{
    char *text = csv_read_text(reader->list, error), *rest = text;
    bool ok = text;
    int number = 0;
    for (char *line; ok && (line = list_next_line(&rest, &number));)
        ok = read_line(reader, line, number, error) ||
             fail(error, "%s:%d: %s", reader->list, number, error->message);
    free(text);
    return ok &&
           (!next_listed_image(reader) ||
            fail(error, "%s: has fewer times than %s has images", reader->list, reader->images));
}

bool read_slam_layout(struct builder *builder, const char *folder, const struct slam_layout *layout,
                      struct error *error)
{
    struct reader reader = {.builder = builder, .format = layout->format};
    char path[PATH_MAX];
    find(reader.images, folder, layout->images);
    find(path, folder, layout->list);
    reader.list = builder_keep(builder, text_format(error, "%s", path), error);
    const bool ok =
        reader.list &&
        (!find_poses(path, folder, layout) ||
         trajectory_read(&reader.trajectory, path, layout->format, error)) &&
        (layout->format != TRAJECTORY_KITTI ||
         listing_read(&reader.listing, reader.images, error)) &&
        (layout->format == TRAJECTORY_EUROC ? read_euroc_table : read_list)(&reader, error);
    listing_free(&reader.listing);
    free(reader.trajectory.waypoints);
    return ok;
}
