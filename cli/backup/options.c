#include "cli/backup/options.h"

#include "cli/command.h"
#include "wire/control.h"
#include "wire/fields.h"
#include "wire/folders.h"
#include "wire/text.h"

#include <string.h>

static bool find_state(const struct address *address, char folder[PATH_MAX], struct error *error)
{
    const char *named = address_given(address, CHANNEL_CONTROL);
    if (named && !strncmp(named, "tcp:", strlen("tcp:")))
        return fail(error, "this works on the daemon's files, so run it on the robot");
    json_t *status = control_ask(address, "status", NULL, error);
    bool answered = status != NULL;
    snprintf(folder, PATH_MAX, "%s", field_text(status, "state_folder"));
    json_decref(status);
    return answered || (!named && state_folder_find(folder, error));
}

int backup_options_parse(struct backup_options *options, const char *command,
                         const char *description, int argc, char **argv)
{
    const char *state = NULL;
    struct address address = {0};
    *options = (struct backup_options){0};
    const struct option_spec specs[] = {
        {"state", "DIR", "the state folder, if not the running daemon's or the usual one",
         .text = &state},
        {"json", NULL, "print one JSON object", .flag = &options->json},
        CONTROL_OPTION_SPECS(&address),
        {0},
    };
    struct operands operands;
    int status = options_parse(&(struct usage){command, "FILE", description, 1, 1, specs}, argc,
                               argv, &operands);
    if (status != OPTIONS_PROCEED)
        return status;
    options->file = operands.items[0];
    if (!*options->file || (state && (!*state || strlen(state) >= PATH_MAX)))
        return usage_error(command, "a name is empty or too long");
    struct error error;
    if (state)
        snprintf(options->state, PATH_MAX, "%s", state);
    return state || find_state(&address, options->state, &error) ? OPTIONS_PROCEED
                                                                 : command_failed(&error);
}

json_t *backup_result_json(const struct backup_options *options, struct backup_totals totals)
{
    return json_pack("{sososisI}", "file", json_text(options->file), "state_folder",
                     json_text(options->state), "files", totals.files, "bytes",
                     (json_int_t)totals.bytes);
}
