#include "core/tour/times.h"

#include "core/base/numbers.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SECONDS_PER_DAY 86400.0
/* Seconds since 1970 pass this in the year 5138; milliseconds passed it in 1973. */
#define MAX_SECONDS 1e11
/* Spreadsheets count days from 1900. These are the years 1970 and 2100. */
#define FIRST_SERIAL_DAY 25569
#define LAST_SERIAL_DAY 73051
#define FASTEST_FPS 250
/* Rows may share a time that was rounded to no more than this many seconds. */
#define COARSEST_TICK 2.0

const struct table_unit time_units[] = {
    {"s sec secs second seconds", 1},
    {"ms msec millis milliseconds", 1e-3},
    {"us µs μs usec microseconds", 1e-6},
    {"ns nsec nanosec nanoseconds", 1e-9},
    {"min minutes", 60},
    {"h hours", 3600},
    {"d day days", SECONDS_PER_DAY},
    {"utc gmt iso hh:mm:ss", 1},
    {0},
};

/* The text after the first of the formats that fits, or NULL. */
static const char *parse_fields(const char *text, const char *const *formats, struct tm *fields)
{
    for (const char *rest; *formats; formats++) {
        *fields = (struct tm){.tm_year = 70, .tm_mday = 1};
        if ((rest = strptime(text, *formats, fields)))
            return rest;
    }
    return NULL;
}

bool clock_time_parse(const char *text, double *seconds)
{
    static const char *const dated[] = {"%Y-%m-%dT%T", "%Y-%m-%d %T",   "%Y/%m/%d %T",
                                        "%Y:%m:%d %T", "%Y%m%dT%H%M%S", "%Y%m%d_%H%M%S",
                                        NULL};
    static const char *const undated[] = {"%T", NULL};
    struct tm fields, zone = {0};
    const char *rest =
        parse_fields(text, strspn(text, "0123456789") >= 4 ? dated : undated, &fields);
    /* Without a fraction, 12:30 might be hours and minutes. */
    if (!rest && (!(rest = parse_fields(text, (const char *[]){"%M:%S", NULL}, &fields)) || !*rest))
        return false;
    double fraction = 0, weight = 1;
    if (*rest == '.' || *rest == ',')
        while (isdigit((unsigned char)*++rest))
            fraction += (*rest - '0') * (weight /= 10);
    const char *half = rest + strspn(rest, " ");
    if (!strcasecmp(half, "AM") || !strcasecmp(half, "PM"))
        fields.tm_hour = fields.tm_hour % 12 + (strcasecmp(half, "PM") ? 0 : 12);
    else if (*rest && strcmp(rest, " UTC") != 0 && (!(rest = strptime(rest, "%z", &zone)) || *rest))
        return false;
    *seconds = timegm(&fields) - zone.tm_gmtoff + fraction;
    return true;
}

double time_unit_by_size(double time)
{
    double unit = 1;
    for (int prefix = 0; prefix < 3 && fabs(time) * unit > MAX_SECONDS; prefix++)
        unit /= 1000;
    return unit;
}

struct column {
    struct builder *builder;
    const struct table *table;
    int index, count;
    double *seconds;
    bool has_unit; /* in the header, or by the form of the cells */
};

static bool read_cell(struct column *column, int row, struct error *error)
{
    const struct table *table = column->table;
    const char *text = table_text(table, row, column->index);
    double *time = &column->seconds[row];
    /* A date that every row shares need not be understood: 05/01/2027 may be in May. */
    const size_t date = strcspn(text, " ");
    if (clock_time_parse(text, time) ||
        (text[date] && !strncmp(text, table_text(table, 0, column->index), date + 1) &&
         clock_time_parse(text + date + 1, time)))
        return column->has_unit = true;
    if (strpbrk(text, ":/"))
        fail(error,
             "cannot read the time \"%s\": write seconds, hh:mm:ss, or the year first as in "
             "2027-01-31T14:05:09.2",
             text);
    else if (!table_number(table, row, column->index, time, error))
        return false;
    else if (isnan(*time))
        fail(error, "no time, though other rows have one: fill it in, or delete the row");
    else
        return true;
    return table_blame(table, row, error);
}

