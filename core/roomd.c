/* libroomd's public face over the model, image fitting and the recogniser. */
#include "core/roomd.h"

#include "core/base/limits.h"
#include "core/frame/odometry.h"
#include "core/localiser/recogniser.h"
#include "core/tour/names.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct roomd {
    struct model *model;
    const struct model_summary *summary;
    struct recogniser *recogniser;
    struct front_end *front_end;
    struct image image;
    struct frame frame;         /* the last picture's; then the odometry and map of the next */
    struct frame with_odometry; /* the last that had any */
    struct location location;
};

static bool pass_on(const struct error *cause, struct roomd_error *error)
{
    if (error)
        snprintf(error->message, sizeof error->message, "%s", cause->message);
    return false;
}

/* A model's recipe is text with decimal points, whatever locale the program has chosen. */
static struct model *load_in_c_locale(const char *path, struct error *error)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        fail(error, "out of memory");
        return NULL;
    }
    locale_t callers = uselocale(plain);
    struct model *model = model_load(path, error);
    uselocale(callers);
    freelocale(plain);
    return model;
}

static bool load(struct roomd *roomd, const char *path, struct error *error)
{
    roomd->model = load_in_c_locale(path, error);
    if (!roomd->model)
        return false;
    roomd->summary = model_summary(roomd->model);
    if (!(roomd->recogniser = recogniser_new(roomd->model, error)))
        return false;
    const struct framing *framing = &roomd->summary->framing;
    roomd_reset(roomd);
    return (roomd->front_end = front_end_new(error)) &&
           image_new(&roomd->image, framing->width, framing->height, error);
}

struct roomd *roomd_new(const char *model_path, struct roomd_error *error)
{
    struct error cause;
    struct roomd *roomd = allocate(1, sizeof *roomd, &cause);
    if (roomd && load(roomd, model_path, &cause))
        return roomd;
    roomd_free(roomd);
    pass_on(&cause, error);
    return NULL;
}

void roomd_free(struct roomd *roomd)
{
    if (!roomd)
        return;
    image_free(&roomd->image);
    front_end_free(roomd->front_end);
    recogniser_free(roomd->recogniser);
    model_free(roomd->model);
    free(roomd);
}

int roomd_room_count(const struct roomd *roomd)
{
    return roomd->summary->room_count;
}

const char *roomd_room_name(const struct roomd *roomd, int index)
{
    return index >= 0 && index < roomd_room_count(roomd) ? roomd->summary->rooms[index].name : NULL;
}

static bool fit(struct roomd *roomd, const struct roomd_picture *picture, struct error *error)
{
    struct image source = {picture->width, picture->height,
                           picture->stride ? picture->stride : picture->width,
                           (uint8_t *)picture->pixels};
    if (!source.pixels)
        return fail(error, "the picture has no pixels");
    if (source.width < 1 || source.width > MAX_IMAGE_SIDE || source.height < 1 ||
        source.height > MAX_IMAGE_SIDE || source.stride < source.width)
        return fail(error, "a picture cannot be %dx%d with a stride of %d", source.width,
                    source.height, source.stride);
    return crop_fit(&source, (double)source.width / source.height,
                    &roomd->summary->recipe.camera.crop, roomd->summary->framing.aspect,
                    &roomd->image, error);
}

static void note_odometry(struct roomd *roomd)
{
    struct frame *frame = &roomd->frame;
    const struct frame *before = &roomd->with_odometry;
    if (!frame->has_odometry)
        return;
    frame->odometry_epoch +=
        before->has_odometry &&
        odometry_has_reset(before->odometry, frame->odometry, frame->seconds - before->seconds);
    roomd->with_odometry = *frame;
}

static void follow(struct roomd *roomd, double seconds, struct recognition *recognition)
{
    struct frame *frame = &roomd->frame;
    struct perception perception;
    frame->seconds = seconds;
    note_odometry(roomd);
    recogniser_step(roomd->recogniser, roomd->summary->map.keyframe_count ? roomd->front_end : NULL,
                    &roomd->image, frame, &perception, NULL, NULL);
    *recognition = perception.recognition;
    roomd->location = perception.location;
    frame->follows_cut = frame->has_odometry = false;
}

static bool step(struct roomd *roomd, double seconds, struct roomd_result *result,
                 struct error *error)
{
    if (!isfinite(seconds))
        return fail(error, "the time of capture is not a finite number");
    struct recognition recognition;
    follow(roomd, seconds, &recognition);
    *result = (struct roomd_result){
        .state = room_state_name(recognition.state),
        .room = roomd_room_name(roomd, recognition.room),
        .best = roomd_room_name(roomd, recognition.best),
        .raw = roomd_room_name(roomd, recognition.raw),
        .changed = recognition.changed,
        .confidence = recognition.confidence,
        .scores = recognition.scores,
        .embedding = recognition.embedding,
        .embedding_size = roomd->summary->embedding_size,
    };
    return true;
}

bool roomd_recognise(struct roomd *roomd, const struct roomd_picture *picture, double seconds,
                     struct roomd_result *result, struct roomd_error *error)
{
    struct error cause;
    return (fit(roomd, picture, &cause) && step(roomd, seconds, result, &cause)) ||
           pass_on(&cause, error);
}

bool roomd_recognise_file(struct roomd *roomd, const char *path, double seconds,
                          struct roomd_result *result, struct roomd_error *error)
{
    struct error cause;
    return (crop_load(path, &roomd->summary->recipe.camera.crop, roomd->summary->framing.aspect,
                      &roomd->image, &cause) &&
            step(roomd, seconds, result, &cause)) ||
           pass_on(&cause, error);
}

void roomd_get_pose(const struct roomd *roomd, struct roomd_pose *pose)
{
    const struct location *location = &roomd->location;
    const struct pose mean = location->pose.mean;
    *pose = (struct roomd_pose){
        location->located, *location->map ? location->map : NULL, mean.x, mean.y,
        mean.heading,      .fix_age = location->fix_age};
    memcpy(pose->covariance, location->pose.covariance, sizeof pose->covariance);
}

bool roomd_set_odometry(struct roomd *roomd, double x, double y, double heading,
                        struct roomd_error *error)
{
    roomd->frame.has_odometry = isfinite(x + y + heading);
    roomd->frame.odometry = (struct pose){x, y, heading};
    return roomd->frame.has_odometry ||
           pass_on(&(struct error){"the odometry is not three finite numbers"}, error);
}

bool roomd_set_map(struct roomd *roomd, const char *name, struct roomd_error *error)
{
    struct error cause;
    char clean[MAX_MAP_NAME_BYTES + 1] = "";
    if (!map_name_clean(name ? name : "", clean, &cause))
        return pass_on(&cause, error);
    memcpy(roomd->frame.map, clean, sizeof clean);
    return true;
}

void roomd_reset(struct roomd *roomd)
{
    recogniser_reset(roomd->recogniser);
    roomd->frame.follows_cut = true;
    roomd->location = (struct location){.fix_age = NAN};
}
