/* roomctl reload: has the daemon read its model file again. */
#include "cli/request.h"

static int run(int argc, char **argv)
{
    const struct usage usage = {
        .command = "roomctl reload",
        .description = "Has the daemon read its model file again, without missing a frame. If the\n"
                       "file is bad, the old model runs on and this command says why.",
    };
    return request_command(usage, argc, argv, "reload", show_model_change);
}

const struct command reload_command = {COMMANDS_DAEMON, "Load the model file again", run};
