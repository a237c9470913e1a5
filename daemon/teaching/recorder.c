#include "daemon/teaching/recorder.h"

#include "core/base/clock.h"
#include "core/base/numbers.h"
#include "core/features/blind.h"
#include "daemon/json.h"
#include "daemon/teaching/thumbnail.h"
#include "daemon/teaching/tour_folder.h"
#include "daemon/teaching/tour_writer.h"
#include "wire/log.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* This leaves the disk half of the second that a power cut may cost. */
static const double COMMIT_SECONDS = 0.5;
/* The pause by which a tour's times show that the source jumped. */
static const double CUT_SECONDS = 60;
/* More than the tap holds, and few enough that requests are served in between. */
enum { FRAMES_AT_ONCE = 32 };

struct recorder {
    const struct settings *settings;
    struct pipeline *pipeline;
    struct library *library;
    int ticket;
    bool broke_off;
    struct error cause;

    struct tour_writer *writer; /* NULL unless recording */
    int64_t bytes_before;       /* of the other tours */
    double commit_due;
    bool has_frame;
    double source_seconds, tour_seconds; /* of the last frame */

    struct teaching_status lesson;
    double frames_left_seconds; /* the limit on the source's time line, which a replay outruns */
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
        recorder_stop(recorder, &(struct teaching_status){0}, &(struct error){0});
    free(recorder);
}

const struct teaching_status *recorder_lesson(const struct recorder *recorder)
{
    return recorder->writer ? &recorder->lesson : NULL;
}

static void report(const struct recorder *recorder)
{
    struct status *status = pipeline_status(recorder->pipeline);
    status_set_lesson(status, recorder_lesson(recorder));
    status_set_problem(status, PROBLEM_TEACHING,
                       recorder->broke_off ? recorder->cause.message : NULL);
}

static bool commit(struct recorder *recorder, struct error *error)
{
    int frames = tour_writer_uncommitted(recorder->writer);
    recorder->commit_due = INFINITY;
    if (!tour_writer_commit(recorder->writer, error))
        return false;
    recorder->lesson.frames += frames;
    return true;
}

static void log_lesson(const struct teaching_status *lesson)
{
    log_format(LOG_INFO, "taught '%s': %d frames; skipped %d blind and %d duplicates", lesson->room,
               lesson->frames, lesson->blind, lesson->duplicates);
}

/* `cause` is NULL if all went well. */
static void end_tour(struct recorder *recorder, const struct error *cause)
{
    pipeline_set_tap(recorder->pipeline, TAP_TEACHING, 0);
    tour_writer_free(recorder->writer);
    recorder->writer = NULL;
    log_lesson(&recorder->lesson);
    recorder->broke_off = cause != NULL;
    if (cause) {
        fail(&recorder->cause, "teaching '%s' broke off after %d frames: %s", recorder->lesson.room,
             recorder->lesson.frames, cause->message);
        log_line(LOG_ERR, recorder->cause.message);
    }
}

static bool has_space(const struct recorder *recorder, int64_t bytes, struct error *error)
{
    int quota = recorder->settings->quota_mebibytes;
    return bytes < (int64_t)quota << 20 ||
           fail(error,
                "the taught tours fill their quota of %d MiB; remove one with 'roomctl tours "
                "remove', or raise quota_mebibytes",
                quota);
}

static void advance_time(struct recorder *recorder, const struct frame *frame)
{
    double step = recorder->has_frame ? frame->seconds - recorder->source_seconds : 0;
    bool jumped = recorder->has_frame && (frame->follows_cut || !(step >= 0) || step > CUT_SECONDS);
    recorder->tour_seconds += jumped ? CUT_SECONDS : step;
    if (recorder->settings->fast)
        recorder->frames_left_seconds -= jumped ? 0 : step;
    recorder->source_seconds = frame->seconds;
    recorder->has_frame = true;
}

static bool is_worth_keeping(struct recorder *recorder, const struct image *image)
{
    if (image_is_blind(image)) {
        recorder->lesson.blind++;
        return false;
    }
    struct thumbnail thumbnail;
    thumbnail_take(&thumbnail, image);
    if (recorder->has_thumbnail && glimpses_match(&thumbnail, &recorder->last_kept)) {
        recorder->lesson.duplicates++;
        return false;
    }
    recorder->last_kept = thumbnail;
    recorder->has_thumbnail = true;
    return true;
}

static bool record(struct recorder *recorder, const struct frame_buffer *view, struct error *error)
{
    advance_time(recorder, &view->frame);
    double captured = (double)view->frame.monotonic / NANOSECONDS_PER_SECOND;
    if (recorder->frames_left_seconds < 0 || captured > recorder->lesson.deadline ||
        !is_worth_keeping(recorder, &view->image))
        return true;
    recorder->commit_due =
        MIN(recorder->commit_due, clock_seconds(CLOCK_MONOTONIC) + COMMIT_SECONDS);
    return has_space(recorder, recorder->bytes_before + tour_writer_bytes(recorder->writer),
                     error) &&
           tour_writer_add(recorder->writer, &view->image, recorder->lesson.room,
                           recorder->tour_seconds, error);
}

