#include "daemon/pipeline/status.h"

#include "core/base/clock.h"
#include "core/base/numbers.h"
#include "daemon/pipeline/serialiser.h"
#include "daemon/sockets/json.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

enum { REMEMBERED_LABELS = 256, RATE_SECONDS = 3, RATE_FRAMES = 3 };

struct timing {
    double published, latency;
};

struct latest {
    enum room_state state;
    char best[MAX_ROOM_NAME_BYTES + 1]; /* empty if there is none */
    float confidence;
    struct frame frame;
};

struct status {
    const struct settings *settings;
    struct source *source;
    struct input *input;
    struct hints *hints;
    char run[17];
    double began;
    atomic_llong dropped;

    pthread_mutex_t mutex; /* guards the rest */
    char model[17];
    bool has_previous_model, model_gives_poses;
    struct error problems[PROBLEM_COUNT];
    struct teaching_status teaching;
    long long labelled;
    struct timing timings[REMEMBERED_LABELS];
    struct latest latest;
    json_int_t known, unknown, blind, located, lost;
    struct location location;
    struct frame location_frame;
};

struct status *status_new(const struct settings *settings, struct source *source,
                          struct input *input, struct error *error)
{
    /* A robot may boot with the same clock and pid every day. GRND_INSECURE does not wait for
     * entropy, and a name needs no more. */
    uint64_t run;
    if (getrandom(&run, sizeof run, GRND_INSECURE) < 0 && getrandom(&run, sizeof run, 0) < 0) {
        fail(error, "cannot name this run: %s", strerror(errno));
        return NULL;
    }
    struct status *status = allocate(1, sizeof *status, error);
    if (!status)
        return NULL;
    status->settings = settings;
    status->source = source;
    status->input = input;
    status->location.fix_age = NAN;
    status->began = clock_seconds(CLOCK_MONOTONIC);
    snprintf(status->run, sizeof status->run, "%016" PRIx64, run);
    pthread_mutex_init(&status->mutex, NULL);
    return status;
}

void status_free(struct status *status)
{
    if (status)
        pthread_mutex_destroy(&status->mutex);
    free(status);
}

const char *status_run(const struct status *status)
{
    return status->run;
}

void status_set_hints(struct status *status, struct hints *hints)
{
    status->hints = hints;
}

void status_set_model(struct status *status, const struct engine *engine)
{
    pthread_mutex_lock(&status->mutex);
    snprintf(status->model, sizeof status->model, "%s", engine ? engine_id(engine) : "");
    status->model_gives_poses =
        engine && engine->summary->map.posed_count && status->settings->hints;
    pthread_mutex_unlock(&status->mutex);
}

void status_set_previous_model(struct status *status, bool exists)
{
    pthread_mutex_lock(&status->mutex);
    status->has_previous_model = exists;
    pthread_mutex_unlock(&status->mutex);
}

void status_set_problem(struct status *status, enum problem problem, const char *advice)
{
    pthread_mutex_lock(&status->mutex);
    fail(&status->problems[problem], "%s", advice ? advice : "");
    pthread_mutex_unlock(&status->mutex);
}

void status_set_teaching(struct status *status, const struct teaching_status *teaching)
{
    pthread_mutex_lock(&status->mutex);
    status->teaching = *teaching;
    pthread_mutex_unlock(&status->mutex);
}

bool status_get_taught_room(struct status *status, char room[MAX_ROOM_NAME_BYTES + 1])
{
    const struct recording *recording = &status->teaching.recording;
    pthread_mutex_lock(&status->mutex);
    bool is_taught = recording->state == RECORDING_RUNNING && *recording->room;
    memcpy(room, recording->room, sizeof recording->room);
    pthread_mutex_unlock(&status->mutex);
    return is_taught;
}

void status_count_dropped(struct status *status)
{
    status->dropped++;
}

static double age_of(const struct frame *frame, double now)
{
    return MAX(now - (double)frame->monotonic / NANOSECONDS_PER_SECOND, 0);
}

