/* The worker thread: labels and locates each frame. It allocates nothing and touches no disk or
 * socket. */
#include "daemon/pipeline/stages.h"

#include "core/features/blind.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>

static void recognise(const struct frame_buffer *buffer, bool embedding_wanted, struct event *event)
{
    struct recognition *result = &event->recognition;
    if (!buffer->engine) {
        enum room_state state = image_is_blind(&buffer->image) ? ROOM_BLIND : ROOM_UNKNOWN;
        *result = (struct recognition){.state = state, .raw = -1, .best = -1, .room = -1};
        return;
    }
    const struct model_summary *summary = buffer->engine->summary;
    recogniser_step(buffer->engine->recogniser, &buffer->image, &buffer->frame, result);
    if (summary->room_count)
        result->scores = memcpy(event->scores, result->scores, summary->room_count * sizeof(float));
    result->embedding = embedding_wanted ? memcpy(event->embedding, result->embedding,
                                                  summary->embedding_size * sizeof(float))
                                         : NULL;
}

/* `room` holds the previous frame's room: by name, because the model may have changed since. */
static void label(struct pipeline *pipeline, const struct frame_buffer *buffer,
                  char room[MAX_ROOM_NAME_BYTES + 1])
{
    struct event *event = pipeline->labelled;
    event->topic = TOPIC_ROOM;
    event->frame = buffer->frame;
    event->engine = engine_hold(buffer->engine);
    recognise(buffer, pipeline->embedding_wanted, event);
    const char *name = engine_room_name(buffer->engine, event->recognition.room);
    event->recognition.changed = strcmp(room, name ? name : "") != 0;
    if (event->recognition.changed)
        snprintf(room, MAX_ROOM_NAME_BYTES + 1, "%s", name ? name : "");
    pipeline_send(pipeline, &pipeline->labelled);
}

static void locate(struct pipeline *pipeline, const struct frame_buffer *buffer,
                   const struct sighting *sighting, struct placement *placement)
{
    struct location location;
    recogniser_locate(buffer->engine->recogniser, sighting, &buffer->frame, &location);
    recogniser_placement(buffer->engine->recogniser, placement);
    if (placement->map_has_poses)
        pipeline_publish_pose(pipeline, &pipeline->labelled, &buffer->frame, &location);
}

/* The label goes out first, so that it waits for no matching. */
static void work_on(struct pipeline *pipeline, struct frame_buffer *buffer,
                    struct front_end *front_end, char room[MAX_ROOM_NAME_BYTES + 1])
{
    label(pipeline, buffer, room);
    if (pipeline->hints) {
        struct sighting sighting;
        struct placement placement = {0};
        front_end_step(front_end, &buffer->image, &buffer->frame, &sighting);
        if (buffer->engine)
            locate(pipeline, buffer, &sighting, &placement);
        char taught[MAX_ROOM_NAME_BYTES + 1];
        bool is_taught = status_get_taught_room(pipeline->status, taught);
        hints_offer(pipeline->hints, &sighting, &buffer->frame, &placement,
                    is_taught ? taught : room);
    }
    engine_release(&buffer->engine);
    pipeline->frames_labelled++;
}

void *worker_run(void *context)
{
    struct pipeline *pipeline = context;
    char room[MAX_ROOM_NAME_BYTES + 1] = "";
    struct error error;
    struct front_end *front_end = front_end_new(&error);
    if (!front_end) {
        pipeline_fail(pipeline, &error);
        queue_close(pipeline->frames);
        return NULL;
    }
    for (;;) {
        if (queue_pop(pipeline->frames, &pipeline->worked_on))
            work_on(pipeline, pipeline->worked_on, front_end, room);
        else if (queue_is_finished(pipeline->frames))
            break;
        else
            poll(&(struct pollfd){.fd = queue_doorbell(pipeline->frames), .events = POLLIN}, 1, -1);
    }
    front_end_free(front_end);
    pipeline_advance(pipeline, PIPELINE_OVER);
    return NULL;
}
