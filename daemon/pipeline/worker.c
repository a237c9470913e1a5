/* The worker thread: labels and locates each frame. It allocates nothing and touches no disk or
 * socket. */
#include "daemon/pipeline/stages.h"

#include "core/features/blind.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>

struct worker {
    struct pipeline *pipeline;
    struct front_end *front_end; /* NULL on the light path */
    /* The previous frame's room: by name, because the model may have changed since. */
    char room[MAX_ROOM_NAME_BYTES + 1];
};

static void publish_label(void *context, const struct recognition *recognition)
{
    struct worker *worker = context;
    struct pipeline *pipeline = worker->pipeline;
    const struct frame_buffer *buffer = pipeline->worked_on;
    struct event *event = pipeline->labelled;
    struct recognition *copy = &event->recognition;
    event->topic = TOPIC_ROOM;
    event->frame = buffer->frame;
    event->engine = engine_hold(buffer->engine);
    *copy = *recognition;
    if (buffer->engine) {
        const struct model_summary *summary = buffer->engine->summary;
        if (summary->room_count)
            copy->scores = memcpy(event->scores, copy->scores, summary->room_count * sizeof(float));
        copy->embedding =
            pipeline->embedding_wanted
                ? memcpy(event->embedding, copy->embedding, summary->embedding_size * sizeof(float))
                : NULL;
    }
    const char *name = engine_room_name(buffer->engine, copy->room);
    copy->changed = strcmp(worker->room, name ? name : "") != 0;
    if (copy->changed)
        snprintf(worker->room, sizeof worker->room, "%s", name ? name : "");
    pipeline_send(pipeline, &pipeline->labelled);
}

static void work_with_model(struct worker *worker, const struct frame_buffer *buffer,
                            struct perception *perception, struct placement *placement)
{
    struct pipeline *pipeline = worker->pipeline;
    struct recogniser *recogniser = buffer->engine->recogniser;
    recogniser_step(recogniser, worker->front_end, &buffer->image, &buffer->frame, perception,
                    publish_label, worker);
    if (!worker->front_end)
        return;
    recogniser_placement(recogniser, placement);
    if (placement->map_has_poses)
        pipeline_publish_pose(pipeline, &pipeline->labelled, &buffer->frame, &perception->location);
}

static void work_without_model(struct worker *worker, const struct frame_buffer *buffer,
                               struct sighting *sighting)
{
    const enum room_state state = image_is_blind(&buffer->image) ? ROOM_BLIND : ROOM_UNKNOWN;
    publish_label(worker, &(struct recognition){.state = state, .raw = -1, .best = -1, .room = -1});
    if (worker->front_end)
        front_end_step(worker->front_end, &buffer->image, &buffer->frame, sighting);
}

static void work(struct worker *worker)
{
    struct pipeline *pipeline = worker->pipeline;
    struct frame_buffer *buffer = pipeline->worked_on;
    struct perception perception;
    struct placement placement = {0};
    if (buffer->engine)
        work_with_model(worker, buffer, &perception, &placement);
    else
        work_without_model(worker, buffer, &perception.sighting);
    if (pipeline->hints) {
        char taught[MAX_ROOM_NAME_BYTES + 1];
        bool is_taught = status_get_taught_room(pipeline->status, taught);
        hints_offer(pipeline->hints, &perception.sighting, &buffer->frame, &placement,
                    is_taught ? taught : worker->room);
    }
    engine_release(&buffer->engine);
    pipeline->frames_labelled++;
}

void *worker_run(void *context)
{
    struct pipeline *pipeline = context;
    struct worker worker = {.pipeline = pipeline};
    struct error error;
    if (pipeline->hints && !(worker.front_end = front_end_new(&error))) {
        pipeline_fail(pipeline, &error);
        queue_close(pipeline->frames);
        return NULL;
    }
    for (;;) {
        if (queue_pop(pipeline->frames, &pipeline->worked_on))
            work(&worker);
        else if (queue_is_finished(pipeline->frames))
            break;
        else
            poll(&(struct pollfd){.fd = queue_doorbell(pipeline->frames), .events = POLLIN}, 1, -1);
    }
    front_end_free(worker.front_end);
    pipeline_advance(pipeline, PIPELINE_OVER);
    return NULL;
}
