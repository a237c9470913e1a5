/* ZeroMQ's authentication handler (ZAP, RFC 27). Without one, CURVE admits every client that
 * knows the daemon's public key. */
#pragma once

#include "core/base/error.h"

struct doorman;

/* Admits the public keys in `folder`, which it reads again for each new connection. */
struct doorman *doorman_new(void *context, const char *folder, struct error *error);
/* After zmq_ctx_shutdown(), which ends its thread. */
void doorman_free(struct doorman *doorman);
