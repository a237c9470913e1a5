/* From each frame's embedding and SVM decisions to a belief about the room, and how far to trust
 * it. With no states in the HMM, each frame is judged alone by the SVM's vote. */
#pragma once

#include "core/rooms/classifier.h"
#include "core/rooms/hmm.h"

/* A frame's fit is its similarity to the believed state plus the believed room's worst decision, up
 * to this much. */
#define FULL_FIT 1.1f

struct observation {
    const float *embedding; /* of unit length */
    const struct judgement *judgement;
    double seconds;
    bool blind; /* the frame says nothing of the room */
};

/* What the confidence is computed from. */
enum cue { CUE_CONSTANT, CUE_ODDS, CUE_DECISION, CUE_OPEN_SET_SCORE, CUE_COUNT };

struct belief {
    int raw, best;
    const float *probabilities; /* of each room, before calibration; valid until the next step */
    float open_set_score;       /* how well the last seconds fit the rooms believed in */
    bool blind;
    float cues[CUE_COUNT];
};

/* Set by training, from frames that the classifier and the HMM were kept from. */
struct calibration {
    float weights[CUE_COUNT]; /* of a logistic model of `best` being right */
    float untaught;           /* the mean open-set score of an untaught room; 0 if not measured */
    float known_threshold;    /* the least open-set score of a taught room */
};

struct room_filter;

/* Borrows the HMM and the kernels, and lives as long as the arena. NULL when that has failed. */
struct room_filter *room_filter_new(const struct hmm *hmm, const struct kernels *kernels,
                                    struct arena *arena);
void room_filter_reset(struct room_filter *room_filter);
void room_filter_step(struct room_filter *room_filter, const struct observation *observation,
                      struct belief *belief);

/* Returns the probability that `best` is right, and writes each room's probability to agree. */
float calibrate_belief(const struct calibration *calibration, const struct belief *belief,
                       int room_count, float *scores);
