#include "core/score/measures.h"

#include "core/base/numbers.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { CALIBRATION_BINS = 10, MISSED = INT_MAX };

const struct measure_spec measure_specs[MEASURE_COUNT] = {
    [RAW_RIGHT] = {"raw_right", "Raw label right", 1, true},
    [BEST_RIGHT] = {"best_right", "Best room right", 1, true},
    [ROOM_NAMED] = {"named", "Room named", 1, true},
    [RIGHT_WHEN_NAMED] = {"right_when_named", "Right when named", 1, true},
    [CHANGES_PER_TRUE_CHANGE] = {"changes_per_true_change", "Changes per true change", 2, false},
    [MEDIAN_DELAY] = {"median_delay", "Median delay, frames", 1, false},
    [CHANGES_MISSED] = {"changes_missed", "True changes missed", 1, true},
    [CALIBRATION_ERROR] = {"calibration_error", "Calibration error", 3, false},
    [NULL_WHEN_UNTAUGHT] = {"null_when_untaught", "No room on untaught rooms", 1, true},
    [NULL_WHEN_UNLABELLED] = {"null_when_unlabelled", "No room on unlabelled frames", 1, true},
    [BLIND_SHARE] = {"blind", "Blind", 1, true},
};

double share_of(double part, double whole)
{
    return whole ? part / whole : NAN;
}

static bool is_taught(const struct verdict *verdict, int taught_rooms)
{
    return verdict->truth != NO_ROOM && verdict->truth < taught_rooms;
}

static void measure_shares(struct measures *measures, const struct verdict *verdicts,
                           int taught_rooms)
{
    int raw_right = 0, best_right = 0, named_right = 0, blind = 0;
    int named_taught = 0, named_untaught = 0, named_unlabelled = 0;
    for (const struct verdict *frame = verdicts; frame < verdicts + measures->frames; frame++) {
        bool named = frame->room != NO_ROOM;
        blind += frame->state == ROOM_BLIND;
        measures->trained_on += frame->trained_on;
        if (is_taught(frame, taught_rooms)) {
            measures->taught++;
            named_taught += named;
            raw_right += frame->raw == frame->truth;
            best_right += frame->best == frame->truth;
            named_right += frame->room == frame->truth;
        } else if (frame->truth != NO_ROOM) {
            measures->untaught++;
            named_untaught += named;
        } else {
            measures->unlabelled++;
            named_unlabelled += named;
        }
    }
    double *values = measures->values;
    values[RAW_RIGHT] = share_of(raw_right, measures->taught);
    values[BEST_RIGHT] = share_of(best_right, measures->taught);
    values[ROOM_NAMED] = share_of(named_taught, measures->taught);
    values[RIGHT_WHEN_NAMED] = share_of(named_right, named_taught + named_untaught);
    values[NULL_WHEN_UNTAUGHT] = 1 - share_of(named_untaught, measures->untaught);
    values[NULL_WHEN_UNLABELLED] = 1 - share_of(named_unlabelled, measures->unlabelled);
    values[BLIND_SHARE] = share_of(blind, measures->frames);
}

static void measure_calibration(struct measures *measures, const struct verdict *verdicts,
                                int taught_rooms)
{
    double overconfidence[CALIBRATION_BINS] = {0}, total = 0;
    for (const struct verdict *frame = verdicts; frame < verdicts + measures->frames; frame++) {
        if (!is_taught(frame, taught_rooms))
            continue;
        int bin = (int)(frame->confidence * CALIBRATION_BINS);
        overconfidence[CLAMP(bin, 0, CALIBRATION_BINS - 1)] +=
            (double)frame->confidence - (frame->best == frame->truth);
    }
    for (int bin = 0; bin < CALIBRATION_BINS; bin++)
        total += fabs(overconfidence[bin]);
    measures->values[CALIBRATION_ERROR] = share_of(total, measures->taught);
}

/* Counts both kinds of change, and notes how long each true one took to be published. */
static void follow_changes(struct measures *measures, const struct verdict *verdicts,
                           int taught_rooms, int *delays)
{
    int truth = NO_ROOM, named = NO_ROOM, entered = 0;
    int *awaited = NULL;
    for (int i = 0; i < measures->frames; i++) {
        const struct verdict *frame = &verdicts[i];
        if (!is_taught(frame, taught_rooms))
            continue;
        if (truth != NO_ROOM && frame->truth != truth) {
            entered = i;
            awaited = &delays[measures->true_changes++];
            *awaited = MISSED;
        }
        truth = frame->truth;
        if (awaited && frame->room == truth) {
            *awaited = i - entered;
            awaited = NULL;
        }
        if (frame->room != NO_ROOM) {
            measures->changes += named != NO_ROOM && frame->room != named;
            named = frame->room;
        }
    }
}

static int compare_delays(const void *first, const void *second)
{
    return *(const int *)first - *(const int *)second;
}

static void measure_delays(struct measures *measures, int *delays)
{
    int count = measures->true_changes, missed = 0;
    qsort(delays, count, sizeof *delays, compare_delays);
    for (int i = 0; i < count; i++)
        missed += delays[i] == MISSED;
    int lower = count ? delays[(count - 1) / 2] : 0, upper = count ? delays[count / 2] : 0;
    double median = upper == MISSED ? INFINITY : (lower + upper) / 2.0;
    measures->values[MEDIAN_DELAY] = count ? median : NAN;
    measures->values[CHANGES_MISSED] = share_of(missed, count);
    measures->values[CHANGES_PER_TRUE_CHANGE] = share_of(measures->changes, count);
}

bool measures_compute(struct measures *measures, const struct verdict *verdicts, int count,
                      int taught_rooms, struct error *error)
{
    int *delays = allocate(count, sizeof *delays, error);
    if (!delays)
        return false;
    *measures = (struct measures){.frames = count};
    measure_shares(measures, verdicts, taught_rooms);
    measure_calibration(measures, verdicts, taught_rooms);
    follow_changes(measures, verdicts, taught_rooms, delays);
    measure_delays(measures, delays);
    free(delays);
    return true;
}

struct measures measures_mean(const struct measures *each, int count)
{
    struct measures mean = {0};
    int defined[MEASURE_COUNT] = {0};
    for (const struct measures *one = each; one < each + count; one++) {
        mean.frames += one->frames;
        mean.taught += one->taught;
        mean.untaught += one->untaught;
        mean.unlabelled += one->unlabelled;
        mean.trained_on += one->trained_on;
        mean.true_changes += one->true_changes;
        mean.changes += one->changes;
        for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
            if (isnan(one->values[measure]))
                continue;
            mean.values[measure] += one->values[measure];
            defined[measure]++;
        }
    }
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        mean.values[measure] = share_of(mean.values[measure], defined[measure]);
    return mean;
}

struct figure measure_figure(enum measure measure, double value)
{
    const struct measure_spec *spec = &measure_specs[measure];
    if (!isfinite(value))
        return isnan(value) ? (struct figure){"-"} : (struct figure){"never"};
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, "%.*f%s", spec->decimals,
             spec->is_share ? 100 * value : value, spec->is_share ? "%" : "");
    return figure;
}

struct figure share_figure(double share)
{
    return measure_figure(BEST_RIGHT, share);
}
