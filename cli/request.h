/* What the commands that ask the daemon have in common. */
#pragma once

#include "cli/command.h"
#include "wire/control.h"
#include "wire/fields.h"

struct request_options {
    struct address address;
    bool json;
};

// clang-format off
#define REQUEST_OPTION_SPECS(options) \
    {"json", NULL, "print the daemon's reply as JSON", .flag = &(options)->json}, \
    CONTROL_OPTION_SPECS(&(options)->address)
// clang-format on

/* Asks again until a daemon answers, or until `deadline` on CLOCK_MONOTONIC. */
json_t *request_patiently(const struct address *address, const char *command, double deadline,
                          struct error *error);

/* Prints a reply as JSON or through `show`, and releases it. */
void show_reply(const struct request_options *options, json_t *reply,
                void (*show)(const json_t *reply));

/* Asks, and prints the reply as JSON or through `show`. Takes `arguments`, which may be NULL.
 * Returns the exit status. */
int request_and_show(const struct request_options *options, const char *command, json_t *arguments,
                     void (*show)(const json_t *reply));

/* The whole of a command with no operands or options of its own. */
int request_command(struct usage usage, int argc, char **argv, const char *command,
                    void (*show)(const json_t *reply));

/* The reply's `note`, if it has one, on standard error. */
void show_note(const json_t *reply);
/* The reply to `reload`, `install` or `rollback`. */
void show_model_change(const json_t *reply);
