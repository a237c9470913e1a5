/* Line charts of shares, as inline SVG. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

struct chart_point {
    double x, y;   /* a point with NAN in either is left out */
    double spread; /* shaded above and below */
};

struct chart_series {
    char name[64];
    const struct chart_point *points;
    int count;
    bool marked; /* a dot on each point */
};

enum chart_scale {
    SCALE_SHARE,     /* 0% to 100% */
    SCALE_LOG_SHARE, /* with a tick at each point of the first series */
    SCALE_STEPS,     /* the points of the first series, evenly spaced */
};

struct chart {
    const char *title, *x_label, *y_label; /* the title is users' text, and may be NULL */
    enum chart_scale scale;
    const struct chart_series *series;
    int series_count;
};

/* Writes a <figure>. The vertical axis fits the points. */
void chart_write(FILE *out, const struct chart *chart);
