/* Records the frames of the room that was named, on the main thread, so that a slow disk never
 * holds up a label. One tour lasts from the first room named until recording stops. */
#pragma once

#include "daemon/pipeline/pipeline.h"
#include "daemon/pipeline/teaching_status.h"
#include "daemon/teaching/library.h"

struct recorder;

struct recorder *recorder_new(const struct settings *settings, struct pipeline *pipeline,
                              struct library *library, struct error *error);
/* Stops first. */
void recorder_free(struct recorder *recorder);

/* `room` is clean, or empty for an unnamed drive. A room already taught in another letter case
 * keeps its spelling. */
bool recorder_teach(struct recorder *recorder, const char *room, double seconds,
                    struct error *error);

/* Commits what is under way. Fails if that was lost, or if recording had broken off since the last
 * call. */
bool recorder_stop(struct recorder *recorder, struct error *error);

/* The present recording, or the last. */
const struct recording *recorder_recording(const struct recorder *recorder);
bool recorder_is_running(const struct recorder *recorder);

/* Does what is due. Call it again once the teaching tap rings, or after the seconds returned. */
double recorder_serve(struct recorder *recorder);
