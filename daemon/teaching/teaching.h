/* Teaching as the rest of the daemon sees it: recording, and the control requests that list and
 * change what was taught. docs/teaching.md describes them. For the main thread. */
#pragma once

#include "daemon/pipeline/models.h"
#include "wire/control.h"

struct teaching;

/* The arguments must outlive it. */
struct teaching *teaching_new(const struct settings *settings, struct state *state,
                              struct pipeline *pipeline, struct source *source,
                              const struct models *models, struct error *error);
/* Commits a recording that is under way. */
void teaching_free(struct teaching *teaching);

/* Does what is due. Call it again once the teaching tap rings, or after the seconds returned. */
double teaching_serve(struct teaching *teaching);

bool teaching_handles(const char *command);

/* Checks and carries out a request whose command is handled here, and adds the fields of its reply.
 * `picture` starts zeroed; if it gets bytes, they go with the reply and are to free(). */
bool teaching_answer(struct teaching *teaching, json_t *request, json_t *reply,
                     struct attachment *picture, struct error *error);
