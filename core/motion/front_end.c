#include "core/motion/front_end.h"

#include "core/base/numbers.h"
#include "core/features/blind.h"
#include "core/features/speckle.h"
#include "core/motion/motion_detector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_KEYPOINTS = 24 };

struct front_end {
    struct extractor *extractor;
    struct motion_detector detector;
    struct blind_test blind_test;
    bool has_begun; /* a usable view has come since the last cut */
    bool has_previous;
    struct frame previous;

    /* The last picture that was described. */
    struct blocks described;
    struct keypoints all_keypoints;
    struct sighting sighting;
    uint8_t despeckled[MAX_WORKING_SIDE * MAX_WORKING_SIDE]; /* takes no memory until used */
};

struct front_end *front_end_new(struct error *error)
{
    struct kernels kernels;
    struct front_end *front_end = allocate(1, sizeof *front_end, error);
    if (!front_end || !kernels_choose(&kernels, error) ||
        !(front_end->extractor = extractor_new(error))) {
        front_end_free(front_end);
        return NULL;
    }
    front_end->detector.hamming = kernels.hamming;
    return front_end;
}

void front_end_free(struct front_end *front_end)
{
    if (!front_end)
        return;
    extractor_free(front_end->extractor);
    free(front_end);
}

/* A view is stretched to 4:3, and only a picture of that shape then rolls without distortion. */
static struct image cropped_to_view(const struct image *image, double aspect)
{
    const double excess = aspect * VIEW_HEIGHT / VIEW_WIDTH;
    struct image part = *image;
    part.width = MAX(lround(image->width / fmax(excess, 1)), 1);
    part.height = MAX(lround(image->height * fmin(excess, 1)), 1);
    part.pixels +=
        (image->height - part.height) / 2 * image->stride + (image->width - part.width) / 2;
    return part;
}

static bool describe(struct front_end *front_end, const struct image *image,
                     const struct frame_camera *camera)
{
    struct sighting *sighting = &front_end->sighting;
    const bool rolls = camera->mount == MOUNT_UP && camera->aspect > 0;
    struct image part = rolls ? cropped_to_view(image, camera->aspect) : *image;
    if (MAX(part.width, part.height) <= MAX_WORKING_SIDE && image_is_speckled(&part)) {
        const struct image clean = {part.width, part.height, part.width, front_end->despeckled};
        image_despeckle(&part, &clean);
        part = clean;
    }
    base_image_from(&sighting->base, &part);
    extractor_detect(front_end->extractor, &sighting->base);
    extractor_describe_upright(front_end->extractor, &sighting->view);
    front_end->all_keypoints = sighting->view.keypoints;
    attached_mark_world(&sighting->attached, &sighting->view.keypoints, sighting->world);
    view_keep(&sighting->view, sighting->world);
    return keypoint_count(&sighting->view.keypoints) >= MIN_KEYPOINTS;
}

static void look(struct front_end *front_end, const struct image *image, const struct frame *frame)
{
    struct sighting *sighting = &front_end->sighting;
    const struct blocks *blocks = &front_end->blind_test.blocks;
    const bool blind = blind_test_step(&front_end->blind_test, image);
    sighting->unchanged = !blocks_differ(blocks, &front_end->described);
    if (sighting->unchanged)
        return;
    memcpy(&front_end->described, blocks,
           offsetof(struct blocks, sums) + sizeof *blocks->sums * blocks->columns * blocks->rows);
    front_end->all_keypoints = (struct keypoints){0};
    sighting->usable = !blind && describe(front_end, image, &frame->camera);
    if (!sighting->usable)
        sighting->view.keypoints = (struct keypoints){0};
}

/* The camera itself may be another one. */
static void start_afresh(struct front_end *front_end)
{
    front_end->sighting.attached = (struct attached){0};
    front_end->blind_test.columns = front_end->described.columns = 0;
    front_end->has_begun = false;
    front_end->sighting.cuts++;
}

static enum motion judge_motion(struct front_end *front_end, const struct frame *frame,
                                double elapsed)
{
    const struct sighting *sighting = &front_end->sighting;
    const struct keypoints *keypoints = &sighting->view.keypoints;
    if (front_end->has_begun)
        return motion_detector_step(&front_end->detector, sighting->unchanged ? NULL : keypoints,
                                    frame, elapsed);
    if (!sighting->usable)
        return MOTION_UNCLEAR;
    front_end->has_begun = true;
    motion_detector_restart(&front_end->detector, keypoints, frame);
    return MOTION_MOVED;
}

void front_end_step(struct front_end *front_end, const struct image *image,
                    const struct frame *frame, struct sighting *sighting)
{
    const bool is_cut = !front_end->has_previous || frame_is_cut(&front_end->previous, frame);
    const double elapsed = is_cut ? 0 : frame->seconds - front_end->previous.seconds;
    front_end->has_previous = true;
    front_end->previous = *frame;
    if (is_cut)
        start_afresh(front_end);
    look(front_end, image, frame);
    *sighting = front_end->sighting;
    sighting->motion = judge_motion(front_end, frame, elapsed);
    sighting->standing_seconds = front_end->detector.standing_seconds;
    sighting->travel = front_end->detector.travel;
    sighting->may_be_kidnapped = motion_detector_suspects_kidnapping(&front_end->detector);
    sighting->unbroken_moves = front_end->detector.unbroken_moves;
    if (sighting->motion == MOTION_MOVED && !sighting->unchanged)
        attached_learn(&front_end->sighting.attached, &front_end->all_keypoints);
}
