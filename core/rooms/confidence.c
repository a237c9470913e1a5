/* The HMM treats frames as independent, so its probabilities are far too sure. The confidence comes
 * from a logistic model instead (Platt scaling), and the scores follow it by temperature scaling.
 */
#include "core/base/vectors.h"
#include "core/rooms/room_filter.h"

#include <math.h>

enum { BISECTIONS = 14 };

float belief_confidence(const struct confidence_model *calibration, const struct belief *belief)
{
    float confidence = 1 / (1 + expf(-vector_dot(calibration->weights, belief->cues, CUE_COUNT)));
    /* That holds in a taught room. A view stranger than a typical untaught one is hardly in any. */
    if (calibration->untaught > 0)
        confidence *= CLAMP(belief->open_set_score / calibration->untaught, 0, 1);
    return confidence;
}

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

float temper_scores(float *scores, int count, int best, float confidence)
{
    float log_ratios[MAX_ROOMS], top = scores[best] + 1e-30f;
    for (int room = 0; room < count; room++)
        log_ratios[room] = MIN(logf((scores[room] + 1e-30f) / top), 0);
    float low = 0, high = 2, reached = 1;
    for (int step = 0; step < BISECTIONS; step++) {
        float power = (low + high) / 2;
        reached = temper(log_ratios, count, power, scores);
        *(reached < confidence ? &low : &high) = power;
    }
    return reached;
}
