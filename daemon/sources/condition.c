#include "daemon/sources/condition.h"

#include "core/base/clock.h"

#include <stdio.h>
#include <syslog.h>

/* A loose cable may fail every second for weeks. The log hears of the first few times only, until
 * the source has been steady again. */
enum { MAX_RELAPSES = 10, STEADY_SECONDS = 60, DAMAGE_LOG_SECONDS = 3600 };

const char *source_state_name(enum source_state state)
{
    static const char *const names[] = {
        [SOURCE_STARTING] = "starting",   [SOURCE_OK] = "ok",
        [SOURCE_ABSENT] = "absent",       [SOURCE_BUSY] = "busy",
        [SOURCE_FORBIDDEN] = "forbidden", [SOURCE_UNSUPPORTED] = "unsupported",
        [SOURCE_STALLED] = "stalled",     [SOURCE_FAULTY] = "faulty",
        [SOURCE_WAITING] = "waiting",     [SOURCE_FROZEN] = "frozen",
    };
    return names[state];
}

void condition_start(struct condition *condition, const char *name,
                     void (*log)(int priority, const char *message))
{
    *condition = (struct condition){.lock = PTHREAD_MUTEX_INITIALIZER, .name = name, .log = log};
}

void condition_get(struct condition *condition, struct source_status *status)
{
    pthread_mutex_lock(&condition->lock);
    *status = condition->status;
    double silence = clock_seconds(CLOCK_MONOTONIC) - condition->last_frame;
    pthread_mutex_unlock(&condition->lock);
    /* A reader that is stuck in a pipe or a driver cannot say so itself. */
    if (status->state == SOURCE_OK && condition->silence_limit &&
        silence > condition->silence_limit) {
        status->state = SOURCE_STALLED;
        snprintf(status->advice, sizeof status->advice,
                 "%s has given no frame for %.0f s: check what feeds it", condition->name, silence);
    }
}

static void tell(const struct condition *condition, int priority, const char *message)
{
    if (condition->log && condition->relapses <= MAX_RELAPSES)
        condition->log(priority, message);
}

static void set_state(struct condition *condition, enum source_state state, const char *advice)
{
    pthread_mutex_lock(&condition->lock);
    condition->status.state = state;
    snprintf(condition->status.advice, sizeof condition->status.advice, "%s", advice);
    pthread_mutex_unlock(&condition->lock);
}

static void count(struct condition *condition, uint64_t *counter)
{
    pthread_mutex_lock(&condition->lock);
    ++*counter;
    pthread_mutex_unlock(&condition->lock);
}

void condition_set_mode(struct condition *condition, const char *mode)
{
    pthread_mutex_lock(&condition->lock);
    snprintf(condition->status.mode, sizeof condition->status.mode, "%s", mode);
    pthread_mutex_unlock(&condition->lock);
}

void condition_set_camera(struct condition *condition, const struct camera_setup *camera)
{
    pthread_mutex_lock(&condition->lock);
    condition->status.camera = *camera;
    pthread_mutex_unlock(&condition->lock);
}

static void note_relapse(struct condition *condition)
{
    if (clock_seconds(CLOCK_MONOTONIC) - condition->well_since > STEADY_SECONDS)
        condition->relapses = 0;
    if (condition->relapses == MAX_RELAPSES)
        tell(condition, LOG_WARNING,
             "the source keeps failing: until it is steady, only 'roomctl status' will tell");
    if (condition->relapses <= MAX_RELAPSES)
        condition->relapses++;
}

void condition_trouble(struct condition *condition, enum source_state state, const char *advice)
{
    if (condition->status.state == SOURCE_OK)
        note_relapse(condition);
    if (!(condition->logged & 1u << state))
        tell(condition, state == SOURCE_WAITING ? LOG_NOTICE : LOG_WARNING, advice);
    condition->logged |= 1u << state;
    set_state(condition, state, advice);
}

void condition_good_frame(struct condition *condition)
{
    double now = clock_seconds(CLOCK_MONOTONIC);
    pthread_mutex_lock(&condition->lock);
    condition->last_frame = now;
    pthread_mutex_unlock(&condition->lock);
    condition->damaged_since = 0;
    if (condition->status.state == SOURCE_OK)
        return;
    condition->logged = 0;
    condition->well_since = now;
    set_state(condition, SOURCE_OK, "");
    char message[sizeof(struct error)];
    snprintf(message, sizeof message, "reading %s: %s", condition->name, condition->status.mode);
    tell(condition, LOG_INFO, message);
}

void condition_late_frame(struct condition *condition)
{
    count(condition, &condition->status.late);
}

void condition_damaged_frame(struct condition *condition, const char *cause, double patience)
{
    count(condition, &condition->status.damaged);
    double now = clock_seconds(CLOCK_MONOTONIC);
    if (!condition->damaged_since)
        condition->damaged_since = now;
    struct error message;
    if (now - condition->damaged_since >= patience) {
        fail(&message, "%s gives no usable frames: %s", condition->name, cause);
        condition_trouble(condition, SOURCE_FAULTY, message.message);
    } else if (!condition->damage_logged || now - condition->damage_logged > DAMAGE_LOG_SECONDS) {
        condition->damage_logged = now;
        fail(&message, "%s: skipping and counting damaged frames: %s", condition->name, cause);
        tell(condition, LOG_NOTICE, message.message);
    }
}
