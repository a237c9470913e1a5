/* roomctl rollback: goes back to the previous model. */
#include "cli/request.h"

static int run(int argc, char **argv)
{
    const struct usage usage = {
        .command = "roomctl rollback",
        .description = "Swaps the daemon's model with the one that it ran before the last\n"
                       "'roomctl train' or 'install'. A second rollback undoes the first.",
    };
    return request_command(usage, argc, argv, "rollback", show_model_change);
}

const struct command rollback_command = {COMMANDS_TEACHING, "Go back to the previous model", run};
