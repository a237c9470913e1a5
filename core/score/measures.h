/* How good the verdicts on one recording are. docs/evaluating.md defines each measure. */
#pragma once

#include "core/score/verdicts.h"

enum measure {
    RAW_RIGHT,
    BEST_RIGHT,
    ROOM_NAMED,
    RIGHT_WHEN_NAMED,
    CHANGES_PER_TRUE_CHANGE,
    MEDIAN_DELAY,
    CHANGES_MISSED,
    CALIBRATION_ERROR,
    NULL_WHEN_UNTAUGHT,
    NULL_WHEN_UNLABELLED,
    BLIND_SHARE,
    LOCATED,
    LOCATED_WITHIN_1M,
    LOCATED_WITHIN_2M,
    MEDIAN_ERROR,
    INSIDE_ELLIPSE,
    WITHIN_1M,
    WITHIN_HALF_M_10DEG,
    MEASURE_COUNT
};

struct measure_spec {
    const char *key, *label;
    int decimals;
    bool is_share; /* shown as a percentage */
};

extern const struct measure_spec measure_specs[MEASURE_COUNT];

struct measures {
    /* Frames of a room that the model has, of one that it has not, and without a label. */
    int frames, taught, untaught, unlabelled;
    int posed; /* frames whose pose was sought, and is in the tour */
    int trained_on;
    int true_changes, changes;
    /* NAN where no frame bears on a measure. A median is INFINITY if half the changes are missed,
     * or half the poses are in another map. */
    double values[MEASURE_COUNT];
};

/* The model has `taught_rooms` rooms. */
bool measures_compute(struct measures *measures, const struct verdict *verdicts, int count,
                      int taught_rooms, struct error *error);

/* Counts are summed. Each value is the mean over the recordings that define it. */
struct measures measures_mean(const struct measures *each, int count);

struct figure {
    char text[24];
};

/* "91.2%", "1.08", "never", "off map", or "-" when it is not defined. */
struct figure measure_figure(enum measure measure, double value);
struct figure share_figure(double share);

/* NAN when `whole` is 0. */
double share_of(double part, double whole);
