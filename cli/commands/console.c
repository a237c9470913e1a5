/* roomctl console. The web server is a program of its own, installed beside roomctl, so that no
 * other command waits for its HTTP and TLS libraries to load. */
#include "cli/command.h"
#include "core/base/sibling.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static int run(int argc, char **argv)
{
    (void)argc;
    struct error error;
    char program[PATH_MAX];
    if (sibling_program("roomd-console", program, &error)) {
        argv[0] = program;
        execv(program, argv);
        fail(&error, "cannot run %s: %s", program, strerror(errno));
    }
    return command_failed(&error);
}

const struct command console_command = {COMMANDS_TEACHING,
                                        "Serve a web page to watch, teach and train", run};
