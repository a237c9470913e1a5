/* A forward filter over places: views along the taught routes, each in a room.
 *
 * Between two frames the robot stays, advances along a route, or jumps: within its room, through a
 * door, or to anywhere when it is carried. A frame then favours the places that look like it, in
 * the rooms that the SVM favours. Following places rather than rooms lets the order of the views
 * count, and puts a change of room where the teacher put it. */
#pragma once

#include "core/base/arena.h"
#include "core/base/numbers.h"
#include "core/kernels/kernels.h"

struct place_map {
    int place_count, room_count, width;
    int8_t *views; /* unit embeddings, by element and then place */
    float *view_scales;
    uint8_t *rooms;
    float *advance_rates; /* per second, from each place to the next; 0 where a route ends */
    float *jump_rates;    /* per second, by the room left and then the room entered */
};

/* The length of a row of `views`. */
static inline int place_map_stride(const struct place_map *map)
{
    return ROUND_UP(map->place_count, LANES);
}

struct place_filter;

/* Borrows the map and the kernels, and lives as long as the arena. NULL when that has failed. */
struct place_filter *place_filter_new(const struct place_map *map, const struct kernels *kernels,
                                      struct arena *arena);

/* Lets `seconds` pass, in which the robot was taken to any place with probability `carried`. */
void place_filter_predict(struct place_filter *filter, float seconds, float carried);

struct place_evidence {
    int raw;          /* the likeliest room on this frame alone */
    float similarity; /* of the frame to where the robot is now believed to be */
};

/* Takes in a frame's unit embedding and its rooms' SVM margins, counted as `weight` frames. */
struct place_evidence place_filter_observe(struct place_filter *filter, const float *embedding,
                                           const float *margins, float weight);

/* Each room's probability. */
const float *place_filter_rooms(const struct place_filter *filter);
