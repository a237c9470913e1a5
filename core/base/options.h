/* Command lines: one table gives both the parsing (getopt_long) and --help. */
#pragma once

#include "core/base/error.h"

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, OPTIONS_PROCEED = -1 };
enum { MAX_OPTION_REPEATS = 64, ANY_NUMBER_OF_OPERANDS = -1 };

struct option_list {
    const char *items[MAX_OPTION_REPEATS];
    int count;
};

struct option_spec {
    const char *name;  /* NULL ends a table */
    const char *value; /* what --help calls the value; NULL for a flag */
    const char *help;
    char letter; /* optional */
    /* Exactly one destination. It is left alone unless the option is given. */
    bool *flag;
    const char **text;
    struct option_list *list;
    double *number;
    long *integer;
    double minimum, maximum; /* for `number` and `integer` */
};

struct usage {
    const char *command;  /* "roomctl eval" */
    const char *operands; /* "MODEL TOUR..." */
    const char *description;
    int min_operands, max_operands;
    const struct option_spec *options;
};

struct operands {
    const char *const *items;
    int count;
};

/* Returns OPTIONS_PROCEED, or the exit status after printing help or a complaint. `operands` may
 * be NULL. */
int options_parse(const struct usage *usage, int argc, char **argv, struct operands *operands);

/* A line of --help: the term, and its help wrapped in the second column. */
void print_help_entry(const char *term, const char *help);

/* Prints a complaint with a pointer to --help, and returns EXIT_USAGE. */
int usage_error(const char *command, const char *format, ...) __attribute__((format(printf, 2, 3)));
