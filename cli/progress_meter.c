#include "cli/progress_meter.h"

#include "cli/print.h"
#include "core/base/clock.h"
#include "core/base/numbers.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { STAGE_COLUMNS = 32, FIGURE_COLUMNS = 20, WIDEST_BAR = 28 };
static const double SECONDS_BETWEEN_UPDATES = 0.1;

static int terminal_columns(void)
{
    struct winsize size;
    return !ioctl(STDERR_FILENO, TIOCGWINSZ, &size) && size.ws_col ? size.ws_col : 80;
}

/* Cut to the terminal's width, since a carriage return cannot undo a line that has wrapped. */
static void draw_bar(const struct progress_meter *meter, double share, double now)
{
    int columns = terminal_columns() - 1;
    int width = CLAMP(columns - STAGE_COLUMNS - FIGURE_COLUMNS, 0, WIDEST_BAR);
    char bar[WIDEST_BAR + 1] = "", line[256];
    for (int i = 0; i < width; i++)
        bar[i] = i < (int)(share * width) ? '#' : '.';
    snprintf(line, sizeof line, "%-*s [%s] %3d%% %6.1f s", STAGE_COLUMNS, meter->stage, bar,
             (int)(100 * share), now - meter->stage_began);
    fprintf(stderr, "\r%.*s\033[K", columns, line);
    fflush(stderr);
}

static void begin_stage(struct progress_meter *meter, const char *stage, double now)
{
    if (meter->style == METER_BAR && *meter->stage && !meter->stage_done)
        draw_bar(meter, 1, now);
    progress_meter_stop(meter);
    snprintf(meter->stage, sizeof meter->stage, "%s", stage);
    meter->stage_began = now;
    if (meter->style == METER_LINES)
        fprintf(stderr, "%s\n", stage);
}

static void report(void *context, const char *stage, size_t done, size_t total)
{
    struct progress_meter *meter = context;
    double now = clock_seconds(CLOCK_MONOTONIC);
    if (strncmp(stage, meter->stage, sizeof meter->stage - 1) != 0)
        begin_stage(meter, stage, now);
    else if (done < total && now - meter->last_shown < SECONDS_BETWEEN_UPDATES)
        return;
    meter->last_shown = now;
    meter->stage_done = total && done >= total;
    if (meter->style == METER_BAR)
        draw_bar(meter, total ? (double)MIN(done, total) / total : 0, now);
    else if (meter->style == METER_JSON)
        print_json(stderr, json_pack("{s:s, s:I, s:I}", "stage", stage, "done", (json_int_t)done,
                                     "total", (json_int_t)total));
}

struct progress progress_meter_start(struct progress_meter *meter, bool json)
{
    *meter = (struct progress_meter){.style = METER_JSON};
    if (!json)
        meter->style = isatty(STDERR_FILENO) ? METER_BAR : METER_LINES;
    return (struct progress){report, meter};
}

void progress_meter_stop(struct progress_meter *meter)
{
    if (meter->style == METER_BAR && *meter->stage)
        fputc('\n', stderr);
    *meter->stage = '\0';
}
