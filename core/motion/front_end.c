#include "core/motion/front_end.h"

#include "core/features/blind.h"
#include "core/motion/motion_detector.h"

#include <math.h>
#include <stdlib.h>

enum { MIN_KEYPOINTS = 24 };

struct front_end {
    struct extractor *extractor;
    struct motion_detector detector;
    double last_seconds;
};

struct front_end *front_end_new(struct error *error)
{
    enum cpu_level level;
    struct front_end *front_end = allocate(1, sizeof *front_end, error);
    if (!front_end || !cpu_level_chosen(&level, error) ||
        !(front_end->extractor = extractor_new(error))) {
        front_end_free(front_end);
        return NULL;
    }
    front_end->detector.hamming = hamming_kernel_for(level);
    front_end->last_seconds = INFINITY;
    return front_end;
}

void front_end_free(struct front_end *front_end)
{
    if (!front_end)
        return;
    extractor_free(front_end->extractor);
    free(front_end);
}

static bool describe(struct front_end *front_end, const struct image *image,
                     struct sighting *sighting)
{
    if (image_is_blind(image))
        return false;
    base_image_from(&sighting->base, image);
    extractor_detect(front_end->extractor, &sighting->base);
    extractor_describe_upright(front_end->extractor, &sighting->view);
    return keypoint_count(&sighting->view.keypoints) >= MIN_KEYPOINTS;
}

void front_end_step(struct front_end *front_end, const struct image *image,
                    const struct frame *frame, struct sighting *sighting)
{
    struct motion_detector *detector = &front_end->detector;
    const struct keypoints *keypoints = &sighting->view.keypoints;
    const double elapsed = fmax(frame->seconds - front_end->last_seconds, 0);
    front_end->last_seconds = frame->seconds;
    sighting->usable = describe(front_end, image, sighting);
    if (sighting->usable) {
        sighting->motion = motion_detector_step(detector, keypoints, elapsed);
        motion_detector_mark_world(detector, keypoints, sighting->world);
        view_keep(&sighting->view, sighting->world);
        sighting->usable = keypoint_count(keypoints) >= MIN_KEYPOINTS;
    } else {
        sighting->motion = MOTION_UNCLEAR;
        motion_detector_step_blind(detector, elapsed);
    }
    sighting->standing_seconds = detector->standing_seconds;
    sighting->travel_seconds = detector->travel_seconds;
}
