#include "clients/ros2/poses/memory.h"

#include "clients/ros2/poses/trail.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WAITING = 64, MISSES_WORTH_A_WARNING = 10 };

struct waiting_keyframe {
    struct keyframe_id id;
    int64_t stamp;
};

struct pose_memory {
    struct pose_settings settings;

    pthread_mutex_t lock;
    struct trail *trail;
    struct pose_store *store;
    struct waiting_keyframe waiting[MAX_WAITING]; /* oldest first */
    int waiting_count, misses_in_a_row;

    pthread_mutex_t health_lock;
    struct pose_health health;
};

struct pose_memory *pose_memory_open(const struct pose_settings *settings, struct error *error)
{
    struct pose_memory *memory = allocate(1, sizeof *memory, error);
    if (!memory)
        return NULL;
    memory->settings = *settings;
    pthread_mutex_init(&memory->lock, NULL);
    pthread_mutex_init(&memory->health_lock, NULL);
    /* Random, so that no stretch is taken for one of an earlier process. */
    uint64_t first_stretch;
    arc4random_buf(&first_stretch, sizeof first_stretch);
    memory->trail = trail_new(first_stretch, error);
    if (memory->trail)
        memory->store = pose_store_open(settings->path, settings->capacity, error);
    if (memory->store)
        return memory;
    pose_memory_free(memory);
    return NULL;
}

void pose_memory_free(struct pose_memory *memory)
{
    if (!memory)
        return;
    pose_store_free(memory->store);
    trail_free(memory->trail);
    pthread_mutex_destroy(&memory->lock);
    pthread_mutex_destroy(&memory->health_lock);
    free(memory);
}

/* It stands until a pose is stored again. */
static void report(struct pose_memory *memory, const char *problem)
{
    pthread_mutex_lock(&memory->health_lock);
    fail(&memory->health.problem, "%s", problem);
    pthread_mutex_unlock(&memory->health_lock);
}

static void count(struct pose_memory *memory, int64_t *counter)
{
    pthread_mutex_lock(&memory->health_lock);
    ++*counter;
    pthread_mutex_unlock(&memory->health_lock);
}

static void miss(struct pose_memory *memory)
{
    count(memory, &memory->health.missed);
    if (++memory->misses_in_a_row == MISSES_WORTH_A_WARNING)
        report(memory, "keyframes get no poses: do poses arrive, stamped by the same clock?");
}

static bool is_in_map(const struct pose_memory *memory, const struct pose *pose)
{
    return *memory->settings.map && !strcmp(pose->frame_id, memory->settings.map_frame);
}

/* False while the keyframe must go on waiting. */
static bool settle(struct pose_memory *memory, const struct waiting_keyframe *keyframe)
{
    struct stored_pose stored = {0};
    enum trail_answer answer = trail_find(memory->trail, keyframe->stamp, &stored.pose);
    if (answer == TRAIL_NEVER)
        miss(memory);
    if (answer != TRAIL_FOUND)
        return answer == TRAIL_NEVER;

    if (is_in_map(memory, &stored.pose))
        snprintf(stored.map, sizeof stored.map, "%s", memory->settings.map);
    struct error error;
    bool ok = pose_store_add(memory->store, &keyframe->id, &stored, &error);
    memory->misses_in_a_row = 0;
    count(memory, ok ? &memory->health.stored : &memory->health.missed);
    report(memory, ok ? "" : error.message);
    return true;
}

static void stop_waiting(struct pose_memory *memory, int index)
{
    memory->waiting_count--;
    memmove(&memory->waiting[index], &memory->waiting[index + 1],
            (memory->waiting_count - index) * sizeof *memory->waiting);
}

void pose_memory_observe(struct pose_memory *memory, const struct pose *pose)
{
    struct error error;
    pthread_mutex_lock(&memory->lock);
    if (!trail_add(memory->trail, pose, &error))
        report(memory, error.message);
    for (int i = 0; i < memory->waiting_count;)
        if (settle(memory, &memory->waiting[i]))
            stop_waiting(memory, i);
        else
            i++;
    pthread_mutex_unlock(&memory->lock);
}

void pose_memory_source_changed(struct pose_memory *memory)
{
    pthread_mutex_lock(&memory->lock);
    trail_cut(memory->trail);
    pthread_mutex_unlock(&memory->lock);
}

void pose_memory_add(struct pose_memory *memory, const struct keyframe_id *id, int64_t stamp)
{
    struct waiting_keyframe keyframe = {*id, stamp};
    pthread_mutex_lock(&memory->lock);
    if (!settle(memory, &keyframe)) {
        if (memory->waiting_count == MAX_WAITING) {
            stop_waiting(memory, 0);
            miss(memory);
        }
        memory->waiting[memory->waiting_count++] = keyframe;
    }
    pthread_mutex_unlock(&memory->lock);
}

void pose_memory_remove(struct pose_memory *memory, const struct keyframe_id *id)
{
    struct error error;
    pthread_mutex_lock(&memory->lock);
    for (int i = memory->waiting_count - 1; i >= 0; i--)
        if (memory->waiting[i].id.frame == id->frame && !strcmp(memory->waiting[i].id.run, id->run))
            stop_waiting(memory, i);
    if (!pose_store_remove(memory->store, id, &error))
        report(memory, error.message);
    pthread_mutex_unlock(&memory->lock);
}

void pose_memory_clear(struct pose_memory *memory)
{
    struct error error;
    pthread_mutex_lock(&memory->lock);
    memory->waiting_count = 0;
    if (!pose_store_clear(memory->store, &error))
        report(memory, error.message);
    pthread_mutex_unlock(&memory->lock);
}

static enum pose_status judge(const struct pose_memory *memory, const struct stored_pose *stored,
                              bool same_run)
{
    if (*stored->map)
        return is_in_map(memory, &stored->pose) && !strcmp(stored->map, memory->settings.map)
                   ? POSE_KNOWN
                   : POSE_OTHER_MAP;
    return same_run && stored->pose.stretch == trail_stretch(memory->trail) ? POSE_KNOWN
                                                                            : POSE_EARLIER_RUN;
}

enum pose_status pose_memory_recall(struct pose_memory *memory, const struct keyframe_id *id,
                                    const char *run, struct stored_pose *pose)
{
    struct error error;
    bool found;
    pthread_mutex_lock(&memory->lock);
    if (!pose_store_find(memory->store, id, &found, pose, &error))
        report(memory, error.message);
    enum pose_status status = found ? judge(memory, pose, !strcmp(id->run, run)) : POSE_NONE;
    pthread_mutex_unlock(&memory->lock);
    if (status != POSE_KNOWN)
        *pose = (struct stored_pose){0};
    return status;
}

void pose_memory_health(struct pose_memory *memory, struct pose_health *health)
{
    pthread_mutex_lock(&memory->health_lock);
    *health = memory->health;
    pthread_mutex_unlock(&memory->health_lock);
}
