/* roomctl backup: the state folder as one archive. */
#include "cli/backup/backup.h"
#include "cli/backup/options.h"
#include "cli/command.h"
#include "cli/note.h"
#include "cli/print.h"

static int run(int argc, char **argv)
{
    struct backup_options options;
    int status = backup_options_parse(
        &options, "roomctl backup",
        "Writes the models, the taught tours and the place memory to one tar archive,\n"
        "which 'roomctl restore' reads on any machine. roomd may be running.",
        argc, argv);
    if (status != OPTIONS_PROCEED)
        return status;
    struct error error;
    struct backup_totals totals;
    if (!backup_write(options.state, options.file, &totals, &error))
        return command_failed(&error);
    if (options.json)
        print_json(stdout, backup_result_json(&options, totals));
    else
        say("Wrote %s: %d files of %s, %.1f MiB.", options.file, totals.files, options.state,
            (double)totals.bytes / (1 << 20));
    return EXIT_DONE;
}

const struct command backup_command = {COMMANDS_DAEMON, "Save all that a robot has learnt", run};
