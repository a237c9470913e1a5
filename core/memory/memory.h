/* The keyframes: indexed in memory, saved in batches, and evicted at the cap. Trouble with the disk
 * shows in the status and is otherwise absorbed here. */
#pragma once

#include "core/loops/places.h"
#include "core/matching/inverted_index.h"

enum { NO_SLOT = -1 };

struct memory;

/* These are as their namesakes in places.h. */
struct memory *memory_new(const struct places_settings *settings, const char *path,
                          struct error *error);
void memory_free(struct memory *memory);
bool memory_load_more(struct memory *memory);
void memory_save(struct memory *memory);
void memory_set_pose_look_up(struct memory *memory, pose_look_up *look_up, void *context);
bool memory_change_room(struct memory *memory, const struct room_change *change, int *keyframes,
                        struct error *error);
bool memory_clear(struct memory *memory, struct error *error);
void memory_get_status(const struct memory *memory, struct places_status *status);

/* The keyframes that may close a loop: those of earlier runs or added no later than the travel time
 * `latest`, and not in another named map. */
struct memory_scope {
    double latest;
    uint64_t map; /* a hash of its name, or 0 */
};

struct memory_scope memory_scope(double latest, const char *map);
bool memory_is_in_scope(const struct memory *memory, int slot, const struct memory_scope *scope);

/* Lists, best first, up to `wanted` keyframes in scope. Returns how many. */
int memory_find(struct memory *memory, const struct index_key *key,
                const struct memory_scope *scope, int wanted, int *slots);

/* After memory_find(): the most similar keyframe that is connected neither with `slot` nor with the
 * robot's last steps, however recent it is; or NO_SLOT. */
int memory_find_rival(const struct memory *memory, int slot, const struct memory_scope *scope);

/* The keyframe that was added after this one, or NO_SLOT if it has gone. */
int memory_next(const struct memory *memory, int slot);
/* Whether `to` lies at most so many keyframes before or after `from`, along their own route or that
 * of the first visit. */
bool memory_is_within(const struct memory *memory, int from, int to, int before, int after);
/* Whether they are so close along a route that they may share a view by rights. */
bool memory_are_connected(const struct memory *memory, int a, int b);
/* When it was added. Minus infinity for an earlier run. */
struct travel memory_travel(const struct memory *memory, int slot);

int memory_count(const struct memory *memory);

/* Rises by one from keyframe to keyframe. 0 if the slot is not in use. */
int64_t memory_id(const struct memory *memory, int slot);
bool memory_read_keypoints(struct memory *memory, int slot, struct keypoints *keypoints);
bool memory_read_identity(struct memory *memory, int slot, struct keyframe *identity);

/* Leaves the keyframe only the keypoints whose flag is set, unless storage is failing. Until the
 * next start, the index may still suggest it for the others' words. */
void memory_keep_keypoints(struct memory *memory, int slot, const bool *wanted);

/* Lists, newest first, up to `wanted` keyframes that were added one after another at `since` pixels
 * of this run's travel or later. Returns how many. */
int memory_list_newest(const struct memory *memory, double since, int wanted, int *slots);

/* The keyframe has just served in a hint; or a new one shows the same from nearly the same pose. */
void memory_mark_useful(struct memory *memory, int slot);
void memory_mark_superseded(struct memory *memory, int slot);

/* So many moves in a row show that the robot is driving, whatever else can fill its view. */
enum { ROUTE_MOVES = 8 };

/* For the newest keyframes, at most ROUTE_MOVES, that were added at `since` pixels of travel or
 * later: they lie on a route; or they revisit the place of `slot`. */
void memory_mark_route(struct memory *memory, double since);
void memory_mark_revisit(struct memory *memory, double since, int slot);

/* Until it is marked, a keyframe is among the first to be evicted. Sets the result's `added`,
 * `has_evicted` and `evicted`. */
void memory_add(struct memory *memory, const struct view *view, const struct keyframe *identity,
                struct travel travel, struct place_result *result);
