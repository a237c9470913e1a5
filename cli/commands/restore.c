/* roomctl restore: from a backup to the state folder. */
#include "cli/backup/restore.h"
#include "cli/backup/options.h"
#include "cli/command.h"
#include "cli/note.h"
#include "cli/print.h"

static int run(int argc, char **argv)
{
    struct backup_options options;
    int status = backup_options_parse(
        &options, "roomctl restore",
        "Puts the models, taught tours and place memory of a backup into the state\n"
        "folder, and moves those that it had aside. Stop roomd first. A damaged or\n"
        "foreign archive changes nothing.",
        argc, argv);
    if (status != OPTIONS_PROCEED)
        return status;
    struct error error;
    struct backup_totals totals;
    char replaced[PATH_MAX];
    if (!backup_restore(options.file, options.state, &totals, replaced, &error))
        return command_failed(&error);
    if (options.json) {
        json_t *result = backup_result_json(&options, totals);
        json_object_set_new(result, "replaced", json_text(*replaced ? replaced : NULL));
        print_json(stdout, result);
        return EXIT_DONE;
    }
    say("Restored %d files into %s.", totals.files, options.state);
    if (*replaced)
        say("What it held is now in %s; delete that when all is well.", replaced);
    return EXIT_DONE;
}

const struct command restore_command = {COMMANDS_DAEMON, "Put a backup back", run};
