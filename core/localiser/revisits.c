#include "core/localiser/revisits.h"

#include "core/matching/verification.h"
#include "core/pose/navigator.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Until the camera is calibrated: 70 degrees across, and level. */
static const struct camera_model USUAL_CAMERA = {.focal = 0.7, .aspect = 4.0 / 3};

/* Of the robot's own poses; and of taking a keyframe's position for the robot's, which a hint puts
 * within 2 m of it. */
static const struct map_error LOCALISER_ERROR = {0.15, 0.03}, UNSCALED_ERROR = {0.5, 0.12};

enum { SAME_VIEW_INLIERS = 30 };

/* The last hint to a keyframe with a pose, and the view that had it. */
struct last_fix {
    struct place_match hint;
    struct keypoints keypoints;
    double travel_seconds;
};

struct revisits {
    struct kernels kernels;
    struct relative_pose relative;
    struct camera_model camera;
    struct navigator navigator;
    struct last_fix last;
};

struct revisits *revisits_new(struct error *error)
{
    struct revisits *revisits = allocate(1, sizeof *revisits, error);
    if (!revisits || !kernels_choose(&revisits->kernels, error)) {
        free(revisits);
        return NULL;
    }
    revisits->relative.kernels = &revisits->kernels;
    navigator_init(&revisits->navigator, &revisits->kernels, &revisits->camera);
    return revisits;
}

void revisits_free(struct revisits *revisits)
{
    free(revisits);
}

static struct pose_measurement measurement_of(const struct revisits *revisits,
                                              const struct place_match *hint)
{
    const struct frame *then = &hint->keyframe.frame;
    const struct uncertain_pose unscaled =
        uncertain_around((struct pose){.heading = atan(hint->shift / revisits->camera.focal)},
                         LOCALISER_ERROR.metres, LOCALISER_ERROR.radians);
    struct uncertain_pose stored = {.mean = then->pose};
    memcpy(stored.covariance, then->pose_covariance, sizeof stored.covariance);
    struct map_error error = hint->has_relative ? LOCALISER_ERROR : UNSCALED_ERROR;
    error.metres = fmax(error.metres, uncertain_spread(&stored));
    error.radians = fmax(error.radians, sqrt(stored.covariance[2][2]));
    return (struct pose_measurement){
        .map = then->map,
        .pose = uncertain_compose(&(struct uncertain_pose){.mean = then->pose},
                                  hint->has_relative ? &hint->relative : &unscaled),
        .map_error = error,
        .evidence = 1, /* a hint has been weighed against look-alikes already */
    };
}

/* The place memory does not search while the robot stands. So the last hint holds whenever its view
 * is seen again, as after someone has passed, until the robot moves. */
static bool last_fix_holds(const struct revisits *revisits, const struct sighting *sighting,
                           const struct frame *frame)
{
    const struct last_fix *last = &revisits->last;
    if (!revisits->navigator.is_parked || sighting->motion != MOTION_NONE ||
        sighting->travel.seconds != last->travel_seconds ||
        !map_names_allow(frame->map, last->hint.keyframe.frame.map))
        return false;
    struct matches matches;
    matches_find(revisits->kernels.hamming, &last->keypoints, &sighting->view.keypoints, &matches);
    return matches_verify(&matches).inliers >= SAME_VIEW_INLIERS;
}

static void locate(struct revisits *revisits, const struct sighting *sighting,
                   const struct frame *frame, const struct place_match *hint,
                   struct location *location)
{
    struct navigator *navigator = &revisits->navigator;
    revisits->camera = revisits->relative.camera.focal ? revisits->relative.camera : USUAL_CAMERA;
    navigator_begin(navigator, sighting, frame);
    navigator_look_back(navigator);
    const bool is_new = hint && hint->keyframe.frame.has_pose &&
                        !isnan(hint->keyframe.frame.pose.heading) &&
                        frame->camera.mount == MOUNT_FORWARD;
    if (is_new)
        revisits->last =
            (struct last_fix){*hint, sighting->view.keypoints, sighting->travel.seconds};
    const bool has_fix = is_new || last_fix_holds(revisits, sighting, frame);
    struct pose_measurement measurement;
    if (has_fix)
        measurement = measurement_of(revisits, &revisits->last.hint);
    navigator_end(navigator, has_fix ? &measurement : NULL, false, location);
}

void revisits_step(struct revisits *revisits, const struct sighting *sighting,
                   const struct frame *frame, const struct placement *placement,
                   struct place_match *hint, struct location *location)
{
    const struct keypoints *keypoints = &sighting->view.keypoints;
    if (sighting->usable)
        relative_pose_observe(&revisits->relative, frame, keypoints, placement);
    if (hint)
        hint->has_relative = relative_pose_solve(&revisits->relative, frame, keypoints, placement,
                                                 &hint->keypoints, &hint->relative);
    if (location)
        locate(revisits, sighting, frame, hint, location);
}
