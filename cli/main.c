/* roomctl: finds the subcommand and runs it. */
#include "cli/command.h"
#include "cli/print.h"

#include <stdio.h>
#include <string.h>

/* The Makefile defines COMMANDS from the files in cli/commands. */
#define COMMAND(name) extern const struct command name##_command;
COMMANDS
#undef COMMAND

static const struct named_command {
    const char *name;
    const struct command *command;
} commands[] = {
#define COMMAND(name) {#name, &name##_command},
    COMMANDS{NULL, NULL},
};

int command_failed(const struct error *error)
{
    fputs("roomctl: ", stderr);
    print_text(stderr, error->message);
    fputc('\n', stderr);
    return EXIT_FAILED;
}

static void print_help(FILE *out)
{
    static const char *const headings[COMMAND_GROUP_COUNT] = {
        [COMMANDS_MODELS] = "Models and recordings",
        [COMMANDS_DAEMON] = "The running daemon",
        [COMMANDS_TEACHING] = "Teaching a building",
    };
    fputs("Usage: roomctl COMMAND [OPTION...]\n\n"
          "Trains and checks room models, and talks to a running roomd.\n",
          out);
    for (enum command_group group = 0; group < COMMAND_GROUP_COUNT; group++) {
        fprintf(out, "\n%s:\n", headings[group]);
        for (const struct named_command *entry = commands; entry->name; entry++)
            if (entry->command->group == group)
                fprintf(out, "  %-12s%s\n", entry->name, entry->command->summary);
    }
    fputs("\n'roomctl COMMAND --help' explains one command.\n", out);
}

static int run(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    const char *name = argv[1];
    if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
        print_help(stdout);
        return EXIT_DONE;
    }
    if (!strcmp(name, "--version")) {
        puts("roomctl " ROOMD_VERSION);
        return EXIT_DONE;
    }
    for (const struct named_command *entry = commands; entry->name; entry++)
        if (!strcmp(name, entry->name))
            return entry->command->run(argc - 1, argv + 1);
    return usage_error("roomctl", "unknown command '%s'", name);
}

int main(int argc, char **argv)
{
    /* Whole lines, for a program that reads the progress. */
    setvbuf(stderr, NULL, _IOLBF, 0);
    int status = run(argc, argv);
    if (fflush(stdout) || ferror(stdout)) {
        fputs("roomctl: cannot write to standard output\n", stderr);
        return EXIT_FAILED;
    }
    return status;
}
