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

enum retrieval { RETRIEVE_BY_WORDS, RETRIEVE_BY_GIST };

/* Lists, best first, up to `wanted` keyframes that were added no later than the travel time
 * `latest`, or in an earlier run. Returns how many. */
int memory_find(struct memory *memory, enum retrieval measure, const struct index_key *key,
                double latest, int wanted, int *slots);

/* Rises by one from keyframe to keyframe. 0 if the slot is not in use. */
int64_t memory_id(const struct memory *memory, int slot);
bool memory_read_keypoints(struct memory *memory, int slot, struct keypoints *keypoints);
bool memory_read_identity(struct memory *memory, int slot, struct keyframe *identity);

/* The keyframe has just served in a hint; or a new one shows the same from nearly the same pose. */
void memory_mark_useful(struct memory *memory, int slot);
void memory_mark_superseded(struct memory *memory, int slot);

/* Sets the result's `added`, `has_evicted` and `evicted`. */
void memory_add(struct memory *memory, const struct view *view, const struct keyframe *identity,
                double travel_seconds, struct place_result *result);
