/* Loading, saving, evicting and erasing keyframes. */
#include "core/memory/entries.h"

#include "core/base/grow.h"
#include "core/base/numbers.h"
#include "core/memory/old_poses.h"
#include "core/memory/store.h"
#include "core/memory/store_file.h"
#include "core/tour/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCH_KEYFRAMES = 32,
    LOAD_KEYFRAMES = 256,
    SPARE_FILE_KEYFRAMES = 4, /* room for the file's own pages */
};

/* For every call on the store, which writes its error to `failure`. */
static bool note(struct memory *memory, bool succeeded)
{
    memory->failed |= !succeeded;
    return succeeded;
}

static bool note_read(struct memory *memory, bool succeeded)
{
    memory->read_only |= !succeeded;
    return note(memory, succeeded);
}

static void open_file(struct memory *memory)
{
    int stored = 0;
    memory->store = store_open(memory->path, &memory->failure);
    memory->loading = note(memory, memory->store) && memory->path &&
                      note_read(memory, store_count(memory->store, &stored, &memory->failure));
    memory->capacity = CLAMP(stored, memory->cap, MAX_KEYFRAME_CAP);
    if (stored > memory->cap)
        fail(&memory->notice,
             "%s holds %d keyframes, more than the %d that the settings allow. All are kept: raise "
             "max_keyframes and max_mebibytes, or stop roomd and run 'roomctl places --shrink %d'",
             memory->path, stored, memory->cap, memory->cap);
    if (memory->loading && !old_poses_import(memory->store, memory->path, &memory->notice))
        fail(&memory->notice, "the poses of an earlier roomd-ros2 were not imported: %s",
             memory->notice.message);
}

static bool make_index(struct memory *memory, struct error *error)
{
    const int slots = inverted_index_slot_limit(memory->capacity);
    return (memory->index = inverted_index_new(memory->capacity, error)) &&
           (memory->entries = allocate(slots, sizeof *memory->entries, error)) &&
           (memory->similarity = allocate(slots, sizeof *memory->similarity, error));
}

struct memory *memory_new(const struct places_settings *settings, const char *path,
                          struct error *error)
{
    const int64_t fitting = ((int64_t)settings->max_mebibytes << 20) / STORED_KEYFRAME_BYTES;
    struct memory *memory = allocate(1, sizeof *memory, error);
    if (memory && (!path || (memory->path = text_format(error, "%s", path)))) {
        memory->cap = CLAMP(MIN(settings->max_keyframes, fitting - SPARE_FILE_KEYFRAMES),
                            MIN_KEYFRAME_CAP, MAX_KEYFRAME_CAP);
        open_file(memory);
        if (make_index(memory, error))
            return memory;
    }
    memory_free(memory);
    return NULL;
}

static void free_unsaved(struct memory *memory)
{
    for (int i = 0; i < memory->unsaved_count; i++) {
        struct entry *entry = &memory->entries[memory->unsaved[i]];
        free(entry->unsaved);
        entry->unsaved = NULL;
    }
    memory->unsaved_count = memory->evicted_count = 0;
}

void memory_free(struct memory *memory)
{
    if (!memory)
        return;
    free_unsaved(memory);
    store_free(memory->store);
    inverted_index_free(memory->index);
    free(memory->entries);
    free(memory->similarity);
    free(memory->path);
    free(memory);
}

static int enter(struct memory *memory, const struct stored_keyframe *keyframe,
                 struct travel travel)
{
    int slot = inverted_index_add(memory->index, &keyframe->view.key);
    memory->entries[memory->last_slot].next = slot;
    memory->entries[slot] = (struct entry){
        .id = keyframe->id,
        .worth = keyframe->worth,
        .revisits = keyframe->revisits,
        .map = map_name_hash(keyframe->identity.frame.map),
        .travel = travel,
        .has_pose = keyframe->identity.frame.has_pose,
        .previous = memory->last_slot,
        .is_in_file = memory->loading,
    };
    memory->last_slot = slot;
    memory->slot_count = MAX(memory->slot_count, slot + 1);
    memory->last_id = keyframe->id;
    memory->count++;
    memory->posed_count += keyframe->identity.frame.has_pose;
    return slot;
}

static bool load_batch(struct memory *memory)
{
    struct stored_keyframe keyframe;
    for (int i = 0; i < LOAD_KEYFRAMES; i++) {
        if (!store_read_next(memory->store, memory->last_id, &keyframe, &memory->failure))
            return false;
        if (keyframe.id == 0) {
            memory->loading = false;
            return true;
        }
        if (memory->count == memory->capacity)
            return fail(&memory->failure,
                        "%s holds too many keyframes: run 'roomctl places --shrink %d'",
                        memory->path, memory->cap);
        enter(memory, &keyframe, (struct travel){-INFINITY, -INFINITY, -INFINITY});
    }
    return true;
}

