/* roomctl snapshot: saves what the pipeline sees. */
#include "cli/print.h"
#include "cli/request.h"
#include "core/base/file.h"

#include <stdlib.h>
#include <string.h>

static const char *format_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    if (!strcmp(path, "-") || (dot && !strcasecmp(dot, ".png")))
        return "png";
    return dot && (!strcasecmp(dot, ".jpg") || !strcasecmp(dot, ".jpeg")) ? "jpeg" : NULL;
}

static bool save(const char *path, const struct attachment *picture, const json_t *reply,
                 struct error *error)
{
    if (!strcmp(path, "-"))
        return fwrite(picture->bytes, picture->size, 1, stdout) ||
               fail(error, "cannot write to standard output");
    if (!file_replace(path, picture->bytes, picture->size, 0666, error))
        return false;
    printf("Saved frame %.0f, %.0fx%.0f, as ", field_number(reply, "frame"),
           field_number(reply, "width"), field_number(reply, "height"));
    print_text(stdout, path);
    putchar('\n');
    return true;
}

static int run(int argc, char **argv)
{
    struct address address = {0};
    const struct option_spec options[] = {CONTROL_OPTION_SPECS(&address), {0}};
    const struct usage usage = {
        "roomctl snapshot",
        "FILE",
        "Saves the next frame as the recogniser sees it: grey, turned, cropped and at the\n"
        "working size. FILE ends in .png or .jpg, or is - for PNG on standard output.",
        1,
        1,
        options};
    struct operands operands;
    int status = options_parse(&usage, argc, argv, &operands);
    if (status != OPTIONS_PROCEED)
        return status;
    const char *path = operands.items[0], *format = format_of(path);
    if (!format)
        return usage_error(usage.command, "FILE must end in .png or .jpg");

    struct error error;
    struct attachment picture = {0};
    struct control_request request = {"snapshot", json_pack("{ss}", "format", format),
                                      .received = &picture};
    json_t *reply = control_call(&address, &request, &error);
    bool ok = reply && save(path, &picture, reply, &error);
    json_decref(reply);
    free(picture.bytes);
    return ok ? EXIT_DONE : command_failed(&error);
}

const struct command snapshot_command = {COMMANDS_DAEMON, "Save what the pipeline sees", run};
