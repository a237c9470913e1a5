/* Requests and replies on a ROUTER socket, which lets a reply wait while others are served. */
#pragma once

#include "wire/control.h"

#include <zmq.h>

enum { MAX_ENVELOPE_FRAMES = 3, MAX_ENVELOPE_BYTES = 255 };

/* The way back to a client: its routing id, and from a REQ socket a request id and a blank. */
struct caller {
    int frame_count;
    struct {
        uint8_t bytes[MAX_ENVELOPE_BYTES];
        size_t size;
    } frames[MAX_ENVELOPE_FRAMES];
};

struct call {
    struct caller caller;
    zmq_msg_t text, attachment;
    int body_count; /* 1 or 2 in a proper request */
};

/* Never waits. After true, call_close(). */
bool call_receive(struct call *call, void *socket);
void call_close(struct call *call);

/* Takes `fields`. `attachment` may be NULL. Neither waits: a client that reads nothing loses its
 * replies. */
void caller_answer(const struct caller *caller, void *socket, json_t *fields,
                   const struct attachment *attachment);
void caller_refuse(const struct caller *caller, void *socket, const struct error *error);
