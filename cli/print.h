/* Results for people and for scripts. */
#pragma once

#include "wire/text.h"

/* The terminal columns that print_text() takes. */
int text_columns(const char *text);

/* print_text() to standard output, padded to `columns` on the left, or on the right if negative. */
void print_padded(const char *text, int columns);

/* A `pose` message in words, to standard output. */
void print_pose(const json_t *pose);

/* Writes `value` as one line, and releases it. */
void print_json(FILE *out, json_t *value);

/* A JSON number; null for a figure that is not defined (NAN). */
json_t *json_figure(double value);
