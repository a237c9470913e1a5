#include "daemon/control/caller.h"

#include "core/base/numbers.h"
#include "daemon/sockets/json.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_FRAMES_KEPT = MAX_ENVELOPE_FRAMES + 2 };

/* Returns how many frames the message had; the last kept one takes all further ones. */
static int receive_frames(void *socket, zmq_msg_t frames[MAX_FRAMES_KEPT])
{
    int count = 0;
    for (bool more = true; more; count++) {
        zmq_msg_t *frame = &frames[MIN(count, MAX_FRAMES_KEPT - 1)];
        if (zmq_msg_recv(frame, socket, ZMQ_DONTWAIT) < 0)
            break;
        more = zmq_msg_more(frame);
    }
    return count;
}

/* A DEALER client may send no blank frame. */
static int envelope_length(zmq_msg_t *frames, int count)
{
    for (int index = 1; index < MIN(count - 1, MAX_ENVELOPE_FRAMES); index++)
        if (!zmq_msg_size(&frames[index]))
            return index + 1;
    return 1;
}

static void split_call(struct call *call, zmq_msg_t *frames, int count)
{
    struct caller *caller = &call->caller;
    caller->frame_count = envelope_length(frames, count);
    for (int index = 0; index < caller->frame_count; index++) {
        size_t size = MIN(zmq_msg_size(&frames[index]), MAX_ENVELOPE_BYTES);
        memcpy(caller->frames[index].bytes, zmq_msg_data(&frames[index]), size);
        caller->frames[index].size = size;
    }
    call->body_count = count - caller->frame_count;
    zmq_msg_init(&call->text);
    zmq_msg_init(&call->attachment);
    zmq_msg_move(&call->text, &frames[caller->frame_count]);
    zmq_msg_move(&call->attachment, &frames[caller->frame_count + 1]);
}

bool call_receive(struct call *call, void *socket)
{
    zmq_msg_t frames[MAX_FRAMES_KEPT];
    for (int index = 0; index < MAX_FRAMES_KEPT; index++)
        zmq_msg_init(&frames[index]);
    int count = receive_frames(socket, frames);
    if (count)
        split_call(call, frames, count);
    for (int index = 0; index < MAX_FRAMES_KEPT; index++)
        zmq_msg_close(&frames[index]);
    return count > 0;
}

void call_close(struct call *call)
{
    zmq_msg_close(&call->text);
    zmq_msg_close(&call->attachment);
}

static void reply(const struct caller *caller, void *socket, bool ok, json_t *fields,
                  const struct attachment *attachment)
{
    json_t *object = json_pack("{sisb}", "v", PROTOCOL_VERSION, "ok", ok);
    json_object_update_new(object, fields);
    char *text = json_dumps(object, JSON_ONE_LINE);
    json_decref(object);
    if (!text)
        return;
    for (int index = 0; index < caller->frame_count; index++)
        zmq_send(socket, caller->frames[index].bytes, caller->frames[index].size,
                 ZMQ_DONTWAIT | ZMQ_SNDMORE);
    zmq_send(socket, text, strlen(text), ZMQ_DONTWAIT | (attachment ? ZMQ_SNDMORE : 0));
    if (attachment)
        zmq_send(socket, attachment->bytes, attachment->size, ZMQ_DONTWAIT);
    free(text);
}

void caller_answer(const struct caller *caller, void *socket, json_t *fields,
                   const struct attachment *attachment)
{
    reply(caller, socket, true, fields, attachment);
}

void caller_refuse(const struct caller *caller, void *socket, const struct error *error)
{
    reply(caller, socket, false, json_pack("{so}", "error", json_text(error->message)), NULL);
}
