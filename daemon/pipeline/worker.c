/* The worker thread: recognises each frame. It allocates nothing and touches no disk or socket. */
#include "daemon/pipeline/stages.h"

#include "core/features/blind.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>

static void recognise(const struct frame_buffer *view, bool embedding_wanted, struct event *news)
{
    struct recognition *result = &news->recognition;
    if (!view->engine) {
        enum room_state state = image_is_blind(&view->image) ? ROOM_BLIND : ROOM_UNKNOWN;
        *result = (struct recognition){.state = state, .raw = -1, .best = -1, .room = -1};
        return;
    }
    const struct model_summary *summary = view->engine->summary;
    recogniser_step(view->engine->recogniser, &view->image, &view->frame, result);
    if (summary->room_count)
        result->scores = memcpy(news->scores, result->scores, summary->room_count * sizeof(float));
    result->embedding = embedding_wanted ? memcpy(news->embedding, result->embedding,
                                                  summary->embedding_size * sizeof(float))
                                         : NULL;
}

/* `room` holds the previous frame's room: by name, because the model may have changed since. */
static void work_on(struct pipeline *pipeline, struct frame_buffer *view,
                    struct front_end *front_end, char room[MAX_ROOM_NAME_BYTES + 1])
{
    struct event *news = pipeline->labelled;
    news->topic = TOPIC_ROOM;
    news->frame = view->frame;
    recognise(view, pipeline->embedding_wanted, news);
    const char *name = engine_room_name(view->engine, news->recognition.room);
    news->recognition.changed = strcmp(room, name ? name : "") != 0;
    if (news->recognition.changed)
        snprintf(room, MAX_ROOM_NAME_BYTES + 1, "%s", name ? name : "");
    news->engine = view->engine;
    view->engine = NULL;
    pipeline_send(pipeline, &pipeline->labelled);

    if (pipeline->hints) {
        struct sighting sighting;
        front_end_step(front_end, &view->image, &view->frame, &sighting);
        hints_offer(pipeline->hints, &sighting, &view->frame, room);
    }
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
        queue_close(pipeline->views);
        return NULL;
    }
    for (;;) {
        if (queue_pop(pipeline->views, &pipeline->worked_on))
            work_on(pipeline, pipeline->worked_on, front_end, room);
        else if (queue_is_finished(pipeline->views))
            break;
        else
            poll(&(struct pollfd){.fd = queue_doorbell(pipeline->views), .events = POLLIN}, 1, -1);
    }
    front_end_free(front_end);
    pipeline_advance(pipeline, PIPELINE_OVER);
    return NULL;
}
