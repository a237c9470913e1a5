/* What the user should hear of, though the command goes on. */
#pragma once

/* "Note: " and one line on standard error. Names in it stay text, as with print_text(). */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same line on standard output, with nothing before it. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
