/* Names and paths stay text: none can steer a terminal or spoil a message. */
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

/* A JSON string even from a path that is not UTF-8; null for NULL. */
json_t *json_text(const char *text);
