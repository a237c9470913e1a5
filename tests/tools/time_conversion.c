/* time_conversion "1280x720 YUYV" FILE: the CPU milliseconds that turning the camera buffer in FILE
 * into a frame of the default working size takes. */
#include "core/base/clock.h"
#include "core/base/file.h"
#include "daemon/sources/converter.h"
#include "devices/modes.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCHES = 5, FRAMES = 20, MAX_BUFFER_BYTES = 64 << 20 };

static bool print_time(struct converter *converter, const struct image *target, struct error *error)
{
    double best = INFINITY;
    for (int batch = 0; batch < BATCHES; batch++) {
        double started = clock_seconds(CLOCK_THREAD_CPUTIME_ID);
        for (int frame = 0; frame < FRAMES; frame++)
            if (!converter_fit(converter, 0, target, error))
                return false;
        best = fmin(best, clock_seconds(CLOCK_THREAD_CPUTIME_ID) - started);
    }
    printf("%.4f\n", 1000 * best / FRAMES);
    return true;
}

int main(int argc, char **argv)
{
    struct error error = {"usage: time_conversion MODE FILE"};
    struct camera_mode mode;
    struct converter *converter = NULL;
    struct image target = {0};
    uint8_t *bytes = NULL;
    size_t size;
    bool ok = argc == 3 && camera_mode_parse(argv[1], &mode, &error) &&
              (bytes = file_read(argv[2], MAX_BUFFER_BYTES, &size, &error)) != NULL &&
              image_new(&target, DEFAULT_FRAMING.width, DEFAULT_FRAMING.height, &error);
    if (ok) {
        struct v4l2_pix_format format = {
            .width = mode.width, .height = mode.height, .pixelformat = mode.fourcc};
        converter = converter_new(-1, &format, &error);
    }
    if (converter)
        converter_load(converter, bytes, size);
    ok = converter && print_time(converter, &target, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    converter_free(converter);
    image_free(&target);
    free(bytes);
    return !ok;
}