void status_count_label(struct status *status, const struct frame *frame,
                        const struct engine *engine, const struct recognition *result)
{
    double now = clock_seconds(CLOCK_MONOTONIC);
    const char *best = engine_room_name(engine, result->best);
    struct latest latest = {
        .state = result->state, .confidence = result->confidence, .frame = *frame};
    snprintf(latest.best, sizeof latest.best, "%s", best ? best : "");
    pthread_mutex_lock(&status->mutex);
    status->timings[status->labelled++ % REMEMBERED_LABELS] =
        (struct timing){now, age_of(frame, now)};
    status->latest = latest;
    status->known += result->state == ROOM_KNOWN;
    status->unknown += result->state == ROOM_UNKNOWN;
    status->blind += result->state == ROOM_BLIND;
    pthread_mutex_unlock(&status->mutex);
}

void status_count_location(struct status *status, const struct frame *frame,
                           const struct location *location)
{
    pthread_mutex_lock(&status->mutex);
    status->location = *location;
    status->location_frame = *frame;
    status->located += location->located;
    status->lost += !location->located;
    pthread_mutex_unlock(&status->mutex);
}

json_t *status_envelope(const struct status *status)
{
    json_t *message = json_object();
    json_put(message, "v", json_integer(PROTOCOL_VERSION));
    json_put(message, "robot", json_text(status->settings->robot));
    json_put(message, "run", json_text(status->run));
    return message;
}