bool memory_load_more(struct memory *memory)
{
    if (!memory->loading)
        return false;
    bool read = store_begin(memory->store, &memory->failure) && load_batch(memory);
    if (!note_read(memory, store_end(memory->store, read, &memory->failure)))
        memory->loading = false;
    return memory->loading;
}

/* For a disk that was full or missing at the start. Keyframes found there now would clash with
 * those made since. */
static bool open_late(struct memory *memory)
{
    struct stored_keyframe first;
    memory->store = store_open(memory->path, &memory->failure);
    if (!memory->store)
        return false;
    if (!note_read(memory, store_read_next(memory->store, 0, &first, &memory->failure)))
        return false;
    return note_read(memory, first.id == 0 ||
                                 fail(&memory->failure,
                                      "%s could not be read at the start; restart roomd to use it",
                                      memory->path));
}

static bool delete_evicted(struct memory *memory)
{
    bool deleted = true;
    for (int i = 0; deleted && i < memory->evicted_count; i++)
        deleted = store_delete(memory->store, memory->evicted[i], &memory->failure);
    return deleted;
}

static void look_up_pose(struct memory *memory, struct entry *entry)
{
    struct frame *frame = &entry->unsaved->identity.frame;
    if (memory->look_up)
        memory->look_up(memory->look_up_context, frame);
    memory->posed_count += frame->has_pose - entry->has_pose;
    entry->has_pose = frame->has_pose;
    entry->map = map_name_hash(frame->map);
}

/* A page that is freed and used again in one transaction is also copied to the journal. So deleting
 * comes last, and the next batch reuses the pages, unless space is short. */
static bool write_changes(struct memory *memory)
{
    struct store *store = memory->store;
    struct error *error = &memory->failure;
    bool cramped = memory->failed || memory->evicted_count > memory->capacity / 8;
    bool written = store_begin(store, error) && (!cramped || delete_evicted(memory));
    for (int i = 0; written && i < memory->unsaved_count; i++) {
        struct entry *entry = &memory->entries[memory->unsaved[i]];
        entry->unsaved->worth = entry->worth;
        entry->unsaved->revisits = entry->revisits;
        if (!entry->is_in_file)
            look_up_pose(memory, entry);
        written = store_insert(store, entry->unsaved, error);
    }
    for (int slot = 0; written && slot < memory->slot_count; slot++) {
        const struct entry *entry = &memory->entries[slot];
        if (entry->changed && !entry->unsaved)
            written = store_update(store, entry->id, entry->worth, entry->revisits, error);
    }
    return store_end(store, written && (cramped || delete_evicted(memory)), error);
}

void memory_save(struct memory *memory)
{
    if (memory->loading || memory->read_only ||
        !note(memory, (memory->store || open_late(memory)) && write_changes(memory)))
        return;
    for (int slot = 0; slot < memory->slot_count; slot++) {
        memory->entries[slot].changed = false;
        memory->entries[slot].is_in_file = true;
    }
    memory->failed &= memory->unsaved_count == 0; /* an empty batch proves nothing */
    free_unsaved(memory);
}

void memory_set_pose_look_up(struct memory *memory, pose_look_up *look_up, void *context)
{
    memory->look_up = look_up;
    memory->look_up_context = context;
}

bool memory_clear(struct memory *memory, struct error *error)
{
    struct inverted_index *empty = inverted_index_new(memory->capacity, error);
    if (!empty)
        return false;
    if (memory->store ? !store_erase(memory->store, error)
                      : memory->path && !store_file_erase(memory->path, error)) {
        inverted_index_free(empty);
        return false;
    }
    store_free(memory->store);
    inverted_index_free(memory->index);
    memory->index = empty;
    free_unsaved(memory);
    memset(memory->entries, 0, memory->slot_count * sizeof *memory->entries);
    memory->count = memory->posed_count = memory->slot_count = 0;
    memory->capacity = memory->cap;
    memory->notice = (struct error){0};
    memory->loading = memory->read_only = false;
    memory->store = store_open(memory->path, &memory->failure);
    memory->failed = !memory->store;
    return true;
}

void memory_get_status(const struct memory *memory, struct places_status *status)
{
    *status = (struct places_status){
        .keyframes = memory->count,
        .posed_keyframes = memory->posed_count,
        .unsaved = memory->unsaved_count,
        .file_bytes = memory->store ? store_bytes(memory->store) : 0,
        .storage_failed = memory->failed,
        .notice = memory->notice,
    };
    if (memory->failed)
        status->storage_error = memory->failure;
}

int memory_count(const struct memory *memory)
{
    return memory->count;
}

int64_t memory_id(const struct memory *memory, int slot)
{
    return memory->entries[slot].id;
}

bool memory_read_keypoints(struct memory *memory, int slot, struct keypoints *keypoints)
{
    const struct entry *entry = &memory->entries[slot];
    if (!entry->unsaved)
        return note_read(
            memory, store_read_keypoints(memory->store, entry->id, keypoints, &memory->failure));
    *keypoints = entry->unsaved->view.keypoints;
    return true;
}

