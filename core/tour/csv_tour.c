/* A tour that is a CSV file listing images. */
#include "core/base/grow.h"
#include "core/base/numbers.h"
#include "core/tour/builder.h"
#include "core/tour/names.h"
#include "core/tour/times.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH, ROOM, TIME, X, Y, HEADING, ODOM_X, ODOM_Y, ODOM_HEADING, MAP };

static const struct table_unit lengths[] = {
    {"m metre metres meter meters", 1}, {"cm", 0.01}, {"mm", 0.001}, {"ft feet", 0.3048}, {0}};
static const struct table_unit angles[] = {
    {"rad radian radians", 1}, {"deg degree degrees ° \xb0", M_PI / 180}, {0}};

static const struct table_column columns[] = {
    [PATH] =
        {"path", true,
         .aliases =
             "file filename file_name filepath file_path image image_name image_path image_file "
             "img img_path photo picture"},
    [ROOM] = {"room", .aliases = "label class place zone location category room_name roomname"},
    [TIME] = {"time", .aliases = "timestamp time_stamp stamp datetime date_time", time_units},
    [X] = {"x", .units = lengths},
    [Y] = {"y", .units = lengths},
    [HEADING] = {"heading", .aliases = "yaw theta", angles},
    [ODOM_X] = {"odom_x", .units = lengths},
    [ODOM_Y] = {"odom_y", .units = lengths},
    [ODOM_HEADING] = {"odom_heading", .aliases = "odom_yaw odom_theta", angles},
    [MAP] = {.name = "map"},
};

#define MAX_METRES 1e9
#define LARGEST_TURN 1.0 /* radians from one row to the next */

struct csv_tour {
    struct builder *builder;
    const struct table *table;
    const char *path;
    int row_count;
    double *seconds; /* of each row */
    bool is_taught;
    int missing_count; /* of a taught tour's pictures */
    struct error first_missing;
};

static bool is_file(const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status))
        return fail_at(path, error);
    return S_ISREG(status.st_mode) || fail(error, "%s: not an image file", path);
}

static char *find_image(const struct csv_tour *tour, const char *cell, struct error *error)
{
    const char *slash = strrchr(tour->path, '/');
    int folder_length = slash && *cell != '/' && *cell != '\\' ? slash + 1 - tour->path : 0;
    char *path = builder_keep(tour->builder,
                              text_format(error, "%.*s%s", folder_length, tour->path, cell), error);
    if (!path || is_file(path, error))
        return path;
    for (char *backslash = path + folder_length; (backslash = strchr(backslash, '\\'));)
        *backslash = '/';
    return is_file(path, error) ? path : NULL;
}

/* From the columns for x, y and heading, of which `first` is x. */
static bool read_pose(const struct table *table, int row, int first, struct pose *pose,
                      bool *is_given, struct error *error)
{
    double x, y;
    if (!table_number(table, row, first, &x, error) ||
        !table_number(table, row, first + 1, &y, error) ||
        !table_number(table, row, first + 2, &pose->heading, error))
        return false;
    *is_given = !isnan(x);
    pose->x = *is_given ? x : 0;
    pose->y = *is_given ? y : 0;
    if (first == ODOM_X && (!isnan(x) != !isnan(y) || !isnan(x) != !isnan(pose->heading)))
        fail(error, "odometry needs all of odom_x, odom_y and odom_heading, or none");
    else if (!isnan(x) != !isnan(y))
        fail(error, "a pose needs both x and y: fill in both, or neither");
    else if (fabs(x) > MAX_METRES || fabs(y) > MAX_METRES)
        fail(error, "%s or %s is past the limit of %g metres", columns[first].name,
             columns[first + 1].name, MAX_METRES);
    else
        return true;
    return table_blame(table, row, error);
}

/* Radians that wrap stay within a turn of 0, and those that do not wrap step by little. */
static bool check_radians(const struct csv_tour *tour, int column, struct error *error)
{
    double before = NAN, angle;
    for (int row = 0; row < tour->row_count && !table_has_unit(tour->table, column); row++) {
        if (!table_number(tour->table, row, column, &angle, error))
            return false;
        const bool may_wrap = fmin(fabs(angle), fabs(before)) <= 2 * M_PI + LARGEST_TURN;
        if (fabs(angle - before) > LARGEST_TURN + (may_wrap ? 2 * M_PI : 0)) {
            const char *name = columns[column].name;
            fail(error,
                 "%s steps from %g to %g, which looks like degrees: name the column \"%s (deg)\" "
                 "or \"%s (rad)\"",
                 name, before, angle, name, name);
            return table_blame(tour->table, row, error);
        }
        before = angle;
    }
    return true;
}

