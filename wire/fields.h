/* Reading the fields of a message or a reply. Any object may be NULL. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* "" or 0 where null or missing. */
const char *field_text(const json_t *object, const char *name);
double field_number(const json_t *object, const char *name);
int64_t field_integer(const json_t *object, const char *name);
int64_t field_stamp(const json_t *object, const char *name);

/* Of a `pose` message, or the reply to `locate`. */
bool is_located(const json_t *pose);

/* The first of the `problems` of a status, or NULL. */
const char *first_problem(const json_t *status);
