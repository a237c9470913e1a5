/* What all sources share: telling their kind by name, thinning, waiting and rotation. */
#include "core/base/clock.h"
#include "core/base/numbers.h"
#include "core/tour/listing.h"
#include "daemon/sockets/gate.h"
#include "daemon/sources/kind.h"
#include "devices/modes.h"

#include <errno.h>
#include <libyuv/rotate.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

/* Cameras give a few bad frames as they start. */
#define DAMAGE_PATIENCE_SECONDS 1.0
#define SILENCE_LIMIT_SECONDS 4.0

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static const struct source_kind *kind_of(const char *name)
{
    if (starts_with(name, PUSHED_PREFIX))
        return &pushed_kind;
    if (strcmp(name, "-") == 0)
        return &video_kind;
    struct stat status;
    if (stat(name, &status) == 0) {
        if (S_ISCHR(status.st_mode))
            return &camera_kind;
        bool is_y4m_file = S_ISREG(status.st_mode) &&
                           (entry_kind_of(name) == ENTRY_Y4M || starts_with(name, "/dev/stdin"));
        return is_y4m_file || S_ISFIFO(status.st_mode) ? &video_kind : &tour_kind;
    }
    /* A camera that is unplugged, perhaps behind a link of the user's. */
    char target[sizeof "/dev/shm/"] = "";
    const char *path = readlink(name, target, sizeof target - 1) > 0 ? target : name;
    bool is_device = starts_with(name, "/dev/") || starts_with(path, "/dev/");
    return is_device && !starts_with(path, "/dev/shm/") ? &camera_kind : &tour_kind;
}

static bool check_values(const struct source_settings *settings, struct error *error)
{
    if (settings->rotation % 90 || settings->rotation < 0 || settings->rotation > 270)
        return fail(error, "rotation is 0, 90, 180 or 270, not %d", settings->rotation);
    if (!(settings->fps > 0))
        return fail(error, "the frame rate must be above 0");
    return camera_mode_parse(settings->mode, &(struct camera_mode){0}, error) &&
           camera_setup_change(&(struct camera_setup){0}, settings->mount, settings->crop, error);
}

bool source_check(const struct source_settings *settings, struct error *error)
{
    if (kind_of(settings->name) == &pushed_kind)
        return check_values(settings, error) &&
               gate_check(settings->gate, settings->name + strlen(PUSHED_PREFIX), error);
    /* Opening a named pipe would wake its writer. A camera is left alone until a frame is due. */
    struct stat status;
    if (stat(settings->name, &status) == 0 && S_ISFIFO(status.st_mode))
        return check_values(settings, error);
    struct source *source = source_open(settings, error);
    bool opened = source;
    source_free(source);
    return opened;
}

struct source *source_open(const struct source_settings *settings, struct error *error)
{
    if (!check_values(settings, error))
        return NULL;
    const struct source_kind *kind = kind_of(settings->name);
    size_t shared_size = ROUND_UP(sizeof(struct source), sizeof(max_align_t));
    size_t name_size = strlen(settings->name) + 1;
    struct source *source = allocate(1, shared_size + kind->size + name_size, error);
    if (!source)
        return NULL;
    source->kind = kind;
    source->self = (char *)source + shared_size;
    source->settings = *settings;
    source->settings.name = memcpy((char *)source->self + kind->size, settings->name, name_size);
    source->has_own_mount = settings->mount && *settings->mount;
    source->has_own_crop = settings->crop && *settings->crop;
    source->thinner = thinner_at(settings->fps);
    condition_start(&source->condition,
                    strcmp(settings->name, "-") ? source->settings.name : "standard input",
                    settings->log);
    camera_setup_change(&source->condition.status.camera, settings->mount, settings->crop, error);
    source->stop_descriptor = eventfd(0, EFD_CLOEXEC);
    if (source->stop_descriptor < 0) {
        fail(error, "cannot make an event descriptor: %s", strerror(errno));
        free(source);
        return NULL;
    }
    if (!kind->open(source, error)) {
        source_free(source);
        return NULL;
    }
    if (source->is_live)
        source->condition.silence_limit = SILENCE_LIMIT_SECONDS + 2 / settings->fps;
    return source;
}

void source_free(struct source *source)
{
    if (!source)
        return;
    source->kind->close(source);
    close(source->stop_descriptor);
    image_free(&source->unturned);
    free(source);
}

bool source_is_live(const struct source *source)
{
    return source->is_live;
}

bool source_may_be_recording(const struct source *source)
{
    const char *name = source->settings.name;
    return source->is_live && source->kind == &video_kind &&
           (!strcmp(name, "-") || starts_with(name, "/dev/stdin") || starts_with(name, "/dev/fd/"));
}

static double turned_aspect(const struct source *source, double aspect)
{
    return source->settings.rotation % 180 && aspect > 0 ? 1 / aspect : aspect;
}

enum source_result source_next(struct source *source, struct frame *frame, struct error *error)
{
    if (atomic_load(&source->is_stopped))
        return SOURCE_ENDED;
    *frame = (struct frame){0};
    enum source_result result = source->kind->next(source, frame, error);
    frame->camera.aspect = turned_aspect(source, frame->camera.aspect);
    return result;
}

