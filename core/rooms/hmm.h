/* The forward pass of a hidden Markov model (HMM). Its states are frames along the taught routes,
 * each in a room.
 *
 * Between two frames the robot stays, advances along a route, or jumps: within its room, through a
 * door, or to anywhere when it is kidnapped. A frame then favours the states that look like it, in
 * the rooms that the SVM favours. Following states rather than rooms lets the order of the views
 * count, and puts a change of room where the teacher put it. */
#pragma once

#include "core/features/embedding_table.h"

struct hmm {
    int state_count, room_count;
    struct embedding_table embeddings; /* of each state */
    uint8_t *rooms;
    float *advance_rates; /* per second, from each state to the next; 0 where a route ends */
    float *jump_rates;    /* per second, by the room left and then the room entered */
    /* Perceptual aliasing; both may be NULL. A state is aliased if another room has its twin, and
     * rooms that share twins have the same group, which is the number of one of them. */
    uint8_t *aliased, *alias_groups;
};

struct hmm_filter;

/* Borrows the HMM and the kernels, and lives as long as the arena. NULL when that has failed. */
struct hmm_filter *hmm_filter_new(const struct hmm *hmm, const struct kernels *kernels,
                                  struct arena *arena);

/* Lets `seconds` pass, in which the robot was taken to any state with probability `kidnapping`. */
void hmm_filter_predict(struct hmm_filter *filter, float seconds, float kidnapping);

/* Moves that share of the belief to `room`. */
void hmm_filter_mix(struct hmm_filter *filter, int room, float share);

struct hmm_evidence {
    int raw;          /* the likeliest room on this frame alone */
    float similarity; /* of the frame to where the robot is now believed to be */
};

/* Takes in a frame's unit embedding and its rooms' SVM margins, counted as `weight` frames.
 * Rooms that are not `allowed`, unless that is NULL, lose all belief. */
struct hmm_evidence hmm_filter_observe(struct hmm_filter *filter, const float *embedding,
                                       const float *margins, const bool *allowed, float weight);

/* Each room's probability. */
const float *hmm_filter_rooms(const struct hmm_filter *filter);

/* P(room) / (P(room) + P(an alias of it in another room)). */
float hmm_filter_share_among_aliases(const struct hmm_filter *filter, int room);
