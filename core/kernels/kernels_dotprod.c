/* The dot-product instructions of Armv8.2 (Cortex-A55, A76 and later). */
#include "core/kernels/levels.h"

#include <arm_neon.h>
#include <string.h>

static inline void dot_lanes(const uint8_t *vector, int size, const int8_t *weights,
                             const int16_t *biases, int16_t *scores)
{
    int32x4_t sums[8] = {0};
    for (int e = 0; e < size; e += DOT_GROUP) {
        int32_t bytes;
        memcpy(&bytes, vector + e, sizeof bytes);
        int8x16_t group = vreinterpretq_s8_s32(vdupq_n_s32(bytes));
        for (int i = 0; i < 8; i++, weights += 16)
            sums[i] = vdotq_s32(sums[i], vld1q_s8(weights), group);
    }
    for (int i = 0; i < 4; i++) {
        int16x8_t whole = vmovn_high_s32(vmovn_s32(sums[2 * i]), sums[2 * i + 1]);
        vst1q_s16(scores + 8 * i, vaddq_s16(whole, vld1q_s16(biases + 8 * i)));
    }
}

#include "core/kernels/dots_driver.h"

void kernels_use_dotprod(struct kernels *kernels)
{
    kernels->dots = dots;
}
