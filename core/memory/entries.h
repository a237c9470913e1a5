/* What the place memory holds of each keyframe without reading the file. Private to this folder. */
#pragma once

#include "core/memory/memory.h"

enum { MAX_UNSAVED = 400 }; /* while the disk fails; past it the oldest of them is evicted */

/* A keyframe's worth is the id of the newest keyframe when it was last of use, so eviction follows
 * no clock. Those that lead nowhere or are superseded go first: neither a crowd in front of the
 * dock nor weeks of patrolling one corridor push out the rest of the building. */
#define DISCOUNT (INT64_C(1) << 60)

struct entry {
    int64_t id, worth, revisits;
    uint64_t map;
    struct travel travel;
    int previous, next;              /* slots; they may have been given to other keyframes since */
    struct stored_keyframe *unsaved; /* NULL while the file has it as it is */
    bool is_in_file;
    bool has_pose, changed;
};

struct memory {
    int cap;      /* by the settings */
    int capacity; /* more, if the file already held more */
    int count, posed_count;
    struct inverted_index *index;
    struct entry *entries; /* by slot */
    int *similarity;
    int slot_count, last_slot;
    int64_t last_id;

    char *path;
    struct store *store; /* NULL if it would not open */
    bool loading;
    bool read_only; /* after a failed read: writing could make damage worse */
    bool failed;
    struct error failure, notice;
    pose_look_up *look_up;
    void *look_up_context;
    int unsaved[MAX_UNSAVED], unsaved_count; /* slots, oldest first */
    int64_t evicted[MAX_UNSAVED];            /* ids still on disk; each made room for an unsaved */
    int evicted_count;
};

/* 0 for a map with no name. */
uint64_t map_name_hash(const char *map);