static int run_length(const struct column *column, int first)
{
    int last = first;
    while (last + 1 < column->count && column->seconds[last + 1] == column->seconds[first])
        last++;
    return last - first + 1;
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* A run is the rows that share a time. `tick` is the median step forward from a run to the next,
 * or 0 if there is none, and `rows` the mean length of a run. */
struct pace {
    double tick, rows;
};

static bool measure_pace(const struct column *column, struct pace *pace, struct error *error)
{
    double *steps = allocate(column->count, sizeof *steps, error);
    if (!steps)
        return false;
    int step_count = 0, run_count = 1;
    for (int row = 1; row < column->count; row++) {
        const double step = column->seconds[row] - column->seconds[row - 1];
        run_count += step != 0;
        if (step > 0)
            steps[step_count++] = step;
    }
    qsort(steps, step_count, sizeof *steps, compare_numbers);
    *pace = (struct pace){steps[MAX(step_count - 1, 0) / 2], (double)column->count / run_count};
    free(steps);
    return true;
}

/* The seconds in a unit of a column that names none. */
static bool infer_unit(const struct column *column, struct pace pace, double *unit,
                       struct error *error)
{
    const double first = column->seconds[0];
    *unit = time_unit_by_size(first);
    const double interval = *unit * pace.tick / pace.rows;
    const char *path = table_path(column->table);
    if (interval > 0 && interval < 1.0 / FASTEST_FPS) {
        if (first < FIRST_SERIAL_DAY || first > LAST_SERIAL_DAY)
            return fail(error,
                        "%s: as seconds, the times give %.0f frames a second: name their unit in "
                        "the header, as in \"time (days)\" or \"time (s)\"",
                        path, 1 / interval);
        *unit = SECONDS_PER_DAY;
        builder_notice(column->builder, "%s: the times are taken to be a spreadsheet's days", path);
    } else if (pace.rows < 2 &&
               frame_is_cut(&(struct frame){0}, &(struct frame){.seconds = interval})) {
        builder_notice(column->builder,
                       "%s: the frames are %g s apart, so each stands alone; if that is wrong, "
                       "name the unit in the header, as in \"time (ms)\"",
                       path, interval);
    }
    return true;
}

/* Rows that share a rounded time are spread evenly over its tick. */
static void spread_runs(const struct column *column, double tick)
{
    for (int first = 0, length; first < column->count; first += length) {
        length = run_length(column, first);
        double *run = column->seconds + first;
        const double to_next = first + length < column->count ? run[length] - run[0] : 0;
        const double span = to_next > 0 && to_next < 1.5 * tick ? to_next : tick;
        for (int i = 1; i < length; i++)
            run[i] += span * i / length;
    }
}

static bool tells_time(const struct column *column)
{
    const char *first = column->count ? table_text(column->table, 0, column->index) : "";
    for (int row = 1; row < column->count; row++)
        if (strcmp(table_text(column->table, row, column->index), first) != 0)
            return true;
    if (*first && column->count > 1)
        builder_notice(column->builder, "%s: the time is %s in every row, and is ignored",
                       table_path(column->table), first);
    return *first && column->count == 1;
}

bool times_read(struct builder *builder, const struct table *table, int index, int count,
                double *seconds, struct error *error)
{
    struct column column = {builder, table, index, count, seconds, table_has_unit(table, index)};
    for (int row = 0; row < count; row++)
        seconds[row] = NAN;
    if (!tells_time(&column))
        return true;
    for (int row = 0; row < count; row++)
        if (!read_cell(&column, row, error))
            return false;
    struct pace pace;
    double unit = 1;
    if (!measure_pace(&column, &pace, error) ||
        (!column.has_unit && !infer_unit(&column, pace, &unit, error)))
        return false;
    for (int row = 0; row < count; row++)
        if (fabs(seconds[row] *= unit) > MAX_SECONDS) {
            fail(error, "time %s is too large: write every row in one unit",
                 table_text(table, row, index));
            return table_blame(table, row, error);
        }
    const double tick = pace.tick * unit;
    if (pace.rows >= 2 && tick > COARSEST_TICK)
        return fail(error,
                    "%s: the times are rounded to %g s, as in \"%s\", so %.0f rows share each: "
                    "save them with all their digits, or delete the column",
                    table_path(table), tick, table_text(table, 0, index), pace.rows);
    spread_runs(&column, fmin(tick, COARSEST_TICK));
    return true;
}
