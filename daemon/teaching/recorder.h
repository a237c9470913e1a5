/* Teaching: records the frames of the room that was named, on the main thread, so that a slow disk
 * never holds up a label. One tour lasts from the first room named until recording stops. */
#pragma once

#include "daemon/pipeline/pipeline.h"
#include "daemon/teaching/library.h"

struct recorder;

struct recorder *recorder_new(const struct settings *settings, struct pipeline *pipeline,
                              struct library *library, struct error *error);
/* Stops first. */
void recorder_free(struct recorder *recorder);

/* `room` is clean; a room already taught in another letter case keeps its spelling. */
bool recorder_teach(struct recorder *recorder, const char *room, double seconds,
                    struct error *error);

/* Commits what is under way. Fails if that was lost, or if recording had broken off since the last
 * call. `last` is blank if nothing was being taught. */
bool recorder_stop(struct recorder *recorder, struct teaching_status *last, struct error *error);

/* NULL unless recording. */
const struct teaching_status *recorder_lesson(const struct recorder *recorder);

/* Does what is due. Call it again once the teaching tap rings, or after the seconds returned. */
double recorder_serve(struct recorder *recorder);
