/* roomctl install: hands a model file to the running daemon. */
#include "cli/print.h"
#include "cli/request.h"
#include "core/base/file.h"

#include <stdlib.h>

static int run(int argc, char **argv)
{
    struct request_options options = {0};
    const struct usage usage = {
        .command = "roomctl install",
        .operands = "MODEL",
        .description =
            "Sends a model to the daemon, which checks it, keeps it in its state folder\n"
            "and runs it without missing a frame. 'roomctl rollback' undoes this.",
        .min_operands = 1,
        .max_operands = 1,
        .options = (const struct option_spec[]){REQUEST_OPTION_SPECS(&options), {0}},
    };
    struct operands operands;
    int status = options_parse(&usage, argc, argv, &operands);
    if (status != OPTIONS_PROCEED)
        return status;
    struct error error;
    struct control_request request = {.command = "install"};
    request.sent.bytes =
        file_read(operands.items[0], MAX_ATTACHMENT_BYTES, &request.sent.size, &error);
    if (!request.sent.bytes)
        return command_failed(&error);
    json_t *reply = control_call(&options.address, &request, &error);
    free(request.sent.bytes);
    if (!reply) {
        fail(&error, "cannot install %s: %s", operands.items[0], error.message);
        return command_failed(&error);
    }
    show_reply(&options, reply, show_model_change);
    return EXIT_DONE;
}

const struct command install_command = {COMMANDS_DAEMON, "Hand a model to the daemon", run};
