/* The place memory: remembers keyframes, and tells when a view was seen before. It needs no model
 * and starts no threads. The same frames give the same hints. One thread at a time. */
#pragma once

#include "core/memory/keyframe.h"
#include "core/motion/front_end.h"

struct places_settings {
    double recent_seconds; /* of travel, within which a keyframe is no loop; standing adds none */
    double min_score;      /* the least score of a hint */
    int max_keyframes;
    int max_mebibytes; /* of the file */
};

enum { MIN_KEYFRAME_CAP = 10, MAX_KEYFRAME_CAP = 60000, MIN_MEBIBYTE_CAP = 1 };

#define DEFAULT_PLACES_SETTINGS                                                                    \
    ((struct places_settings){                                                                     \
        .recent_seconds = 20, .min_score = 0.9, .max_keyframes = 20000, .max_mebibytes = 512})

/* What became of a frame: a hint, or the reason for none. */
enum place_outcome {
    PLACE_HINT,
    PLACE_FEATURELESS,  /* too dark or bare to match */
    PLACE_STANDING,     /* the robot is parked */
    PLACE_NO_CANDIDATE, /* nothing beyond the recent past looks like it */
    PLACE_UNVERIFIED,   /* something did, but the geometry disagreed */
    PLACE_LOW_SCORE,    /* the geometry agreed, but the evidence falls short of min_score */
    PLACE_OUTCOME_COUNT
};

/* "hint", "featureless", "standing", "no_candidate", "unverified" or "low_score". */
const char *place_outcome_name(enum place_outcome outcome);

struct place_match {
    struct keyframe keyframe;
    float score;    /* the probability that the frames are within 2 m and 45 degrees */
    float shift;    /* in image widths: positive if the scene is now further right than it was */
    int inliers;    /* keypoints that agree with one camera motion */
    int cells;      /* over which they are spread */
    float identity; /* the probability that the scene is the same one, near or not */
    struct keypoints keypoints; /* the keyframe's */
    bool has_relative;
    struct uncertain_pose relative; /* this frame's pose, seen from the keyframe's */
};

struct place_result {
    enum place_outcome outcome;
    struct place_match match; /* for PLACE_HINT, and for PLACE_LOW_SCORE to draw curves with */
    bool added;               /* this frame became a keyframe */
    bool has_evicted;         /* to make room for it, `evicted` left */
    struct keyframe evicted;
};

struct places_status {
    int keyframes;
    int unsaved;         /* of those, the ones not yet on disk */
    int posed_keyframes; /* those with the robot's pose */
    int64_t file_bytes;
    bool storage_failed; /* hints go on from memory, and saving is tried again */
    struct error storage_error;
    struct error notice; /* what the user should know of the file as it was found, or empty */
};

struct places;

/* `path` is the SQLite file, made if missing, or NULL for a memory that ends with the object.
 * A file that cannot be used is left alone and shows in the status: it is no failure here.
 * One that holds more than the settings allow keeps it all, and grows no further. */
struct places *places_new(const struct places_settings *settings, const char *path,
                          struct error *error);
/* Does not save. */
void places_free(struct places *places);

/* Reads some more of the stored keyframes, and returns true while some remain. With a `path`, call
 * it until then before the first step. */
bool places_load_more(struct places *places);

/* `identity` is what the frame will be called if it becomes a keyframe. Frames may be skipped. */
void places_step(struct places *places, const struct sighting *sighting,
                 const struct keyframe *identity, struct place_result *result);

/* Writes what is unsaved, in one transaction. Steps do so too whenever a batch is full. */
void places_save(struct places *places);

/* The robot's pose at a frame may arrive after it. `look_up` is called for each new keyframe just
 * before it is saved, and may set the frame's map, pose and odometry. */
typedef void pose_look_up(void *context, struct frame *frame);
void places_set_pose_look_up(struct places *places, pose_look_up *look_up, void *context);

struct room_change {
    const char *room;
    const char *new_name; /* NULL erases the room's keyframes, and leaves no trace in the file */
    void (*erased)(void *context, const struct keyframe *keyframe); /* called for each */
    void *context;
};

/* Counts the room's keyframes into `keyframes`. */
bool places_change_room(struct places *places, const struct room_change *change, int *keyframes,
                        struct error *error);

/* Forgets every keyframe, on disk too. */
bool places_clear(struct places *places, struct error *error);

void places_get_status(const struct places *places, struct places_status *status);
