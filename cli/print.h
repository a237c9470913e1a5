/* Results for people and for scripts. Names and paths stay text: none can steer a terminal. */
#pragma once

#include <jansson.h>
#include <stdio.h>

struct letter {
    char spelling[5]; /* itself, or \xNN for a control character or a byte that is not UTF-8 */
    int columns;
};

/* Takes one letter off a text that is not empty. */
struct letter text_next_letter(const char **text);

/* Writes the spelling of each letter. */
void print_text(FILE *out, const char *text);

/* The terminal columns that print_text() takes. */
int text_columns(const char *text);

/* print_text() to standard output, padded to `columns` on the left, or on the right if negative. */
void print_padded(const char *text, int columns);

/* Writes `value` as one line, and releases it. */
void print_json(FILE *out, json_t *value);

/* A JSON string even from a path that is not UTF-8; null for NULL. */
json_t *json_text(const char *text);

/* A JSON number; null for a figure that is not defined (NAN). */
json_t *json_figure(double value);
