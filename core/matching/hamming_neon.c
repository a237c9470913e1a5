#include "core/matching/hamming.h"

#include <arm_neon.h>

void hamming_neon(const struct descriptor *descriptor, const struct descriptor *others, int count,
                  int16_t *distances)
{
    uint8x16_t low = vld1q_u8(descriptor->bits), high = vld1q_u8(descriptor->bits + 16);
    for (int i = 0; i < count; i++) {
        uint8x16_t low_counts = vcntq_u8(veorq_u8(low, vld1q_u8(others[i].bits)));
        uint8x16_t high_counts = vcntq_u8(veorq_u8(high, vld1q_u8(others[i].bits + 16)));
        distances[i] = vaddlvq_u8(vaddq_u8(low_counts, high_counts));
    }
}
