#include "cli/request.h"

#include "cli/note.h"
#include "cli/print.h"
#include "core/base/clock.h"
#include "core/base/numbers.h"

#include <unistd.h>

static const double RETRY_SECONDS = 0.05, MIN_ASKING_SECONDS = 1, MAX_ASKING_SECONDS = 5;

json_t *request_patiently(const struct address *address, const char *command, double deadline,
                          struct error *error)
{
    if (!address_find(address, CHANNEL_CONTROL, &(struct endpoint){0}, error))
        return NULL;
    for (;; usleep((useconds_t)(RETRY_SECONDS * 1e6))) {
        double left = deadline - clock_seconds(CLOCK_MONOTONIC);
        struct control_request request = {
            command, .timeout = CLAMP(left, MIN_ASKING_SECONDS, MAX_ASKING_SECONDS)};
        json_t *reply = control_call(address, &request, error);
        if (reply)
            return reply;
        if (clock_seconds(CLOCK_MONOTONIC) >= deadline) {
            fail(error, "timed out: %s", error->message);
            return NULL;
        }
    }
}

void show_reply(const struct request_options *options, json_t *reply,
                void (*show)(const json_t *reply))
{
    if (options->json)
        print_json(stdout, json_incref(reply));
    else
        show(reply);
    json_decref(reply);
}

int request_and_show(const struct request_options *options, const char *command, json_t *arguments,
                     void (*show)(const json_t *reply))
{
    struct error error;
    json_t *reply = control_ask(&options->address, command, arguments, &error);
    if (!reply)
        return command_failed(&error);
    show_reply(options, reply, show);
    return EXIT_DONE;
}

int request_command(struct usage usage, int argc, char **argv, const char *command,
                    void (*show)(const json_t *reply))
{
    struct request_options options = {0};
    usage.options = (const struct option_spec[]){REQUEST_OPTION_SPECS(&options), {0}};
    int status = options_parse(&usage, argc, argv, NULL);
    return status == OPTIONS_PROCEED ? request_and_show(&options, command, NULL, show) : status;
}

void show_note(const json_t *reply)
{
    if (*field_text(reply, "note"))
        note("%s", field_text(reply, "note"));
}

void show_model_change(const json_t *reply)
{
    bool changed = json_is_true(json_object_get(reply, "changed"));
    fputs(changed ? "Now running model " : "Still running model ", stdout);
    print_text(stdout, field_text(reply, "model"));
    puts(".");
    show_note(reply);
}