static enum source_result read_turned(struct source *source, double aspect,
                                      const struct image *target, struct error *error)
{
    struct image *unturned = &source->unturned;
    bool swaps_sides = source->settings.rotation % 180;
    if (!image_resize(unturned, swaps_sides ? target->height : target->width,
                      swaps_sides ? target->width : target->height, error))
        return SOURCE_FAILED;
    enum source_result result =
        source->kind->read(source, turned_aspect(source, aspect), unturned, error);
    if (result == SOURCE_FRAME)
        RotatePlane(unturned->pixels, unturned->stride, target->pixels, target->stride,
                    unturned->width, unturned->height, source->settings.rotation);
    return result;
}

enum source_result source_read(struct source *source, double aspect, const struct image *target,
                               struct error *error)
{
    enum source_result result = source->settings.rotation
                                    ? read_turned(source, aspect, target, error)
                                    : source->kind->read(source, aspect, target, error);
    if (result == SOURCE_DAMAGED) {
        source_note_damage(source, error->message);
        source->frame_is_owed = true;
    }
    return result;
}

/* A replay may repeat a picture as long as it likes. */
static bool check_not_frozen(struct source *source, const struct image *view,
                             const struct frame *frame, struct error *error)
{
    if (!source->is_live || !source->settings.frozen_after)
        return true;
    const double share =
        freeze_step(&source->freeze, view, frame,
                    source->is_simulated ? INFINITY : source->settings.frozen_after);
    if (!share)
        return true;
    fail(error,
         "%s of the picture from %s is frozen: restart the camera or its driver. If it is a "
         "simulator or a compressed stream at rest, give roomd odometry or set frozen_after = 0",
         share < 1 ? "part" : "all", source->condition.name);
    condition_trouble(&source->condition, SOURCE_FROZEN, error->message);
    return false;
}

static struct camera_setup setup_in_use(struct source *source, const struct camera_setup *trained)
{
    struct camera_setup setup = source->condition.status.camera;
    if (!source->has_own_mount)
        setup.mount = trained ? trained->mount : MOUNT_FORWARD;
    if (!source->has_own_crop)
        setup.crop = trained ? trained->crop : (struct crop){0};
    condition_set_camera(&source->condition, &setup);
    return setup;
}

enum source_result source_read_view(struct source *source, const struct camera_setup *trained,
                                    double aspect, const struct image *target, struct frame *frame,
                                    struct error *error)
{
    const struct camera_setup setup = setup_in_use(source, trained);
    frame->camera.mount = setup.mount;
    frame->camera.aspect = crop_aspect(&setup.crop, frame->camera.aspect);
    struct cropping cropping;
    if (!crop_begin(&cropping, &setup.crop, aspect, target, error))
        return SOURCE_FAILED;
    enum source_result result = source_read(source, cropping.aspect, &cropping.whole, error);
    crop_end(&cropping);
    if (result == SOURCE_FRAME && !check_not_frozen(source, target, frame, error))
        return SOURCE_DAMAGED;
    if (result == SOURCE_FRAME)
        condition_good_frame(&source->condition);
    return result;
}

void source_stop(struct source *source)
{
    atomic_store(&source->is_stopped, true);
    eventfd_write(source->stop_descriptor, 1);
}

void source_status(struct source *source, struct source_status *status)
{
    condition_get(&source->condition, status);
}

bool source_frame_is_due(struct source *source, double seconds)
{
    bool is_due = thinner_keeps(&source->thinner, seconds) || source->frame_is_owed;
    source->frame_is_owed = false;
    return is_due;
}

void source_note_damage(struct source *source, const char *cause)
{
    /* Whoever is writing a producer should see at once why its first frame was refused. */
    bool is_first = source->kind == &pushed_kind && source->condition.status.state != SOURCE_OK;
    condition_damaged_frame(&source->condition, cause, is_first ? 0 : DAMAGE_PATIENCE_SECONDS);
}

bool source_wait(struct source *source, int descriptor, double seconds)
{
    struct pollfd waits[] = {{source->stop_descriptor, POLLIN, 0}, {descriptor, POLLIN, 0}};
    int64_t deadline = clock_nanoseconds(CLOCK_MONOTONIC) + seconds * NANOSECONDS_PER_SECOND;
    for (int64_t left; (left = deadline - clock_nanoseconds(CLOCK_MONOTONIC)) > 0;) {
        struct timespec timeout = {left / NANOSECONDS_PER_SECOND, left % NANOSECONDS_PER_SECOND};
        if (ppoll(waits, COUNT_OF(waits), &timeout, NULL) >= 0 || errno != EINTR)
            break;
    }
    return !atomic_load(&source->is_stopped);
}

void source_stamp_frame(struct frame *frame, int64_t age)
{
    frame->monotonic = clock_nanoseconds(CLOCK_MONOTONIC) - age;
    frame->stamp = clock_nanoseconds(CLOCK_REALTIME) - age;
}