/* From the intervals between recent labels, so that it is steady; it falls once one is overdue. */
static double label_rate(const struct status *status, double now)
{
    double period = 1 / status->settings->fps;
    double oldest = now, newest = 0, since = now - MAX(RATE_SECONDS, RATE_FRAMES * period);
    int count = 0;
    for (int index = 0; index < MIN(status->labelled, REMEMBERED_LABELS); index++) {
        double published = status->timings[index].published;
        if (published < since)
            continue;
        oldest = MIN(oldest, published);
        newest = MAX(newest, published);
        count++;
    }
    return count < 2 ? 0 : (count - 1) / (MAX(newest, now - 2 * period) - oldest);
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static json_t *latency_json(const struct status *status)
{
    double sorted[REMEMBERED_LABELS] = {0};
    int last = (int)CLAMP(status->labelled, 1, REMEMBERED_LABELS) - 1;
    for (int index = 0; index <= last; index++)
        sorted[index] = 1000 * status->timings[index].latency;
    qsort(sorted, last + 1, sizeof *sorted, compare_numbers);
    return json_pack("{sososo}", "median", json_rounded(sorted[last / 2], 2), "p99",
                     json_rounded(sorted[last - last / 100], 2), "max",
                     json_rounded(sorted[last], 2));
}

static json_t *hints_json(const struct hints_status *hints)
{
    json_t *outcomes = json_object();
    for (enum place_outcome outcome = 0; outcome < PLACE_OUTCOME_COUNT; outcome++)
        json_put(outcomes, place_outcome_name(outcome), json_integer(hints->outcomes[outcome]));
    return json_pack("{sbsosIss}", "loading", hints->loading, "outcomes", outcomes, "skipped",
                     (json_int_t)hints->skipped, "storage",
                     hints->memory.storage_failed ? "failed" : "ok");
}

static json_t *problems_json(const struct status *status, const struct source_status *source,
                             const struct hints_status *hints)
{
    json_t *problems = json_array();
    if (*source->advice)
        json_array_append_new(problems, json_text(source->advice));
    for (enum problem problem = 0; problem < PROBLEM_COUNT; problem++)
        if (*status->problems[problem].message)
            json_array_append_new(problems, json_text(status->problems[problem].message));
    if (*hints->memory.notice.message)
        json_array_append_new(problems, json_text(hints->memory.notice.message));
    if (hints->memory.storage_failed) {
        struct error advice;
        fail(&advice, "new places are not being saved: %s", hints->memory.storage_error.message);
        json_array_append_new(problems, json_text(advice.message));
    }
    return problems;
}

void status_add_fields(struct status *status, json_t *message, bool stopping)
{
    struct source_status source;
    struct hints_status hints = {0};
    source_status(status->source, &source);
    if (status->hints)
        hints_get_status(status->hints, &hints);
    json_put(message, "stamp", stamp_to_json(clock_nanoseconds(CLOCK_REALTIME)));
    json_put(message, "monotonic", stamp_to_json(clock_nanoseconds(CLOCK_MONOTONIC)));
    json_put(message, "camera", json_text(source_state_name(source.state)));
    json_put(message, "source", json_text(status->settings->source));
    json_put(message, "mode", json_text(source.mode));

    pthread_mutex_lock(&status->mutex);
    double now = clock_seconds(CLOCK_MONOTONIC);
    json_put(message, "model", json_name(status->model));
    json_put(message, "previous_model", json_boolean(status->has_previous_model));
    json_put(message, "problems", problems_json(status, &source, &hints));
    json_put(message, "stopping", json_boolean(stopping));
    json_put(message, "fps", json_rounded(label_rate(status, now), 2));
    json_put(message, "target_fps", json_real(status->settings->fps));
    json_put(message, "frames", json_integer(status->labelled));
    json_put(message, "states",
             json_pack("{sIsIsIsIsI}", "known", status->known, "unknown", status->unknown, "blind",
                       status->blind, "located", status->located, "lost", status->lost));
    json_put(message, "dropped", json_integer(status->dropped + (json_int_t)source.late));
    json_put(message, "damaged", json_integer((json_int_t)source.damaged));
    json_put(message, "latency_ms", latency_json(status));
    json_put(message, "uptime", json_rounded(now - status->began, 1));
    json_put(message, "keyframes", json_integer(hints.memory.keyframes));
    json_put(message, "hints", status->hints ? hints_json(&hints) : json_null());
    teaching_status_add_fields(&status->teaching, message);
    pthread_mutex_unlock(&status->mutex);
    input_add_status(status->input, message);
}

json_t *status_latest(struct status *status)
{
    pthread_mutex_lock(&status->mutex);
    struct latest latest = status->latest;
    bool any = status->labelled > 0;
    pthread_mutex_unlock(&status->mutex);
    if (!any)
        return json_null();
    const char *best = *latest.best ? latest.best : NULL;
    return json_pack("{sssosososo}", "state", room_state_name(latest.state), "room",
                     json_text(latest.state == ROOM_KNOWN ? best : NULL), "best", json_text(best),
                     "confidence", json_rounded(latest.confidence, 4), "age",
                     json_rounded(age_of(&latest.frame, clock_seconds(CLOCK_MONOTONIC)), 3));
}

void status_add_whereabouts(struct status *status, json_t *reply)
{
    struct source_status source;
    source_status(status->source, &source);
    pthread_mutex_lock(&status->mutex);
    struct latest latest = status->latest;
    struct location location = status->location;
    struct frame frame = status->location_frame;
    bool any = status->labelled > 0, any_pose = status->located + status->lost > 0;
    bool gives_poses = status->model_gives_poses;
    pthread_mutex_unlock(&status->mutex);

    double now = clock_seconds(CLOCK_MONOTONIC), lifetime = frame_lifetime(status->settings->fps);
    bool fresh = any && source.state == SOURCE_OK && age_of(&latest.frame, now) < lifetime;
    /* A frame's pose follows its room, so it may be one frame older. */
    bool posed = fresh && any_pose && age_of(&frame, now) < lifetime;
    if (!posed)
        frame = latest.frame;
    location.located &= posed && !input_has_left_map(status->input, &frame);
    json_put(reply, "frame", any ? json_integer(frame.number) : json_null());
    json_put(reply, "stamp", any ? stamp_to_json(frame.stamp) : json_null());
    json_put(reply, "age", any ? json_rounded(age_of(&frame, now), 3) : json_null());
    json_put(reply, "room_state", json_text(fresh ? room_state_name(latest.state) : "stale"));
    json_put(reply, "room", json_name(fresh && latest.state == ROOM_KNOWN ? latest.best : ""));
    json_put(reply, "confidence", json_rounded(fresh ? latest.confidence : 0, 4));
    json_put(reply, "gives_poses", json_boolean(gives_poses || posed));
    char text[MAX_LOCATION_BYTES] = "{";
    stpcpy(serialiser_write_location(text + 1, &location), "}");
    json_object_update_new(reply, json_loads(text, 0, NULL));
    if (*source.advice)
        json_put(reply, "note", json_text(source.advice));
}
