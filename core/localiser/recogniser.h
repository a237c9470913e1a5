/* From frames to rooms: the pipeline that eval, classify and the daemon all run. */
#pragma once

#include "core/frame/frame.h"
#include "core/model/model.h"
#include "core/motion/front_end.h"
#include "core/pose/relative_pose.h"

enum room_state { ROOM_KNOWN, ROOM_UNKNOWN, ROOM_BLIND };

/* Rooms are indices into the model's summary, or -1. Arrays are valid until the next step. */
struct recognition {
    enum room_state state;
    int raw;                /* the label of this frame alone */
    int best;               /* the likeliest room given the past too */
    int room;               /* `best` when the state is known, else -1 */
    bool changed;           /* `room` differs from the previous frame's */
    float confidence;       /* the probability that `best` is right */
    const float *scores;    /* each room's probability */
    const float *embedding; /* the whitened vector at unit length, of the model's embedding_size */
};

struct recogniser;

/* The model must outlive it. One thread at a time. */
struct recogniser *recogniser_new(const struct model *model, struct error *error);
void recogniser_free(struct recogniser *recogniser);

/* `image` has the model's working size. Allocates nothing and cannot fail. */
void recogniser_step(struct recogniser *recogniser, const struct image *image,
                     const struct frame *frame, struct recognition *result);

/* After recogniser_step(), so that no label waits for it: matches the same frame with the map. What
 * it finds also counts for the rooms of the frames that follow. Allocates nothing. */
void recogniser_locate(struct recogniser *recogniser, const struct sighting *sighting,
                       const struct frame *frame, struct location *location);

/* For the frame last located. */
void recogniser_placement(const struct recogniser *recogniser, struct placement *placement);

/* Both steps for one picture with no past. It searches the map more widely, and the room has the
 * benefit of this picture's own matches. */
void recogniser_judge_alone(struct recogniser *recogniser, const struct image *image,
                            const struct sighting *sighting, const struct frame *frame,
                            struct recognition *result, struct location *location);

/* Forgets the past, so that the next frame is judged alone. */
void recogniser_reset(struct recogniser *recogniser);

/* "known", "unknown" or "blind". */
const char *room_state_name(enum room_state state);
