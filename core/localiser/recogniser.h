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

/* All that one frame gives. The light path leaves `sighting` unset. */
struct perception {
    struct recognition recognition;
    struct sighting sighting;
    struct location location;
};

typedef void label_handler(void *context, const struct recognition *recognition);

struct recogniser;

/* The model must outlive it. One thread at a time. */
struct recogniser *recogniser_new(const struct model *model, struct error *error);
void recogniser_free(struct recogniser *recogniser);

/* Labels a frame and matches it with the map, or takes the light path if `front_end` is NULL.
 * `on_label` may be NULL. It is called before the matching, since the label rests on the matches of
 * earlier frames; only a frame with no past waits for its own.
 * `image` has the model's working size. Allocates nothing and cannot fail. */
void recogniser_step(struct recogniser *recogniser, struct front_end *front_end,
                     const struct image *image, const struct frame *frame,
                     struct perception *perception, label_handler *on_label, void *context);

/* For the last frame, unless it took the light path. */
void recogniser_placement(const struct recogniser *recogniser, struct placement *placement);

/* Forgets the past, so that the next frame is judged alone. */
void recogniser_reset(struct recogniser *recogniser);

/* "known", "unknown" or "blind". */
const char *room_state_name(enum room_state state);
