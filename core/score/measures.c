#include "core/score/measures.h"

#include "core/base/numbers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { CALIBRATION_BINS = 10 };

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
    [LOCATED] = {"located", "Located", 1, true},
    [LOCATED_WITHIN_1M] = {"located_within_1m", "Within 1 m when located", 1, true},
    [LOCATED_WITHIN_2M] = {"located_within_2m", "Within 2 m when located", 1, true},
    [MEDIAN_ERROR] = {"median_error", "Median error, metres", 2, false},
    [INSIDE_ELLIPSE] = {"inside_ellipse", "Truth in the 95% ellipse", 1, true},
    [WITHIN_1M] = {"within_1m", "All: within 1 m", 1, true},
    [WITHIN_HALF_M_10DEG] = {"within_half_m_10deg", "All: within 0.5 m, 10 deg", 1, true},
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

/* The expected calibration error. In a room that was not taught, every `best` is wrong. */
static void measure_calibration(struct measures *measures, const struct verdict *verdicts)
{
    double overconfidence[CALIBRATION_BINS] = {0}, total = 0;
    for (const struct verdict *frame = verdicts; frame < verdicts + measures->frames; frame++) {
        if (frame->truth == NO_ROOM)
            continue;
        int bin = (int)(frame->confidence * CALIBRATION_BINS);
        overconfidence[CLAMP(bin, 0, CALIBRATION_BINS - 1)] +=
            (double)frame->confidence - (frame->best == frame->truth);
    }
    for (int bin = 0; bin < CALIBRATION_BINS; bin++)
        total += fabs(overconfidence[bin]);
    measures->values[CALIBRATION_ERROR] = share_of(total, measures->taught + measures->untaught);
}

/* Counts both kinds of change, and notes how long each true one took to be published. */
static void follow_changes(struct measures *measures, const struct verdict *verdicts,
                           int taught_rooms, double *delays)
{
    int truth = NO_ROOM, named = NO_ROOM, entered = 0;
    double *awaited = NULL;
    for (int i = 0; i < measures->frames; i++) {
        const struct verdict *frame = &verdicts[i];
        if (!is_taught(frame, taught_rooms))
            continue;
        if (truth != NO_ROOM && frame->truth != truth) {
            entered = i;
            awaited = &delays[measures->true_changes++];
            *awaited = INFINITY;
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

static int compare_numbers(const void *first, const void *second)
{
    double one = *(const double *)first, other = *(const double *)second;
    return (one > other) - (one < other);
}

/* Sorts the values. */
static double median_of(double *values, int count)
{
    qsort(values, count, sizeof *values, compare_numbers);
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : NAN;
}

static void measure_delays(struct measures *measures, double *delays)
{
    int count = measures->true_changes, missed = 0;
    for (int i = 0; i < count; i++)
        missed += delays[i] == INFINITY;
    measures->values[MEDIAN_DELAY] = median_of(delays, count);
    measures->values[CHANGES_MISSED] = share_of(missed, count);
    measures->values[CHANGES_PER_TRUE_CHANGE] = share_of(measures->changes, count);
}

static void measure_poses(struct measures *measures, const struct verdict *verdicts, double *errors)
{
    int sought = 0, located = 0, with_truth = 0, with_heading = 0;
    int judged = 0, within_1m = 0, within_2m = 0, close = 0, inside = 0;
    for (const struct verdict *frame = verdicts; frame < verdicts + measures->frames; frame++) {
        const struct pose_error *pose = &frame->pose;
        sought += pose->sought;
        located += pose->located;
        with_truth += pose->has_truth;
        with_heading += pose->has_heading;
        if (!pose->located || !pose->has_truth)
            continue;
        errors[judged++] = pose->metres;
        within_1m += pose->metres <= 1;
        within_2m += pose->metres <= 2;
        close += pose->has_heading && pose->metres <= 0.5 && pose->radians <= 10 * M_PI / 180;
        inside += pose->inside_ellipse;
    }
    double *values = measures->values;
    measures->posed = with_truth;
    values[LOCATED] = share_of(located, sought);
    values[LOCATED_WITHIN_1M] = share_of(within_1m, judged);
    values[LOCATED_WITHIN_2M] = share_of(within_2m, judged);
    values[MEDIAN_ERROR] = median_of(errors, judged);
    values[INSIDE_ELLIPSE] = share_of(inside, judged);
    values[WITHIN_1M] = share_of(within_1m, with_truth);
    values[WITHIN_HALF_M_10DEG] = share_of(close, with_heading);
}

bool measures_compute(struct measures *measures, const struct verdict *verdicts, int count,
                      int taught_rooms, struct error *error)
{
    double *scratch = allocate(count, sizeof *scratch, error);
    if (!scratch)
        return false;
    *measures = (struct measures){.frames = count};
    measure_shares(measures, verdicts, taught_rooms);
    measure_calibration(measures, verdicts);
    follow_changes(measures, verdicts, taught_rooms, scratch);
    measure_delays(measures, scratch);
    measure_poses(measures, verdicts, scratch);
    free(scratch);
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
        mean.posed += one->posed;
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
    if (isnan(value))
        return (struct figure){"-"};
    if (isinf(value))
        return measure == MEDIAN_ERROR ? (struct figure){"off map"} : (struct figure){"never"};
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, "%.*f%s", spec->decimals,
             spec->is_share ? 100 * value : value, spec->is_share ? "%" : "");
    return figure;
}

struct figure share_figure(double share)
{
    return measure_figure(BEST_RIGHT, share);
}
