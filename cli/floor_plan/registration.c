/* Registration by exhaustive search. A fit scores (share of frames inside) * (share of outlines
 * entered), so that neither one huge room round the drive nor a few small ones on it score well. */
#include "cli/floor_plan/registration.h"

#include "core/base/numbers.h"

static const double FOOT = 0.3048;
/* Another reading is believed only if it fits well, and scores this much more. */
static const double LEAST_FRAMES = 0.9, LEAST_OUTLINES = 0.75, LEAST_GAIN = 0.1;
enum { MOST_SAMPLES = 512, STEPS_EACH_WAY = 8 };

struct registration {
    const struct frame *samples[MOST_SAMPLES];
    const struct outline *outlines[MAX_OUTLINES]; /* those of the drive's maps */
    int sample_count, outline_count;
    struct box drive, plan;
};

static void gather(struct registration *job, const struct floor_plan *plan, const struct tour *tour)
{
    int posed = 0, seen = 0;
    for (int i = 0; i < tour->frame_count; i++)
        posed += tour->frames[i].has_pose;
    const int stride = posed / MOST_SAMPLES + 1;
    for (const struct frame *frame = tour->frames; seen < posed; frame++)
        if (frame->has_pose && seen++ % stride == 0) {
            job->samples[job->sample_count++] = frame;
            box_include(&job->drive, (struct point){frame->pose.x, frame->pose.y});
        }
    for (const struct outline *one = plan->outlines; one < plan->outlines + plan->count; one++)
        for (int i = 0; i < job->sample_count; i++)
            if (maps_may_match(one->map, job->samples[i]->map)) {
                job->outlines[job->outline_count++] = one;
                box_include(&job->plan, one->box.low);
                box_include(&job->plan, one->box.high);
                break;
            }
}

static struct plan_fit measure(const struct registration *job, double unit, struct point shift)
{
    bool is_entered[MAX_OUTLINES] = {false};
    int inside = 0, entered = 0;
    for (int i = 0; i < job->sample_count; i++) {
        const struct frame *frame = job->samples[i];
        struct point point = {(frame->pose.x - shift.x) / unit, (frame->pose.y - shift.y) / unit};
        for (int j = 0; j < job->outline_count; j++)
            if (outline_holds(job->outlines[j], point) &&
                maps_may_match(job->outlines[j]->map, frame->map)) {
                inside++;
                entered += !is_entered[j];
                is_entered[j] = true;
                break;
            }
    }
    return (struct plan_fit){unit, shift, (double)inside / job->sample_count,
                             (double)entered / MAX(job->outline_count, 1)};
}

static double score(struct plan_fit fit)
{
    return fit.frames * fit.outlines;
}

/* Over the shifts that keep one bounding box inside the other. Of equal fits it takes the most
 * central, since a robot keeps away from the walls on every side. */
static struct plan_fit best_shift(const struct registration *job, double unit)
{
    const struct point low = {job->drive.low.x - unit * job->plan.low.x,
                              job->drive.low.y - unit * job->plan.low.y};
    const struct point high = {job->drive.high.x - unit * job->plan.high.x,
                               job->drive.high.y - unit * job->plan.high.y};
    struct plan_fit best = {0};
    int best_distance = 0;
    for (int row = -STEPS_EACH_WAY; row <= STEPS_EACH_WAY; row++)
        for (int column = -STEPS_EACH_WAY; column <= STEPS_EACH_WAY; column++) {
            struct point shift = {low.x + (high.x - low.x) * (0.5 + 0.5 * column / STEPS_EACH_WAY),
                                  low.y + (high.y - low.y) * (0.5 + 0.5 * row / STEPS_EACH_WAY)};
            struct plan_fit fit = measure(job, unit, shift);
            int distance = row * row + column * column;
            if (score(fit) > score(best) ||
                (score(fit) == score(best) && distance < best_distance)) {
                best = fit;
                best_distance = distance;
            }
        }
    return best;
}

/* Some shift spreads almost any short drive over more rooms, so a shift must also bring in frames
 * that were outside. */
static bool is_better(struct plan_fit fit, struct plan_fit given, struct plan_fit best)
{
    return fit.frames >= LEAST_FRAMES && fit.outlines >= LEAST_OUTLINES &&
           score(fit) >= score(best) + LEAST_GAIN &&
           (!plan_fit_is_shifted(&fit) || fit.frames >= given.frames + LEAST_GAIN);
}

bool plan_fits_better(const struct floor_plan *plan, const struct tour *tour,
                      struct plan_fit *better)
{
    struct registration job = {.drive = EMPTY_BOX, .plan = EMPTY_BOX};
    gather(&job, plan, tour);
    const struct point unshifted = {0, 0};
    const struct plan_fit given = *better = measure(&job, 1, unshifted);
    if (score(given) + LEAST_GAIN > 1)
        return false;
    /* The simplest explanation first. */
    const struct plan_fit fits[] = {measure(&job, FOOT, unshifted), best_shift(&job, 1),
                                    best_shift(&job, FOOT)};
    for (size_t i = 0; i < COUNT_OF(fits); i++)
        if (is_better(fits[i], given, *better))
            *better = fits[i];
    return score(*better) > score(given);
}
