/* A subcommand of roomctl. cli/commands/NAME.c defines `const struct command NAME_command`. */
#pragma once

#include "core/base/options.h"

enum command_group { COMMANDS_MODELS, COMMANDS_DAEMON, COMMANDS_TEACHING, COMMAND_GROUP_COUNT };

struct command {
    enum command_group group;
    const char *summary;
    /* argv[0] is the subcommand's name. Returns the exit status. */
    int (*run)(int argc, char **argv);
};

/* Prints the error and returns EXIT_FAILED. */
int command_failed(const struct error *error);
