#include "core/pose/navigator.h"

#include "core/base/numbers.h"

#include <math.h>

#define PARKED_SECONDS 1.0

/* The position's standard deviation at which the robot is lost. Visual odometry is given up sooner,
 * since its scale can fail unnoticed. */
#define LOST_METRES_BY_CAMERA 0.45
#define LOST_METRES_BY_ODOMETRY 2.0

/* The believed pose is given up after a fix was due and missed over this far, or after a parked
 * robot's view was gone for this long. */
#define MISSED_METRES 3.0
#define HIDDEN_SECONDS 0.9

/* Two views with this many keypoints and nothing in common show two places, if odometry puts them
 * no further apart than this. */
#define RICH_KEYPOINTS 200.0
#define SHORT_STEP_METRES 0.5
#define SHORT_STEP_RADIANS 0.3

void navigator_init(struct navigator *navigator, const struct kernels *kernels,
                    const struct camera_model *camera)
{
    navigator->kernels = kernels;
    navigator->visual_odometry.camera = camera;
    navigator_reset(navigator);
}

void navigator_reset(struct navigator *navigator)
{
    navigator->egomotion.has_previous = navigator->egomotion.has_view = false;
    navigator->egomotion.velocity = (struct pose){0};
    navigator->egomotion.guessed_seconds = 0;
    navigator->was_carried = false;
    navigator->filter = (struct pose_filter){0};
}

static bool follows_cut(const struct navigator *navigator, const struct frame *frame)
{
    return navigator->egomotion.has_previous && frame_is_cut(&navigator->egomotion.previous, frame);
}

bool navigator_predict(const struct navigator *navigator, const struct frame *frame,
                       struct uncertain_pose *pose)
{
    const struct hypothesis *believed = &navigator->filter.believed;
    if (!believed->exists || follows_cut(navigator, frame) ||
        !map_names_allow(frame->map, believed->map))
        return false;
    const struct step step = egomotion_predict(&navigator->egomotion, frame);
    *pose = uncertain_compose(&believed->pose, &step.motion);
    return true;
}

void navigator_begin(struct navigator *navigator, const struct sighting *sighting,
                     const struct frame *frame)
{
    if (follows_cut(navigator, frame))
        navigator_reset(navigator);
    pose_filter_enter_map(&navigator->filter, frame->map);
    navigator->sighting = sighting;
    navigator->frame = frame;
    navigator->solved = NULL;
    navigator->continues = true;
    navigator->gave_up = false;
    navigator->step = egomotion_predict(&navigator->egomotion, frame);
    navigator->was_hidden = navigator->is_parked && navigator->is_hidden;
    navigator->is_parked =
        sighting->usable && sighting->motion != MOTION_MOVED &&
        sighting->standing_seconds > MAX(PARKED_SECONDS, navigator->step.seconds);
    navigator->is_hidden = sighting->motion == MOTION_UNCLEAR;
    if (navigator->is_parked && !navigator->step.by_odometry)
        navigator->step.motion = (struct uncertain_pose){0};
}

void navigator_look_back(struct navigator *navigator)
{
    const struct pose_filter *filter = &navigator->filter;
    struct resection *resection = &navigator->visual_odometry;
    if (navigator->is_parked || !navigator->sighting->usable ||
        !(filter->believed.exists || filter->challenger.exists))
        return;
    resection_start(resection, resection->camera);
    navigator->continues =
        navigator->egomotion.has_view &&
        egomotion_observe(&navigator->egomotion, navigator->kernels, resection,
                          &navigator->sighting->view.keypoints, &navigator->step);
    navigator->solved = navigator->continues ? resection : NULL;
}

/* How much a frame that does not confirm the believed pose speaks against it. */
static double doubt_of(const struct navigator *navigator, bool expected)
{
    const struct step *step = &navigator->step;
    const double metres = hypot(step->motion.mean.x, step->motion.mean.y);
    /* The view that a robot parked with also returns when it is carried back. */
    if ((navigator->sighting->may_be_kidnapped || navigator->was_carried) && navigator->is_parked)
        return 1;
    if (navigator->is_parked)
        return navigator->is_hidden ? step->seconds / HIDDEN_SECONDS : 0;
    /* What hid the view was the scene itself, if the robot now drives through it. */
    if (navigator->continues && navigator->was_hidden && !step->by_odometry)
        return 1;
    if (navigator->continues)
        return expected ? metres / MISSED_METRES : 0;
    if (!step->by_odometry)
        return 1;
    const int keypoints = MIN(keypoint_count(&navigator->egomotion.keypoints),
                              keypoint_count(&navigator->sighting->view.keypoints));
    const bool is_short =
        metres < SHORT_STEP_METRES && fabs(step->motion.mean.heading) < SHORT_STEP_RADIANS;
    /* After blind frames there is no previous view to match, but the map may have one. */
    const bool ought_to_match = navigator->egomotion.has_view ? is_short : expected;
    return ought_to_match ? keypoints / RICH_KEYPOINTS : 0;
}

void navigator_repeat(struct navigator *navigator, struct location *location)
{
    struct pose_filter *filter = &navigator->filter;
    if (filter->fix_seconds == navigator->egomotion.previous.seconds)
        filter->fix_seconds = navigator->frame->seconds;
    pose_filter_move(filter, &navigator->step.motion, LOST_METRES_BY_ODOMETRY);
    navigator->egomotion.previous = *navigator->frame;
    navigator->egomotion.velocity = (struct pose){0};
    pose_filter_report(filter, navigator->frame->seconds, location);
}

void navigator_end(struct navigator *navigator, const struct pose_measurement *measurement,
                   bool expected, struct location *location)
{
    struct pose_filter *filter = &navigator->filter;
    const struct step *step = &navigator->step;
    const struct sighting *sighting = navigator->sighting;
    const bool is_sure = step->by_odometry || navigator->is_parked;
    const double limit = is_sure ? LOST_METRES_BY_ODOMETRY : LOST_METRES_BY_CAMERA;
    pose_filter_move(filter, &step->motion, limit);
    const bool believed = filter->believed.exists;
    const struct pose correction = pose_filter_measure(
        filter, measurement, doubt_of(navigator, expected), navigator->frame->seconds);
    navigator->gave_up = believed && !filter->believed.exists;
    pose_filter_move(filter, &(struct uncertain_pose){0}, limit); /* a new pose may be vague too */
    /* Where visual odometry was needed, the fix is too weak to tell the velocity. */
    const bool is_visual = navigator->solved == &navigator->visual_odometry && !step->by_odometry;
    const bool is_anchored = navigator->solved && navigator->solved != &navigator->visual_odometry;
    struct egomotion *egomotion = &navigator->egomotion;
    egomotion_learn(egomotion, step, is_visual ? (struct pose){0} : correction);
    egomotion->drifting_metres =
        is_anchored ? 0
                    : egomotion->drifting_metres + hypot(step->motion.mean.x, step->motion.mean.y);
    egomotion->guessed_seconds =
        sighting->usable || step->by_odometry ? 0 : egomotion->guessed_seconds + step->seconds;
    navigator->was_carried = sighting->may_be_kidnapped;
    egomotion_advance(egomotion, navigator->frame,
                      sighting->usable ? &sighting->view.keypoints : NULL, navigator->solved);
    pose_filter_report(filter, navigator->frame->seconds, location);
}
