/* ZeroMQ's authentication handler (ZAP, RFC 27). Without one, CURVE admits every client that
 * knows the daemon's public key. */
#pragma once

#include "core/base/error.h"

struct zap_handler;

/* Admits the public keys in `folder`, which it reads again for each new connection. */
struct zap_handler *zap_handler_new(void *context, const char *folder, struct error *error);
/* After zmq_ctx_shutdown(), which ends its thread. */
void zap_handler_free(struct zap_handler *zap_handler);
