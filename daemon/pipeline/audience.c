/* Who subscribes to what, as the publishing socket reports it. */
#include "core/base/clock.h"
#include "core/base/numbers.h"
#include "daemon/pipeline/stages.h"

#include <string.h>
#include <zmq.h>

/* A subscriber's other subscriptions follow its first within this time. */
static const double SUBSCRIBING_TIME = 0.05;

/* XPUB reports a prefix for each subscriber that comes, and when its last one goes. */
static void note(struct audience *audience, bool comes, const char *prefix, size_t length)
{
    static const char embedding[] = "embedding {";
    length = MIN(length, sizeof embedding - 1);
    if (!memcmp(prefix, embedding, length)) {
        audience->embedding_prefixes &= ~(1U << length);
        audience->embedding_prefixes |= (unsigned)comes << length;
    }
    bool only_status = length && *prefix == *topic_name(TOPIC_STATUS);
    audience->has_newcomer |= comes && only_status;
    if (comes && !only_status)
        audience->ready_at =
            MIN(audience->ready_at, clock_seconds(CLOCK_MONOTONIC) + SUBSCRIBING_TIME);
}

void audience_listen(struct audience *audience, void *socket)
{
    char event[16];
    for (int count = 0; count < SUBSCRIPTIONS_AT_ONCE; count++) {
        int size = zmq_recv(socket, event, sizeof event, ZMQ_DONTWAIT);
        if (size < 0)
            break;
        if (size > 0 && (*event == 0 || *event == 1))
            note(audience, *event, event + 1, size - 1);
    }
}
