/* A subscription that knows whether what it last heard still holds. It finds the daemon, and finds
 * it again after a restart. Under every client in C. One thread at a time. */
#pragma once

#include "wire/address.h"
#include "wire/fields.h"
#include "wire/message.h"

/* What holds now. Times are seconds on this machine's CLOCK_MONOTONIC. */
struct feed_view {
    bool alive;
    struct error problem;     /* why it is not alive */
    struct endpoint endpoint; /* where it publishes */
    char run[32];
    const json_t *status; /* NULL unless alive and heard */
    const json_t *room;   /* NULL unless alive and recent */
    double room_captured, room_expires;
    const json_t *pose; /* NULL unless alive and recent */
    double pose_captured, pose_expires;
};

/* Valid until the next call. */
struct feed_message {
    json_t *fields; /* NULL if there is no message */
    enum topic topic;
    double captured;
};

struct feed;

/* `topics` has the bit 1 << topic for each one wanted; `status` is always among them. The daemon
 * need not run yet. Fails on an unusable address. */
struct feed *feed_new(const struct address *address, unsigned topics, struct error *error);
void feed_free(struct feed *feed);

/* Waits for a message, a change of the view, or the time `deadline`. It may return sooner.
 * False once `stop_fd`, which may be -1, is readable. */
bool feed_next(struct feed *feed, int stop_fd, double deadline, struct feed_message *message);

const struct feed_view *feed_view(const struct feed *feed);
const struct address *feed_address(const struct feed *feed);
