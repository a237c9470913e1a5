/* The SQLite file of keyframes. Errors name the file. */
#pragma once

#include "core/keypoints/view.h"
#include "core/memory/keyframe.h"

/* What one keyframe takes at most, pages' slack included. */
enum { STORED_KEYFRAME_BYTES = 16 << 10 };

struct stored_keyframe {
    int64_t id;       /* positive, and rising in the order of arrival */
    int64_t worth;    /* the lowest is evicted first */
    int64_t revisits; /* the id of a keyframe of the first visit to this place, or 0 */
    struct keyframe identity;
    struct view view;
};

struct store;

/* Opens for writing, which one process at a time may do, and makes the file if it is missing.
 * NULL names a temporary file. An older format is upgraded. A newer or foreign file is refused and
 * left as it is. */
struct store *store_open(const char *path, struct error *error);
void store_free(struct store *store);

bool store_count(struct store *store, int *keyframes, struct error *error);

/* Fills `id`, `worth`, `revisits`, the map, `has_pose` and the view's key for the first keyframe
 * with an id above `after`. `id` is 0 if there is none. */
bool store_read_next(struct store *store, int64_t after, struct stored_keyframe *keyframe,
                     struct error *error);
bool store_read_keypoints(struct store *store, int64_t id, struct keypoints *keypoints,
                          struct error *error);
bool store_read_identity(struct store *store, int64_t id, struct keyframe *identity,
                         struct error *error);

/* Changes go between these two. store_end() keeps them all if `keep` is set and that succeeds, and
 * otherwise none; it returns which. Reads are faster between them too. */
bool store_begin(struct store *store, struct error *error);
bool store_end(struct store *store, bool keep, struct error *error);

/* Replaces a keyframe of the same id. */
bool store_insert(struct store *store, const struct stored_keyframe *keyframe, struct error *error);
bool store_delete(struct store *store, int64_t id, struct error *error);
bool store_update(struct store *store, int64_t id, int64_t worth, int64_t revisits,
                  struct error *error);
/* Sets the map, pose and odometry to those of `frame`. */
bool store_set_pose(struct store *store, int64_t id, const struct frame *frame,
                    struct error *error);

/* These are transactions of their own. */

/* Deletes all but the `kept` worthiest, and shrinks the file. */
bool store_shrink(struct store *store, int kept, int *deleted, struct error *error);
/* Renames a room's keyframes, or deletes them if `new_name` is NULL. */
bool store_change_room(struct store *store, const char *room, const char *new_name, int *keyframes,
                       struct error *error);
/* Rewrites the file, so that nothing deleted is left in its free space. */
bool store_scrub(struct store *store, struct error *error);

/* Deletes the file. Only store_free() may follow, unless this fails. */
bool store_erase(struct store *store, struct error *error);

int64_t store_bytes(const struct store *store);
