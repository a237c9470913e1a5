#include "core/loops/viewpoint.h"

#include "core/base/numbers.h"

#define SIDESTEP_STRETCH 2.2f

/* A wall at distance d to the side shows at x = f d / z. So a sidestep in a corridor stretches one
 * half of the picture away from the middle, and squeezes the other. */
static void warp_sideways(const struct base_image *base, int side, struct base_image *warped)
{
    enum { WIDTH = MAX_LEVEL_WIDTH };
    int left[WIDTH], weight[WIDTH];
    for (int x = 0; x < WIDTH; x++) {
        const float out = x - (WIDTH - 1) / 2.0f;
        const float from =
            (out * side > 0 ? out * SIDESTEP_STRETCH : out / SIDESTEP_STRETCH) + (WIDTH - 1) / 2.0f;
        const int sixteenths = CLAMP((int)(16 * from), 0, 16 * (WIDTH - 1) - 1);
        left[x] = sixteenths / 16;
        weight[x] = sixteenths % 16;
    }
    for (int y = 0; y < MAX_LEVEL_HEIGHT; y++) {
        const uint8_t *row = base->pixels + y * WIDTH;
        for (int x = 0; x < WIDTH; x++)
            warped->pixels[y * WIDTH + x] =
                ((16 - weight[x]) * row[left[x]] + weight[x] * row[left[x] + 1]) / 16;
    }
}

/* What is attached to the camera matches no keyframe once it is warped. */
void viewpoint_describe(struct extractor *extractor, const struct sighting *sighting,
                        struct viewpoint viewpoint, struct view *view)
{
    struct base_image warped;
    if (viewpoint.side)
        warp_sideways(&sighting->base, viewpoint.side, &warped);
    extractor_detect(extractor, viewpoint.side ? &warped : &sighting->base);
    extractor_describe_rolled(extractor, viewpoint.roll, view);
    if (!viewpoint.side)
        view_keep(view, sighting->world);
}
