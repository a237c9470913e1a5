#include "daemon/teaching/recorder.h"

#include "core/base/clock.h"
#include "core/base/numbers.h"
#include "core/features/blind.h"
#include "core/image/thumbnail.h"
#include "daemon/teaching/tour_writer.h"
#include "daemon/teaching/undo.h"
#include "wire/log.h"

#include <math.h>
#include <stdlib.h>

/* A power cut may cost one second: half for this interval, and half for the disk. */
static const double COMMIT_SECONDS = 0.5;
/* A cut is written as a gap in the tour's times, long enough for frame_is_cut(). */
static const double CUT_GAP_SECONDS = 60;
/* More than the tap holds, and few enough that requests are served in between. */
enum { FRAMES_AT_ONCE = 32 };

struct recorder {
    const struct settings *settings;
    struct pipeline *pipeline;
    struct library *library;
    int ticket;
    bool has_unreported_failure;

    struct tour_writer *writer;       /* NULL unless recording */
    int64_t bytes_before, undo_bytes; /* of the other tours, and kept for undo */
    bool is_over_quota;
    double commit_due;
    bool has_previous;
    struct frame previous;
    double tour_seconds; /* of the previous frame */

    struct recording recording;
    double replay_seconds_left; /* the limit on the source's clock, which --fast runs ahead */
    bool has_thumbnail;
    struct thumbnail last_kept;
};

struct recorder *recorder_new(const struct settings *settings, struct pipeline *pipeline,
                              struct library *library, struct error *error)
{
    struct recorder *recorder = allocate(1, sizeof *recorder, error);
    if (recorder)
        *recorder =
            (struct recorder){.settings = settings, .pipeline = pipeline, .library = library};
    return recorder;
}

void recorder_free(struct recorder *recorder)
{
    if (recorder)
        recorder_stop(recorder, &(struct error){0});
    free(recorder);
}

const struct recording *recorder_recording(const struct recorder *recorder)
{
    return &recorder->recording;
}

bool recorder_is_running(const struct recorder *recorder)
{
    return recorder->writer != NULL;
}

static void set_failure(struct recorder *recorder, const char *cause)
{
    recorder->has_unreported_failure = cause != NULL;
    status_set_problem(pipeline_status(recorder->pipeline), PROBLEM_TEACHING, cause);
}

static bool commit(struct recorder *recorder, struct error *error)
{
    int frames = tour_writer_uncommitted(recorder->writer);
    recorder->commit_due = INFINITY;
    if (!tour_writer_commit(recorder->writer, error))
        return false;
    recorder->recording.frames += frames;
    return true;
}

static const char *subject_of(const struct recording *recording)
{
    return *recording->room ? recording->room : "(unnamed)";
}

static void log_counts(const struct recording *recording)
{
    log_format(LOG_INFO, "taught '%s': %d frames; skipped %d blind and %d duplicates",
               subject_of(recording), recording->frames, recording->blind, recording->duplicates);
}

static void end_tour(struct recorder *recorder, enum recording_state ending)
{
    pipeline_set_tap(recorder->pipeline, TAP_TEACHING, 0);
    tour_writer_free(recorder->writer);
    recorder->writer = NULL;
    recorder->recording.state = ending;
    log_counts(&recorder->recording);
}

static void break_off(struct recorder *recorder, const struct error *cause)
{
    struct recording *recording = &recorder->recording;
    end_tour(recorder, recorder->is_over_quota ? RECORDING_OVER_QUOTA : RECORDING_FAILED);
    fail(&recording->cause, "teaching '%s' broke off after %d frames: %s", subject_of(recording),
         recording->frames, cause->message);
    log_line(LOG_ERR, recording->cause.message);
    set_failure(recorder, recording->cause.message);
}

/* What undo keeps is given up as soon as a recording needs its space. */
static bool make_space(struct recorder *recorder, int64_t recorded, struct error *error)
{
    int mebibytes = recorder->settings->quota_mebibytes;
    int64_t left = ((int64_t)mebibytes << 20) - recorder->bytes_before - recorded;
    recorder->is_over_quota = left <= 0;
    if (recorder->is_over_quota)
        return fail(error,
                    "the taught tours fill their quota of %d MiB. Remove one with 'roomctl tours "
                    "remove', or raise quota_mebibytes",
                    mebibytes);
    if (!recorder->undo_bytes ||
        (recorder->undo_bytes < left && !library_disk_is_full(recorder->library)))
        return true;
    recorder->undo_bytes = 0;
    return undo_forget(recorder->library, error);
}

static void advance_time(struct recorder *recorder, const struct frame *frame)
{
    bool is_cut = recorder->has_previous && frame_is_cut(&recorder->previous, frame);
    double step =
        recorder->has_previous && !is_cut ? frame->seconds - recorder->previous.seconds : 0;
    recorder->tour_seconds += is_cut ? CUT_GAP_SECONDS : step;
    if (recorder->settings->fast)
        recorder->replay_seconds_left -= step;
    recorder->previous = *frame;
    recorder->has_previous = true;
}