/* Ends the tour if anything fails. */
static void record_waiting_frames(struct recorder *recorder, bool must_commit)
{
    struct error error, second;
    bool ok = true;
    const struct frame_buffer *view;
    for (int count = 0; ok && count < FRAMES_AT_ONCE &&
                        (view = pipeline_read_tap(recorder->pipeline, TAP_TEACHING));
         count++)
        ok = record(recorder, view, &error);
    if (!ok)
        commit(recorder, &second);
    else if (must_commit || clock_seconds(CLOCK_MONOTONIC) >= recorder->commit_due)
        ok = commit(recorder, &error);
    if (!ok)
        end_tour(recorder, &error);
}

static void finish(struct recorder *recorder)
{
    if (recorder->writer)
        record_waiting_frames(recorder, true);
    if (recorder->writer)
        end_tour(recorder, NULL);
}

double recorder_serve(struct recorder *recorder)
{
    if (!recorder->writer) {
        pipeline_read_tap(recorder->pipeline, TAP_TEACHING); /* discards stragglers */
        return INFINITY;
    }
    record_waiting_frames(recorder, false);
    double now = clock_seconds(CLOCK_MONOTONIC);
    if (now >= recorder->lesson.deadline || recorder->frames_left_seconds < 0)
        finish(recorder);
    report(recorder);
    return recorder->writer ? MAX(MIN(recorder->lesson.deadline, recorder->commit_due) - now, 0)
                            : INFINITY;
}

bool recorder_stop(struct recorder *recorder, struct teaching_status *last, struct error *error)
{
    bool was_recording = recorder->writer != NULL;
    finish(recorder);
    *last = was_recording ? recorder->lesson : (struct teaching_status){0};
    last->deadline = 0;
    bool ok = !recorder->broke_off || fail(error, "%s", recorder->cause.message);
    recorder->broke_off = false;
    report(recorder);
    return ok;
}

static bool begin_tour(struct recorder *recorder, int64_t bytes_taught, struct error *error)
{
    char hidden[PATH_MAX], folder[PATH_MAX], *name = recorder->lesson.tour;
    snprintf(name, sizeof recorder->lesson.tour, "%ld", library_next_number(recorder->library));
    if (!has_space(recorder, bytes_taught, error) ||
        !library_prepare(recorder->library, hidden, error) ||
        !path_join(folder, recorder->library->folder, name, error))
        return false;
    recorder->writer = tour_writer_new(hidden, folder, name, error);
    recorder->bytes_before = bytes_taught;
    recorder->commit_due = INFINITY;
    recorder->has_frame = false;
    recorder->tour_seconds = 0;
    return recorder->writer != NULL;
}

static void begin_lesson(struct recorder *recorder, const char *room, double seconds)
{
    struct teaching_status *lesson = &recorder->lesson;
    snprintf(lesson->room, sizeof lesson->room, "%s", room);
    lesson->frames = lesson->blind = lesson->duplicates = 0;
    lesson->deadline = clock_seconds(CLOCK_MONOTONIC) + seconds;
    recorder->frames_left_seconds = seconds;
    recorder->has_thumbnail = recorder->broke_off = false;
    recorder->ticket = recorder->ticket % INT_MAX + 1;
    pipeline_set_tap(recorder->pipeline, TAP_TEACHING, recorder->ticket);
    log_format(LOG_INFO, "teaching '%s' for at most %g s, in tour %s", room, seconds, lesson->tour);
}

static bool switch_to(struct recorder *recorder, const json_t *taught, const char *room,
                      double seconds, struct error *error)
{
    const json_t *rooms = json_object_get(taught, "rooms"), *known = entry_named(rooms, room);
    if (!known && json_array_size(rooms) >= MAX_ROOMS)
        return fail(error, "at most %d rooms can be taught", MAX_ROOMS);
    if (recorder->writer)
        log_lesson(&recorder->lesson);
    else if (!begin_tour(recorder, field_integer(taught, "bytes"), error))
        return false;
    begin_lesson(recorder, known ? field_text(known, "name") : room, seconds);
    return true;
}

bool recorder_teach(struct recorder *recorder, const char *room, double seconds,
                    struct error *error)
{
    bool ok = true;
    if (recorder->writer) {
        record_waiting_frames(recorder, true);
        ok = recorder->writer || fail(error, "%s", recorder->cause.message);
    }
    json_t *taught = ok ? library_contents(recorder->library, error) : NULL;
    ok = taught && switch_to(recorder, taught, room, seconds, error);
    json_decref(taught);
    /* Whoever names a room has left the last one, which must not be recorded any longer. */
    if (!ok)
        finish(recorder);
    report(recorder);
    return ok;
}
