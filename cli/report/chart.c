#include "cli/report/chart.h"

#include "cli/report/page.h"
#include "core/base/numbers.h"

#include <math.h>

enum { WIDTH = 490, HEIGHT = 300, LEFT = 62, RIGHT = 470, TOP = 10, BOTTOM = 254 };
enum { MAX_Y_STEPS = 7, SHARE_STEPS = 5, MIN_TICK_GAP = 30, SERIES_COLOURS = 8 };

struct plot {
    FILE *out;
    const struct chart *chart;
    double low, high, step; /* of the vertical axis */
};

static bool is_drawn(const struct chart_point *point)
{
    return isfinite(point->x) && isfinite(point->y);
}

static void fit_vertical_axis(struct plot *plot)
{
    static const double steps[] = {0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2};
    double low = 1, high = 0, slack = 1e-6;
    for (int i = 0; i < plot->chart->series_count; i++) {
        const struct chart_series *series = &plot->chart->series[i];
        for (const struct chart_point *at = series->points; at < series->points + series->count;
             at++) {
            low = is_drawn(at) ? fmin(low, fmax(at->y - at->spread, 0)) : low;
            high = is_drawn(at) ? fmax(high, fmin(at->y + at->spread, 1)) : high;
        }
    }
    low = fmin(low, fmax(high - 0.01, 0));
    high = fmax(high, low + 0.01);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        plot->step = steps[i];
        plot->low = floor(low / steps[i] + slack) * steps[i];
        plot->high = ceil(high / steps[i] - slack) * steps[i];
        if (plot->high - plot->low <= MAX_Y_STEPS * steps[i] + slack)
            break;
    }
}

static double pixel_x(const struct plot *plot, double x)
{
    const struct chart_series *first = plot->chart->series;
    double along = x;
    if (plot->chart->scale != SCALE_SHARE && first->count < 2) {
        along = 0.5;
    } else if (plot->chart->scale == SCALE_LOG_SHARE) {
        double low = first->points[0].x, high = first->points[first->count - 1].x;
        along = log(x / low) / log(high / low);
    } else if (plot->chart->scale == SCALE_STEPS) {
        int step = 0;
        while (step < first->count - 1 && first->points[step].x < x)
            step++;
        along = (double)step / (first->count - 1);
    }
    return LEFT + along * (RIGHT - LEFT);
}

static double pixel_y(const struct plot *plot, double y)
{
    return BOTTOM - (CLAMP(y, 0, 1) - plot->low) / (plot->high - plot->low) * (BOTTOM - TOP);
}

static void write_axes(const struct plot *plot)
{
    const struct chart *chart = plot->chart;
    for (int i = 0; i <= lround((plot->high - plot->low) / plot->step); i++) {
        double value = plot->low + i * plot->step, y = pixel_y(plot, value);
        fprintf(plot->out,
                "<path class='grid' d='M%d %.1fH%d'/><text class='end' x='%d' y='%.1f'>%g%%</text>",
                LEFT, y, RIGHT, LEFT - 8, y + 4, 100 * value);
    }
    int ticks = chart->scale == SCALE_SHARE ? SHARE_STEPS + 1 : chart->series->count;
    bool percent = chart->scale != SCALE_STEPS;
    double previous = -INFINITY;
    for (int i = 0; i < ticks; i++) {
        double value =
            chart->scale == SCALE_SHARE ? (double)i / SHARE_STEPS : chart->series->points[i].x;
        double x = pixel_x(plot, value);
        if (x - previous < MIN_TICK_GAP)
            continue;
        previous = x;
        fprintf(plot->out,
                "<path class='grid' d='M%.1f %dv5'/>"
                "<text class='middle' x='%.1f' y='%d'>%g%s</text>",
                x, BOTTOM, x, BOTTOM + 19, percent ? 100 * value : value, percent ? "%" : "");
    }
    fprintf(plot->out,
            "<text class='middle' x='%d' y='%d'>%s</text>"
            "<text class='middle' transform='translate(11 %d) rotate(-90)'>%s</text>\n",
            (LEFT + RIGHT) / 2, HEIGHT - 6, chart->x_label, (TOP + BOTTOM) / 2, chart->y_label);
}

/* The line `side` spreads above the points, leaving out steps too small to see. The lower edge
 * runs backwards, to close the band. */
static void write_points(const struct plot *plot, const struct chart_series *series, int side)
{
    double last_x = INFINITY, last_y = INFINITY;
    for (int i = 0; i < series->count; i++) {
        const struct chart_point *point = &series->points[side < 0 ? series->count - 1 - i : i];
        double x = pixel_x(plot, point->x), y = pixel_y(plot, point->y + side * point->spread);
        if (!is_drawn(point) || hypot(x - last_x, y - last_y) < 0.5)
            continue;
        fprintf(plot->out, "%.1f,%.1f ", x, y);
        last_x = x;
        last_y = y;
    }
}

static void write_series(const struct plot *plot, int index)
{
    const struct chart_series *series = &plot->chart->series[index];
    fprintf(plot->out, "<g class='s%d'><polygon class='area' opacity='.13' points='",
            index % SERIES_COLOURS);
    write_points(plot, series, 1);
    write_points(plot, series, -1);
    fputs("'/><polyline class='stroke' points='", plot->out);
    write_points(plot, series, 0);
    fputs("'/>", plot->out);
    for (int i = 0; series->marked && i < series->count; i++) {
        const struct chart_point *point = &series->points[i];
        if (is_drawn(point))
            fprintf(plot->out, "<circle cx='%.1f' cy='%.1f' r='3.5'><title>%.1f%%</title></circle>",
                    pixel_x(plot, point->x), pixel_y(plot, point->y), 100 * point->y);
    }
    fputs("</g>\n", plot->out);
}

void chart_write(FILE *out, const struct chart *chart)
{
    struct plot plot = {.out = out, .chart = chart};
    fit_vertical_axis(&plot);
    fputs("<figure>", out);
    if (chart->title) {
        fputs("<h3>", out);
        html_text(out, chart->title);
        fputs("</h3>", out);
    }
    fputs("<div class='legend'>", out);
    for (int i = 0; i < chart->series_count; i++)
        html_key(out, (char[]){'s', '0' + i % SERIES_COLOURS, '\0'}, chart->series[i].name);
    fprintf(out, "</div><svg viewBox='0 0 %d %d' role='img' aria-label='%s against %s'>", WIDTH,
            HEIGHT, chart->y_label, chart->x_label);
    write_axes(&plot);
    for (int i = 0; i < chart->series_count; i++)
        write_series(&plot, i);
    fputs("</svg></figure>\n", out);
}
