/* The place memory: remembers keyframes, and tells when a view was seen before. It needs no model
 * and starts no threads. The same frames give the same hints. One thread at a time. */
#pragma once

#include "core/memory/keyframe.h"
#include "core/motion/front_end.h"

/* The place memory's name in a state folder. */
#define PLACES_FILE "places.db"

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
    PLACE_LOW_SCORE,    /* the geometry agreed, but not enough for min_score */
    PLACE_OUTCOME_COUNT
};

/* "hint", "featureless", "standing", "no_candidate", "unverified" or "low_score". */
const char *place_outcome_name(enum place_outcome outcome);

struct place_match {
    struct keyframe keyframe;
    float score; /* the probability that both views show one place */
    float shift; /* in image widths: positive if the scene is now further right than it was */
    int inliers; /* local features that agree with one camera motion */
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
    int unsaved; /* of those, the ones not yet on disk */
    int64_t file_bytes;
    bool storage_failed; /* hints go on from memory, and saving is tried again */
    struct error storage_error;
};

struct places;

/* `path` is the SQLite file, made if missing, or NULL for a memory that ends with the object.
 * A file that cannot be used is left alone and shows in the status: it is no failure here. */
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

/* Forgets every keyframe, on disk too. */
bool places_clear(struct places *places, struct error *error);

void places_get_status(const struct places *places, struct places_status *status);
