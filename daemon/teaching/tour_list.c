#include "daemon/teaching/tour_list.h"

#include "core/base/file.h"
#include "core/tour/table.h"

#include <csv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The time comes last, so that a row cut off by a power failure shows as one. */
enum { PATH, ROOM, MAP, X, Y, HEADING, ODOM_X, ODOM_Y, ODOM_HEADING, TIME, COLUMN_COUNT };

static const struct table_column columns[COLUMN_COUNT] = {
    [PATH] = {.name = "path", .required = true},
    [ROOM] = {.name = "room"},
    [MAP] = {.name = "map"},
    [X] = {.name = "x"},
    [Y] = {.name = "y"},
    [HEADING] = {.name = "heading"},
    [ODOM_X] = {.name = "odom_x"},
    [ODOM_Y] = {.name = "odom_y"},
    [ODOM_HEADING] = {.name = "odom_heading"},
    [TIME] = {.name = "time", .required = true},
};

bool tour_list_open(struct tour_list *list, const char *folder, struct error *error)
{
    *list = (struct tour_list){0};
    if (!path_join(list->path, folder, STATE_TOUR_LIST, error) ||
        !(list->table = table_open(list->path, columns, COLUMN_COUNT, error)))
        return false;
    int rows = table_row_count(list->table);
    bool is_torn =
        rows && table_unended_line(list->table) && !*table_text(list->table, rows - 1, TIME);
    list->row_count = rows - is_torn;
    return true;
}

void tour_list_close(struct tour_list *list)
{
    table_free(list->table);
    list->table = NULL;
}

const char *tour_list_picture(const struct tour_list *list, int row)
{
    return table_text(list->table, row, PATH);
}

const char *tour_list_room(const struct tour_list *list, int row)
{
    return table_text(list->table, row, ROOM);
}

bool tour_list_has_pose(const struct tour_list *list, int row)
{
    return *table_text(list->table, row, X);
}

bool tour_list_seconds(const struct tour_list *list, int row, double *seconds, struct error *error)
{
    if (!table_number(list->table, row, TIME, seconds, error))
        return false;
    return !isnan(*seconds) || fail(error, "no time") || table_blame(list->table, row, error);
}

void tour_list_write_header(FILE *out)
{
    for (int column = 0; column < COLUMN_COUNT; column++)
        fprintf(out, "%s%c", columns[column].name, column == TIME ? '\n' : ',');
}

/* Empty texts and NANs give empty cells. */
static void write_row(FILE *out, const char *const texts[X], const double numbers[COLUMN_COUNT])
{
    for (int column = 0; column < COLUMN_COUNT; column++) {
        if (column < X && *texts[column])
            csv_fwrite(out, texts[column], strlen(texts[column]));
        else if (column >= X && !isnan(numbers[column]))
            fprintf(out, "%.4f", numbers[column]);
        fputc(column == TIME ? '\n' : ',', out);
    }
}

void tour_list_write_row(FILE *out, const char *picture, const char *room,
                         const struct frame *frame, double seconds)
{
    const struct pose none = {NAN, NAN, NAN};
    const struct pose pose = frame->has_pose ? frame->pose : none;
    const struct pose odometry = frame->has_odometry ? frame->odometry : none;
    write_row(
        out, (const char *[]){picture, room, frame->map},
        (double[]){
            [X] = pose.x, pose.y, pose.heading, odometry.x, odometry.y, odometry.heading, seconds});
}

static bool copy_row(const struct tour_list *list, int row, const char *room, FILE *out,
                     struct error *error)
{
    double numbers[COLUMN_COUNT];
    for (int column = X; column < COLUMN_COUNT; column++)
        if (!table_number(list->table, row, column, &numbers[column], error))
            return false;
    const char *map = table_text(list->table, row, MAP);
    write_row(out, (const char *[]){tour_list_picture(list, row), room, map}, numbers);
    return true;
}

char *tour_list_relabel(const struct tour_list *list, const char *const *rooms, struct error *error)
{
    const char *foreign = table_ignored_columns(list->table);
    if (*foreign) {
        fail(error, "%s: has columns that roomd would lose (%s); edit it by hand", list->path,
             foreign);
        return NULL;
    }
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out) {
        fail_at(list->path, error);
        return NULL;
    }
    tour_list_write_header(out);
    bool ok = true;
    for (int row = 0; ok && row < list->row_count; row++)
        ok = !rooms[row] || copy_row(list, row, rooms[row], out, error);
    ok = (!fclose(out) || fail_at(list->path, error)) && ok;
    if (ok)
        return text;
    free(text);
    return NULL;
}
