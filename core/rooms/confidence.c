/* The filter treats frames as independent, so its probabilities are far too sure. The confidence
 * comes from a logistic model instead, and the scores are the filter's probabilities raised to the
 * power that gives the best room that confidence. */
#include "core/base/limits.h"
#include "core/base/vectors.h"
#include "core/rooms/room_filter.h"

#include <math.h>

enum { BISECTIONS = 14 };

/* Writes the probabilities raised to `power`, and returns the best room's. */
static float temper(const float *log_ratios, int count, float power, float *scores)
{
    for (int room = 0; room < count; room++)
        scores[room] = expf(power * log_ratios[room]);
    float total = vector_sum(scores, count);
    for (int room = 0; room < count; room++)
        scores[room] /= total;
    return 1 / total;
}

float calibrate_belief(const struct calibration *calibration, const struct belief *belief,
                       int room_count, float *scores)
{
    float wanted = 1 / (1 + expf(-vector_dot(calibration->weights, belief->cues, CUE_COUNT)));
    /* That holds in a taught room. A view outlier than a typical untaught one is hardly in any. */
    if (calibration->untaught > 0)
        wanted *= CLAMP(belief->open_set_score / calibration->untaught, 0, 1);
    /* A blind frame adds nothing, so it is no surer than what is left of the past. */
    if (belief->blind)
        wanted = MIN(wanted, belief->probabilities[belief->best] /
                                 vector_sum(belief->probabilities, room_count));
    float log_ratios[MAX_ROOMS], best = belief->probabilities[belief->best] + 1e-30f;
    for (int room = 0; room < room_count; room++)
        log_ratios[room] = logf((belief->probabilities[room] + 1e-30f) / best);
    float low = 0, high = 2, confidence = 1;
    for (int step = 0; step < BISECTIONS; step++) {
        float power = (low + high) / 2;
        confidence = temper(log_ratios, room_count, power, scores);
        *(confidence < wanted ? &low : &high) = power;
    }
    return confidence;
}
