/* A tour that is a CSV file listing images. */
#include "core/base/grow.h"
#include "core/base/numbers.h"
#include "core/tour/builder.h"
#include "core/tour/names.h"
#include "core/tour/table.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum { PATH, ROOM, TIME, X, Y, HEADING, ODOM_X, ODOM_Y, ODOM_HEADING, MAP };

static const struct table_column columns[] = {
    [PATH] = {"path", true, .mistakes = " file filename image "},
    [ROOM] = {"room", .mistakes = " label class place zone location category room_name roomname "},
    [TIME] = {"time", .units = " s sec secs seconds "},
    [X] = {"x", .units = " m metres meters "},
    [Y] = {"y", .units = " m metres meters "},
    [HEADING] = {"heading", .units = " rad radians "},
    [ODOM_X] = {"odom_x", .units = " m metres meters "},
    [ODOM_Y] = {"odom_y", .units = " m metres meters "},
    [ODOM_HEADING] = {"odom_heading", .units = " rad radians "},
    [MAP] = {"map"},
};

/* Seconds since 1970 pass this in the year 5138; milliseconds passed it in 1973. */
#define MAX_SECONDS 1e11
#define MAX_METRES 1e9

struct csv_tour {
    struct builder *builder;
    const struct table *table;
    const char *path;
    int row_count;
    bool has_times;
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
        fail(error, "odometry needs all of odom_x, odom_y and odom_heading");
    else if (!isnan(x) != !isnan(y))
        fail(error, "a pose needs both x and y");
    else if (fabs(x) > MAX_METRES || fabs(y) > MAX_METRES)
        fail(error, "%s or %s is past the limit of %g metres", columns[first].name,
             columns[first + 1].name, MAX_METRES);
    else
        return true;
    return table_blame(table, row, error);
}

static bool read_time(const struct table *table, int row, double *seconds, struct error *error)
{
    if (!table_number(table, row, TIME, seconds, error))
        return false;
    if (isnan(*seconds))
        fail(error, "no time, though other rows have one");
    else if (fabs(*seconds) > MAX_SECONDS)
        fail(error, "time %s is too large to be in seconds", table_text(table, row, TIME));
    else
        return true;
    return table_blame(table, row, error);
}

static bool read_row(const struct csv_tour *tour, int row, struct error *error)
{
    const struct table *table = tour->table;
    struct frame frame = {.room = NO_ROOM};
    double seconds = NAN;
    if ((tour->has_times && !read_time(table, row, &seconds, error)) ||
        !read_pose(table, row, X, &frame.pose, &frame.has_pose, error) ||
        !read_pose(table, row, ODOM_X, &frame.odometry, &frame.has_odometry, error))
        return false;
    if (!builder_offer(tour->builder, seconds))
        return true;
    const char *path = table_text(table, row, PATH), *room = table_text(table, row, ROOM);
    struct origin origin = {.list = tour->path, .line = table_line(table, row)};
    if ((!*path && !fail(error, "the path is empty")) ||
        !(origin.path = find_image(tour, path, error)) ||
        !map_name_clean(table_text(table, row, MAP), frame.map, error) ||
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

/* A column that is empty, or the same throughout, gives no rate to thin by. */
static bool has_times(const struct csv_tour *tour)
{
    for (int row = 1; row < tour->row_count; row++)
        if (strcmp(table_text(tour->table, row, TIME), table_text(tour->table, 0, TIME)) != 0)
            return true;
    return tour->row_count == 1 && *table_text(tour->table, 0, TIME);
}

bool read_csv_tour(struct builder *builder, const char *path, struct error *error)
{
    const char *kept = builder_keep(builder, text_format(error, "%s", path), error);
    struct table *table = kept ? table_open(kept, columns, COUNT_OF(columns), error) : NULL;
    if (!table)
        return false;
    struct csv_tour tour = {builder, table, kept, .row_count = table_row_count(table)};
    bool ok = drop_torn_row(&tour, error);
    tour.has_times = has_times(&tour);
    if (*table_ignored_columns(table))
        builder_notice(builder, "%s: columns ignored: %s", path, table_ignored_columns(table));
    for (int row = 0; ok && row < tour.row_count; row++)
        ok = read_row(&tour, row, error);
    table_free(table);
    return ok;
}
