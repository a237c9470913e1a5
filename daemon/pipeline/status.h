/* The daemon's health, gathered from its threads for `status`. Any thread may call these. */
#pragma once

#include "daemon/input/input.h"
#include "daemon/pipeline/engine.h"
#include "daemon/pipeline/hints.h"
#include "daemon/pipeline/teaching_status.h"
#include "daemon/settings/settings.h"
#include "daemon/sources/source.h"

#include <jansson.h>

enum problem { PROBLEM_MODEL, PROBLEM_STATE, PROBLEM_TEACHING, PROBLEM_COUNT };

struct status;

struct status *status_new(const struct settings *settings, struct source *source,
                          struct input *input, struct error *error);
void status_free(struct status *status);

const char *status_run(const struct status *status);

/* Before other threads start. */
void status_set_hints(struct status *status, struct hints *hints);

void status_set_previous_model(struct status *status, bool exists);
/* NULL clears each of these. */
void status_set_model(struct status *status, const struct engine *engine);
void status_set_problem(struct status *status, enum problem problem, const char *advice);

void status_set_teaching(struct status *status, const struct teaching_status *teaching);
/* False unless a named room is being taught. */
bool status_get_taught_room(struct status *status, char room[MAX_ROOM_NAME_BYTES + 1]);

void status_count_dropped(struct status *status);
void status_count_label(struct status *status, const struct frame *frame,
                        const struct engine *engine, const struct recognition *result);
void status_count_location(struct status *status, const struct frame *frame,
                           const struct location *location);

/* A new object with `v`, `robot` and `run`. */
json_t *status_envelope(const struct status *status);
void status_add_fields(struct status *status, json_t *message, bool stopping);
/* The last label, or null. */
json_t *status_latest(struct status *status);
/* The reply to `locate`: the room and the pose now, and never those of a frame that is stale. */
void status_add_whereabouts(struct status *status, json_t *reply);
