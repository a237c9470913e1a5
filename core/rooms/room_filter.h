/* From each frame's embedding and SVM decisions to a belief about the room, and how far to trust
 * it. With no states in the HMM, each frame is judged alone by the SVM's vote. */
#pragma once

#include "core/rooms/classifier.h"
#include "core/rooms/hmm.h"

/* A frame's fit is min(s + min(d, (n - 1/2) s), FULL_FIT), where s is its similarity to the
 * believed state, d the believed room's worst SVM decision, and n the number of rooms. */
#define FULL_FIT 1.1f

struct observation {
    const float *embedding; /* of unit length */
    const struct judgement *judgement;
    float seconds;       /* since the frame before */
    bool blind;          /* the frame says nothing of the room */
    bool parked;         /* the robot is known not to have moved */
    const bool *allowed; /* the rooms that the robot can be in; NULL for all */
};

/* What the confidence is computed from. */
enum cue { CUE_CONSTANT, CUE_ODDS, CUE_DECISION, CUE_OPEN_SET_SCORE, CUE_COUNT };

struct belief {
    int raw, best;
    const float *probabilities; /* of each room, before calibration; valid until the next step */
    float open_set_score;       /* the mean fit of the last seconds */
    float share_among_aliases;  /* P(best), given that the robot is there or in a look-alike */
    bool blind;
    bool scene_changed; /* the frame has nothing in common with the one before */
    float cues[CUE_COUNT];
};

/* Set by cross-validation. */
struct confidence_model {
    float weights[CUE_COUNT]; /* of a logistic model of `best` being right */
    float untaught;           /* the mean open-set score of an untaught room; 0 if not measured */
    float known_threshold;    /* the least open-set score of a taught room */
};

struct room_filter;

/* Borrows the HMM and the kernels, and lives as long as the arena. NULL when that has failed. */
struct room_filter *room_filter_new(const struct hmm *hmm, const struct kernels *kernels,
                                    struct arena *arena);
/* Forgets the past, as after a cut. */
void room_filter_reset(struct room_filter *filter);
void room_filter_step(struct room_filter *filter, const struct observation *observation,
                      struct belief *belief);

/* Moves a little of the belief to a room that other evidence points to. */
void room_filter_suggest(struct room_filter *filter, int room);

/* How many independent observations a frame counts for, `seconds` after the one before. */
float frame_weight(float seconds);

/* The probability that `best` is right. */
float belief_confidence(const struct confidence_model *calibration, const struct belief *belief);

/* Raises the scores to the power that brings the best one nearest to `confidence`, and returns it.
 */
float temper_scores(float *scores, int count, int best, float confidence);