bool memory_read_identity(struct memory *memory, int slot, struct keyframe *identity)
{
    const struct entry *entry = &memory->entries[slot];
    if (!entry->unsaved)
        return note_read(memory,
                         store_read_identity(memory->store, entry->id, identity, &memory->failure));
    *identity = entry->unsaved->identity;
    return true;
}

/* Reads a saved keyframe back, so that the next batch writes it again. */
static void reopen(struct memory *memory, int slot)
{
    struct entry *entry = &memory->entries[slot];
    struct stored_keyframe *keyframe = allocate(1, sizeof *keyframe, &memory->failure);
    if (!note(memory, keyframe) ||
        !note_read(memory,
                   store_read_next(memory->store, entry->id - 1, keyframe, &memory->failure)) ||
        !memory_read_keypoints(memory, slot, &keyframe->view.keypoints) ||
        !memory_read_identity(memory, slot, &keyframe->identity)) {
        free(keyframe);
        return;
    }
    entry->unsaved = keyframe;
    memory->unsaved[memory->unsaved_count++] = slot;
}

void memory_keep_keypoints(struct memory *memory, int slot, const bool *wanted)
{
    const struct entry *entry = &memory->entries[slot];
    if (!entry->unsaved && !memory->failed && memory->unsaved_count < MAX_UNSAVED)
        reopen(memory, slot);
    if (entry->unsaved)
        view_keep(&entry->unsaved->view, wanted);
}

/* The newest are spared, since they may yet turn out to be a route. */
static int least_worthy(const struct memory *memory)
{
    int least = NO_SLOT;
    int64_t worth = INT64_MAX;
    for (int slot = 0; slot < memory->slot_count; slot++) {
        if (memory->entries[slot].id != 0 &&
            memory->entries[slot].id <= memory->last_id - ROUTE_MOVES &&
            (least == NO_SLOT || memory->entries[slot].worth < worth)) {
            least = slot;
            worth = memory->entries[slot].worth;
        }
    }
    return least;
}

static void leave(struct memory *memory, int slot)
{
    memory->posed_count -= memory->entries[slot].has_pose;
    free(memory->entries[slot].unsaved);
    memory->entries[slot] = (struct entry){0};
    inverted_index_remove(memory->index, slot);
    memory->count--;
}

static void evict(struct memory *memory, int slot, struct place_result *result)
{
    struct entry *entry = &memory->entries[slot];
    result->has_evicted = memory_read_identity(memory, slot, &result->evicted);
    if (entry->is_in_file)
        memory->evicted[memory->evicted_count++] = entry->id;
    int kept = 0;
    for (int i = 0; i < memory->unsaved_count; i++) {
        memory->unsaved[kept] = memory->unsaved[i];
        kept += memory->unsaved[i] != slot;
    }
    memory->unsaved_count = kept;
    leave(memory, slot);
}

static bool erase_room(struct memory *memory, const struct room_change *change, int *keyframes)
{
    bool erased = true;
    for (int slot = 0; erased && slot < memory->slot_count; slot++) {
        struct keyframe identity;
        if (memory->entries[slot].id == 0)
            continue;
        erased = memory_read_identity(memory, slot, &identity);
        if (erased && room_names_match(identity.room, change->room)) {
            leave(memory, slot);
            change->erased(change->context, &identity);
        }
    }
    return erased &&
           store_change_room(memory->store, change->room, NULL, keyframes, &memory->failure) &&
           store_scrub(memory->store, &memory->failure);
}

bool memory_change_room(struct memory *memory, const struct room_change *change, int *keyframes,
                        struct error *error)
{
    memory_save(memory);
    const bool is_all_saved = memory->store && !memory->read_only && memory->unsaved_count == 0;
    return (is_all_saved &&
            (change->new_name ? store_change_room(memory->store, change->room, change->new_name,
                                                  keyframes, &memory->failure)
                              : erase_room(memory, change, keyframes))) ||
           fail(error, "%s", memory->failure.message);
}

void memory_add(struct memory *memory, const struct view *view, const struct keyframe *identity,
                struct travel travel, struct place_result *result)
{
    struct stored_keyframe *keyframe = allocate(1, sizeof *keyframe, &memory->failure);
    if (!note(memory, keyframe))
        return;
    /* Before this one joins, to give its pose time to arrive. */
    if (memory->unsaved_count >= BATCH_KEYFRAMES &&
        (!memory->failed || memory->unsaved_count % BATCH_KEYFRAMES == 0))
        memory_save(memory);
    int64_t id = memory->last_id + 1;
    *keyframe = (struct stored_keyframe){
        .id = id, .worth = id - DISCOUNT, .identity = *identity, .view = *view};
    if (memory->unsaved_count == MAX_UNSAVED)
        evict(memory, memory->unsaved[0], result);
    else if (memory->count == memory->capacity)
        evict(memory, least_worthy(memory), result);

    int slot = enter(memory, keyframe, travel);
    memory->entries[slot].unsaved = keyframe;
    memory->unsaved[memory->unsaved_count++] = slot;
    result->added = true;
}
