/* roomctl undo: takes back the last change to what was taught. */
#include "cli/note.h"
#include "cli/request.h"

static void show(const json_t *reply)
{
    say("Undid %s.", field_text(reply, "undone"));
}

static int run(int argc, char **argv)
{
    const struct usage usage = {
        .command = "roomctl undo",
        .operands = "",
        .description = "Takes back the last change made with 'roomctl rooms', 'tours' or\n"
                       "'stretches', be it a merge or a removal. For the model, see 'rollback'."};
    return request_command(usage, argc, argv, "undo", show);
}

const struct command undo_command = {COMMANDS_TEACHING, "Undo the last change to what was taught",
                                     run};
