/* Preloaded in place of libyuv's ScalePlane(), which rounds differently on ARM: bilinear, in
 * sixteenths of a pixel. */
#include <stdint.h>
#include <sys/param.h>

void ScalePlane(const uint8_t *from, int from_stride, int from_width, int from_height, uint8_t *to,
                int to_stride, int to_width, int to_height, int filter);

void ScalePlane(const uint8_t *from, int from_stride, int from_width, int from_height, uint8_t *to,
                int to_stride, int to_width, int to_height, int filter)
{
    (void)filter;
    for (int y = 0; y < to_height; y++)
        for (int x = 0; x < to_width; x++) {
            const int u = 16 * x * (from_width - 1) / MAX(to_width - 1, 1), a = u % 16;
            const int v = 16 * y * (from_height - 1) / MAX(to_height - 1, 1), b = v % 16;
            const uint8_t *upper = from + v / 16 * from_stride + u / 16;
            const uint8_t *lower = upper + (b ? from_stride : 0);
            const int sum = (16 - b) * ((16 - a) * upper[0] + a * upper[a > 0]) +
                            b * ((16 - a) * lower[0] + a * lower[a > 0]);
            to[y * to_stride + x] = (sum + 128) / 256;
        }
}
