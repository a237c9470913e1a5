/* write_y4m TOUR FILE: the tour as grey video at the default working size and 5 fps. */
#include "core/tour/tour.h"

#include <math.h>
#include <stdio.h>

static bool write_frames(const struct tour *tour, const struct image *frame, FILE *out,
                         struct error *error)
{
    double aspect;
    if (!tour_aspect(tour, &aspect, error))
        return false;
    fprintf(out, "YUV4MPEG2 W%d H%d F5:1 Ip A%ld:9000 Cmono XCOLORRANGE=FULL\n", frame->width,
            frame->height, lround(9000 * aspect * frame->height / frame->width));
    for (int number = 0; number < tour->frame_count; number++) {
        if (!tour_read(tour, number, 0, frame, error))
            return false;
        fputs("FRAME\n", out);
        fwrite(frame->pixels, frame->width, frame->height, out);
    }
    return !fflush(out) || fail(error, "cannot write the video");
}

int main(int argc, char **argv)
{
    struct error error = {"usage: write_y4m TOUR FILE"};
    struct image frame = {0};
    FILE *out = argc == 3 ? fopen(argv[2], "wb") : NULL;
    struct tour *tour = out ? tour_open((const char *const *)argv + 1, 1, 5, &error) : NULL;
    bool ok = tour && image_new(&frame, DEFAULT_FRAMING.width, DEFAULT_FRAMING.height, &error) &&
              write_frames(tour, &frame, out, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    if (out)
        fclose(out);
    image_free(&frame);
    tour_free(tour);
    return !ok;
}
