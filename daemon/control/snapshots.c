#include "daemon/control/snapshots.h"

#include "core/base/clock.h"
#include "core/image/codec.h"
#include "daemon/sockets/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { JPEG_QUALITY = 85 };

bool snapshots_add(struct snapshots *snapshots, const struct caller *caller, bool png,
                   struct error *error)
{
    if (snapshots->count == MAX_WAITERS)
        return fail(error, "%d clients are already waiting for a picture", MAX_WAITERS);
    if (!snapshots->count) {
        snapshots->ticket = snapshots->ticket % INT_MAX + 1;
        pipeline_set_tap(snapshots->pipeline, TAP_SNAPSHOT, snapshots->ticket);
    }
    snapshots->waiting[snapshots->count++] =
        (struct waiter){*caller, png, clock_seconds(CLOCK_MONOTONIC) + snapshots->patience};
    return true;
}

static json_t *describe(const struct frame_buffer *buffer, bool png)
{
    const struct image *image = &buffer->image;
    double aspect = buffer->frame.camera.aspect > 0 ? buffer->frame.camera.aspect
                                                    : (double)image->width / image->height;
    return json_pack("{sIsosisisoss}", "frame", (json_int_t)buffer->frame.number, "stamp",
                     stamp_to_json(buffer->frame.stamp), "width", image->width, "height",
                     image->height, "aspect", json_rounded(aspect, 4), "format",
                     png ? "png" : "jpeg");
}

static void show(struct snapshots *snapshots, const struct frame_buffer *buffer, bool png)
{
    struct attachment picture = {0};
    struct error error;
    for (int index = 0; index < snapshots->count; index++) {
        const struct waiter *waiter = &snapshots->waiting[index];
        if (waiter->png != png)
            continue;
        if (!picture.bytes)
            picture.bytes =
                png ? image_encode_png(&buffer->image, &picture.size, &error)
                    : image_encode_jpeg(&buffer->image, JPEG_QUALITY, &picture.size, &error);
        if (picture.bytes)
            caller_answer(&waiter->caller, snapshots->socket, describe(buffer, png), &picture);
        else
            caller_refuse(&waiter->caller, snapshots->socket, &error);
    }
    free(picture.bytes);
}

static void refuse_oldest(struct snapshots *snapshots, const struct error *error)
{
    caller_refuse(&snapshots->waiting[0].caller, snapshots->socket, error);
    memmove(snapshots->waiting, snapshots->waiting + 1,
            --snapshots->count * sizeof *snapshots->waiting);
}

double snapshots_serve(struct snapshots *snapshots)
{
    const struct frame_buffer *buffer = pipeline_read_tap(snapshots->pipeline, TAP_SNAPSHOT);
    if (buffer) {
        show(snapshots, buffer, false);
        show(snapshots, buffer, true);
        snapshots->count = 0;
    }
    double now = clock_seconds(CLOCK_MONOTONIC);
    while (snapshots->count && now >= snapshots->waiting[0].deadline) {
        struct source_status source;
        struct error error;
        source_status(snapshots->source, &source);
        fail(&error, "no frame came within %.0f s%s%s", snapshots->patience,
             *source.advice ? ": " : "", source.advice);
        refuse_oldest(snapshots, &error);
    }
    if (snapshots->count)
        return snapshots->waiting[0].deadline - now;
    pipeline_set_tap(snapshots->pipeline, TAP_SNAPSHOT, 0);
    return INFINITY;
}

void snapshots_dismiss(struct snapshots *snapshots)
{
    while (snapshots->count)
        refuse_oldest(snapshots, &(struct error){"roomd is stopping"});
}
