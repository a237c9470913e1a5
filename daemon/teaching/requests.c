/* The table of teaching requests, and what they all have in common. */
#include "core/base/numbers.h"
#include "daemon/sockets/json.h"
#include "daemon/teaching/calls.h"
#include "daemon/teaching/provenance.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* No frame of an unnamed drive can get a wrong label, so it needs no short limit. */
static const double UNNAMED_DRIVE_SECONDS = 3600;

static bool call_teach(struct teaching_call *call, struct error *error)
{
    struct teaching *teaching = call->teaching;
    const struct arguments *arguments = &call->arguments;
    double seconds = arguments->given & ARGUMENT_SECONDS ? arguments->seconds
                     : *arguments->room                  ? USUAL_TEACHING_SECONDS
                                                         : UNNAMED_DRIVE_SECONDS;
    if (!recorder_is_running(teaching->recorder))
        teaching_note_baseline(teaching);
    if (!recorder_teach(teaching->recorder, arguments->room, seconds, error))
        return false;
    json_put(call->reply, "teaching", recording_json(recorder_recording(teaching->recorder)));
    struct source_status source;
    source_status(teaching->source, &source);
    if (*source.advice)
        json_put(call->reply, "note", json_text(source.advice));
    return true;
}

static bool call_teach_stop(struct teaching_call *call, struct error *error)
{
    struct recorder *recorder = call->teaching->recorder;
    bool was_running = recorder_is_running(recorder), ok = recorder_stop(recorder, error);
    json_put(call->reply, "stopped",
             was_running ? recording_json(recorder_recording(recorder)) : json_null());
    return ok;
}

static bool call_trained(struct teaching_call *call, struct error *error)
{
    struct library *library = call->library;
    return (recorder_is_running(call->teaching->recorder) || library_prepare(library, error)) &&
           provenance_note(library, call->arguments.model, call->arguments.revision, error);
}

enum {
    A_STRETCH = ARGUMENT_TOUR | ARGUMENT_STRETCH,
    A_PART = ARGUMENT_FIRST | ARGUMENT_LAST | ARGUMENT_REVISION,
};

enum effect { RECORDS, READS, CHANGES };

static const struct form {
    const char *command;
    bool (*handle)(struct teaching_call *call, struct error *error);
    enum effect effect;
    unsigned needed, optional;
} forms[] = {
    {"teach", call_teach, RECORDS, 0, ARGUMENT_ROOM | ARGUMENT_SECONDS},
    {"teach-stop", call_teach_stop, RECORDS, 0, 0},
    {"trained", call_trained, RECORDS, ARGUMENT_MODEL | ARGUMENT_REVISION, 0},
    {"taught", call_taught, READS, 0, 0},
    {"stretches", call_stretches, READS, ARGUMENT_TOUR, 0},
    {"picture", call_picture, READS, ARGUMENT_TOUR | ARGUMENT_FRAME, 0},
    {"rename-room", call_rename_room, CHANGES, ARGUMENT_ROOM | ARGUMENT_TO, ARGUMENT_MERGE},
    {"remove-room", call_remove_room, CHANGES, ARGUMENT_ROOM, 0},
    {"erase-room", call_erase_room, CHANGES, ARGUMENT_ROOM, 0},
    {"rename-tour", call_rename_tour, CHANGES, ARGUMENT_TOUR | ARGUMENT_TO, 0},
    {"remove-tour", call_remove_tour, CHANGES, ARGUMENT_TOUR, 0},
    {"erase-tour", call_erase_tour, CHANGES, ARGUMENT_TOUR, 0},
    {"rename-stretch", call_rename_stretch, CHANGES, A_STRETCH | ARGUMENT_TO, A_PART},
    {"trim-stretch", call_trim_stretch, CHANGES, A_STRETCH, A_PART},
    {"drop-stretch", call_drop_stretch, CHANGES, A_STRETCH, A_PART},
    {"undo", call_undo, CHANGES, 0, 0},
};

static const struct form *form_of(const char *command)
{
    for (const struct form *form = forms; form < forms + COUNT_OF(forms); form++)
        if (!strcmp(form->command, command))
            return form;
    return NULL;
}

bool teaching_handles(const char *command)
{
    return form_of(command) != NULL;
}

static bool read_and_handle(const struct form *form, struct teaching_call *call,
                            struct error *error)
{
    const char *tour = call->arguments.tour;
    return library_refresh(call->library, error) &&
           (!*tour || (call->tour = tour_set_find(&call->library->taught, tour, error))) &&
           form->handle(call, error);
}

/* A backup holds a shared lock on the folder of tours, so that it sees no half of a change. */
static bool change(const struct form *form, struct teaching_call *call, struct error *error)
{
    if (recorder_is_running(call->teaching->recorder))
        return fail(error,
                    "a tour is being recorded. First stop that, with 'roomctl teach --stop'");
    if (!library_prepare(call->library, error))
        return false;
    const char *folder = call->library->taught.folder;
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return fail_at(folder, error);
    teaching_note_baseline(call->teaching);
    bool ok = flock(lock, LOCK_EX | LOCK_NB)
                  ? fail(error, "a backup is under way; try again when it has ended")
                  : read_and_handle(form, call, error);
    close(lock);
    return ok;
}

bool teaching_answer(struct teaching *teaching, json_t *request, json_t *reply,
                     struct attachment *picture, struct error *error)
{
    const struct form *form = form_of(field_text(request, "command"));
    struct teaching_call call = {
        .teaching = teaching, .library = &teaching->library, .reply = reply, .picture = picture};
    bool ok = arguments_read(&call.arguments, request, form->needed, form->optional, error) &&
              (form->effect == CHANGES ? change(form, &call, error)
               : form->effect == READS ? read_and_handle(form, &call, error)
                                       : form->handle(&call, error));
    teaching->is_stale = true; /* reading also notices a change by hand */
    teaching_report(teaching);
    return ok;
}