static bool read_row(struct csv_tour *tour, int row, struct error *error)
{
    const struct table *table = tour->table;
    struct frame frame = {.room = NO_ROOM};
    if (!read_pose(table, row, X, &frame.pose, &frame.has_pose, error) ||
        !read_pose(table, row, ODOM_X, &frame.odometry, &frame.has_odometry, error))
        return false;
    const bool is_kept = builder_offer(tour->builder, tour->seconds[row]);
    builder_set_odometry_epoch(tour->builder, &frame);
    if (!is_kept)
        return true;
    const char *path = table_text(table, row, PATH), *room = table_text(table, row, ROOM);
    struct origin origin = {.list = tour->path, .line = table_line(table, row)};
    errno = 0;
    origin.path = *path ? find_image(tour, path, error) : NULL;
    /* People delete taught pictures that show too much. Elsewhere a missing file is a mistake. */
    if (!origin.path && tour->is_taught && errno == ENOENT) {
        if (!tour->missing_count++)
            fail(&tour->first_missing, "%s", path);
        return true;
    }
    if ((!*path && !fail(error, "the path is empty: fill it in, or delete the row")) ||
        !origin.path || !map_name_clean(table_text(table, row, MAP), frame.map, error) ||
        (*room && !builder_room(tour->builder, room, tour->path, &frame.room, error)))
        return table_blame(table, row, error);
    return builder_add(tour->builder, frame, origin, error);
}

/* A recording's last row may have been half written when the power failed. Only a row that would
 * otherwise be an error is dropped: files typed by hand lack the last newline too. */
static bool drop_torn_row(struct csv_tour *tour, struct error *error)
{
    const struct table *table = tour->table;
    int last = tour->row_count - 1, line = table_unended_line(table);
    bool lacks_time = last > 0 && table_line(table, last) == line &&
                      !*table_text(table, last, TIME) && *table_text(table, last - 1, TIME);
    if (table_ends_in_quotes(table) && !table_has_column(table, TIME))
        return fail(error, "%s:%d: a quote is never closed", tour->path, line);
    tour->row_count -= lacks_time;
    if (lacks_time || table_ends_in_quotes(table))
        builder_notice(tour->builder, "%s:%d: the last row is cut off, and left out", tour->path,
                       line);
    return true;
}

static bool is_taught(const char *list)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*stour.json", (int)(basename(list) - list), list);
    return !access(path, F_OK);
}

static bool read_rows(struct csv_tour *tour, struct error *error)
{
    struct builder *builder = tour->builder;
    const char *ignored = table_ignored_columns(tour->table),
               *renamed = table_renamed_columns(tour->table);
    if (*renamed)
        builder_notice(builder, "%s: columns read: %s", tour->path, renamed);
    if (*ignored)
        builder_notice(builder, "%s: columns ignored: %s", tour->path, ignored);
    bool ok = drop_torn_row(tour, error) &&
              times_read(builder, tour->table, TIME, tour->row_count, tour->seconds, error) &&
              check_radians(tour, HEADING, error) && check_radians(tour, ODOM_HEADING, error);
    for (int row = 0; ok && row < tour->row_count; row++)
        ok = read_row(tour, row, error);
    if (tour->missing_count)
        builder_notice(builder, "%s: missing pictures are left out: %d, from %s on", tour->path,
                       tour->missing_count, tour->first_missing.message);
    return ok;
}

bool read_csv_tour(struct builder *builder, const char *path, struct error *error)
{
    const char *kept = builder_keep(builder, text_format(error, "%s", path), error);
    struct table *table = kept ? table_open(kept, columns, COUNT_OF(columns), error) : NULL;
    if (!table)
        return false;
    struct csv_tour tour = {builder, table, kept, table_row_count(table),
                            .is_taught = is_taught(path)};
    tour.seconds = allocate(tour.row_count + 1, sizeof *tour.seconds, error);
    const bool ok = tour.seconds && read_rows(&tour, error);
    free(tour.seconds);
    table_free(table);
    return ok;
}