static bool is_worth_keeping(struct recorder *recorder, const struct image *image)
{
    if (image_is_blind(image)) {
        recorder->recording.blind++;
        return false;
    }
    struct thumbnail thumbnail;
    thumbnail_take(&thumbnail, image);
    if (recorder->has_thumbnail && thumbnails_match(&thumbnail, &recorder->last_kept)) {
        recorder->recording.duplicates++;
        return false;
    }
    recorder->last_kept = thumbnail;
    recorder->has_thumbnail = true;
    return true;
}

static bool is_out_of_time(const struct recorder *recorder, double monotonic_seconds)
{
    return recorder->replay_seconds_left < 0 || monotonic_seconds >= recorder->recording.deadline;
}

static bool record(struct recorder *recorder, const struct frame_buffer *buffer,
                   struct error *error)
{
    advance_time(recorder, &buffer->frame);
    if (is_out_of_time(recorder, (double)buffer->frame.monotonic / NANOSECONDS_PER_SECOND) ||
        !is_worth_keeping(recorder, &buffer->image))
        return true;
    recorder->commit_due =
        MIN(recorder->commit_due, clock_seconds(CLOCK_MONOTONIC) + COMMIT_SECONDS);
    return make_space(recorder, tour_writer_bytes(recorder->writer), error) &&
           tour_writer_add(recorder->writer, &buffer->image, &buffer->frame,
                           recorder->recording.room, recorder->tour_seconds, error);
}

/* False if that broke the recording off. */
static bool record_waiting_frames(struct recorder *recorder, bool must_commit)
{
    struct error error;
    bool ok = true;
    const struct frame_buffer *buffer;
    for (int count = 0; ok && count < FRAMES_AT_ONCE &&
                        (buffer = pipeline_read_tap(recorder->pipeline, TAP_TEACHING));
         count++)
        ok = record(recorder, buffer, &error);
    if (!ok)
        commit(recorder, &(struct error){0});
    else if (must_commit || clock_seconds(CLOCK_MONOTONIC) >= recorder->commit_due)
        ok = commit(recorder, &error);
    if (!ok)
        break_off(recorder, &error);
    return ok;
}

static void finish(struct recorder *recorder, enum recording_state ending)
{
    if (recorder->writer && record_waiting_frames(recorder, true))
        end_tour(recorder, ending);
}

double recorder_serve(struct recorder *recorder)
{
    if (!recorder->writer) {
        pipeline_read_tap(recorder->pipeline, TAP_TEACHING); /* discards frames that came late */
        return INFINITY;
    }
    record_waiting_frames(recorder, false);
    double now = clock_seconds(CLOCK_MONOTONIC);
    if (is_out_of_time(recorder, now))
        finish(recorder, RECORDING_OUT_OF_TIME);
    return recorder->writer ? MAX(MIN(recorder->recording.deadline, recorder->commit_due) - now, 0)
                            : INFINITY;
}

bool recorder_stop(struct recorder *recorder, struct error *error)
{
    finish(recorder, RECORDING_STOPPED);
    bool ok =
        !recorder->has_unreported_failure || fail(error, "%s", recorder->recording.cause.message);
    set_failure(recorder, NULL);
    return ok;
}

static bool begin_tour(struct recorder *recorder, struct error *error)
{
    struct library *library = recorder->library;
    char name[24], folder[PATH_MAX];
    snprintf(name, sizeof name, "%ld", library_next_number(library));
    recorder->bytes_before = tour_set_bytes(&library->taught);
    recorder->undo_bytes = tour_set_bytes(&library->undo);
    if (!library_prepare(library, error) || !make_space(recorder, 0, error) ||
        !path_join(folder, library->taught.folder, name, error) ||
        !(recorder->writer = tour_writer_new(library->unfinished, folder, name, error)))
        return false;
    snprintf(recorder->recording.tour, sizeof recorder->recording.tour, "%s", name);
    recorder->commit_due = INFINITY;
    recorder->has_previous = false;
    recorder->tour_seconds = 0;
    return true;
}

static void begin_recording(struct recorder *recorder, const char *room, double seconds)
{
    struct recording *recording = &recorder->recording;
    recording->state = RECORDING_RUNNING;
    snprintf(recording->room, sizeof recording->room, "%s", room);
    recording->frames = recording->blind = recording->duplicates = 0;
    recording->deadline = clock_seconds(CLOCK_MONOTONIC) + seconds;
    *recording->cause.message = '\0';
    set_failure(recorder, NULL);
    recorder->replay_seconds_left = seconds;
    recorder->has_thumbnail = false;
    recorder->ticket = recorder->ticket % INT_MAX + 1;
    pipeline_set_tap(recorder->pipeline, TAP_TEACHING, recorder->ticket);
    log_format(LOG_INFO, "teaching '%s' for at most %g s, in tour %s", subject_of(recording),
               seconds, recording->tour);
}

bool recorder_teach(struct recorder *recorder, const char *room, double seconds,
                    struct error *error)
{
    if (recorder->writer && !record_waiting_frames(recorder, true))
        return fail(error, "%s", recorder->recording.cause.message);
    if (!library_refresh(recorder->library, error) ||
        !(room = library_spelling(recorder->library, room, error))) {
        /* Whoever names a room has left the last one, which must not be recorded any longer. */
        finish(recorder, RECORDING_STOPPED);
        return false;
    }
    if (recorder->writer)
        log_counts(&recorder->recording);
    else if (!begin_tour(recorder, error))
        return false;
    begin_recording(recorder, room, seconds);
    return true;
}
