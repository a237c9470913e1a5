/* The client's side of the control protocol. docs/messages.md lists the commands. */
#pragma once

#include "wire/address.h"
#include "wire/message.h"

enum { MAX_REQUEST_BYTES = 16 << 10, MAX_ATTACHMENT_BYTES = 128 << 20 };

#define USUAL_TEACHING_SECONDS 120.0
#define MIN_TEACHING_SECONDS 0.1
#define MAX_TEACHING_SECONDS 86400.0

/* The second frame of a request or a reply: a model, or a picture. */
struct attachment {
    uint8_t *bytes;
    size_t size;
};

struct control_request {
    const char *command;
    json_t *arguments;           /* an object, which the call releases; or NULL */
    struct attachment sent;      /* optional */
    struct attachment *received; /* optional; free() its bytes */
    double timeout;              /* in seconds; 0 for the usual 30 */
};

/* One exchange over a connection of its own, so that any thread may call it, and a daemon may
 * restart between calls. Returns the reply, to json_decref(); or NULL and why, which for a refusal
 * is the daemon's own message. Fails at once if no daemon listens at an ipc endpoint. */
json_t *control_call(const struct address *address, const struct control_request *request,
                     struct error *error);

/* The same for a command with no attachments. */
json_t *control_ask(const struct address *address, const char *command, json_t *arguments,
                    struct error *error);
