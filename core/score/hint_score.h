/* Scoring hints against the truth: a tour's poses, or a list of true pairs.
 *
 * With poses, a hint is right within 2 m and 45 degrees, and a frame is a revisit if an earlier
 * one lies within 1 m and 30 degrees: one of an earlier recording if the tour joins several, else
 * one from before the recent past. With pairs, a hint is right if it is listed, and every listed
 * frame is a revisit. Precision counts every hint; recall is the share of revisits with a right
 * hint. */
#pragma once

#include "core/base/progress.h"
#include "core/loops/places.h"
#include "core/tour/tour.h"

/* What places_step() said of one frame. Frames are indices into the tour's. */
struct hint_guess {
    int match; /* -1 unless the outcome was PLACE_HINT or PLACE_LOW_SCORE */
    float score;
};

struct hint_point {
    double min_score, precision, recall;
};

struct hint_score {
    int hints, right; /* at the settings' min_score; hints without a truth are left out */
    int revisits, recalled;
    double precision, recall; /* NAN where there is nothing to divide by */
    double within_2m;         /* the share of hints, whatever their heading; NAN without poses */
    double median_metres;     /* between a hint's two frames; NAN without poses */
    struct hint_point *curve; /* by falling min_score */
    int point_count;
};

/* A fresh, temporary place memory, to be shown a tour's frames in order. */
struct hint_replay;

struct hint_replay *hint_replay_new(const struct places_settings *settings, struct error *error);
/* Accepts NULL. */
void hint_replay_free(struct hint_replay *replay);
/* The sightings of a whole tour come from one front end. The frame's true pose is withheld. */
bool hint_replay_step(struct hint_replay *replay, const struct tour *tour, int frame,
                      const struct sighting *sighting, struct hint_guess *guess,
                      struct error *error);

/* `pairs_path` is a CSV file with the columns `frame` and `match`, counted from 0 through the whole
 * tour, or NULL to use poses. Fails if there are neither. */
bool hint_score_compute(const struct tour *tour, const struct hint_guess *guesses,
                        const struct places_settings *settings, const char *pairs_path,
                        struct hint_score *score, struct error *error);
/* Accepts a zeroed score. */
void hint_score_free(struct hint_score *score);
