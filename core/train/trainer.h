/* What training knows of a tour, and the stages that fill it in, in their order. */
#pragma once

#include "core/learn/kernel_pca.h"
#include "core/learn/pair_svm.h"
#include "core/model/stages.h"
#include "core/train/corpus.h"
#include "core/train/selection.h"

/* An augmentation that is learnt from as a frame is: a mirror image or a rotation. */
struct augmented_sample {
    int frame;
    enum invariance kind;
};

struct trainer {
    struct corpus *corpus;
    const struct recipe *recipe;
    struct arena *arena; /* holds everything below */
    int frame_count, room_count;
    int *labels; /* each frame's room as given, NO_ROOM, or LEFT_OUT if it is blind */
    double labelled_share;

    struct kernel_pca pca;

    /* The frames that are augmented, in order. */
    int *bases, base_count;
    struct augmented_sample *augmented;
    int augmented_count;
    /* A row for each frame and then for each augmented sample: z at first, and then the SVM's
     * input. */
    struct matrix points;
    struct matrix scatter; /* S, of the tangents */

    bool *continues; /* whether each frame follows on from the one before */

    struct graph_edge *edges; /* none unless labels are to be spread */
    size_t edge_count;
};

/* embedding.c: kernel PCA, the points and the tangents of the augmentations. */
bool trainer_embed(struct trainer *trainer, struct error *error);

/* continuity.c: finds the cuts, and adds the tangents of motion. */
bool trainer_follow(struct trainer *trainer, struct error *error);

/* train.c whitens the points. Then, in label_graph.c: */
bool trainer_connect(struct trainer *trainer, struct error *error);

/* Gives the NO_ROOM entries of a copy of `labels` the rooms that spread to them. */
bool trainer_spread(const struct trainer *trainer, int *rooms, struct error *error);

/* hmm_states.c: the HMM of the frames that have a room in `rooms`. It lives in `arena`. */
bool trainer_build_hmm(const struct trainer *trainer, const int *rooms, struct hmm *hmm,
                       struct arena *arena, struct error *error);

/* aliases.c: marks the states that look the same as some in another room. */
bool trainer_find_aliases(const struct trainer *trainer, struct hmm *hmm, struct error *error);

/* training_set.c: the SVM's samples, chosen among the points of the frames that have a room. */
struct training_set {
    struct svm_samples samples;
    int *frames; /* the frame behind each sample */
};

bool training_set_prepare(struct training_set *set, const struct trainer *trainer, const int *rooms,
                          struct error *error);

/* Learns from those samples whose frames have a room in `rooms`. */
bool training_set_learn(const struct training_set *set, const struct trainer *trainer,
                        const int *rooms, struct classifier *classifier, struct arena *arena,
                        struct error *error);

/* cross_validation.c: runs the classifier and the filter on frames kept from them, to calibrate the
 * model and to fill in each room's record. `rooms` are those that the model was taught. */
bool trainer_cross_validate(const struct trainer *trainer, const struct training_set *set,
                            const int *rooms, struct model *model, struct model_room *records,
                            struct error *error);

/* keyframes.c: the map of the frames that have a room in `rooms`, or a pose. */
bool trainer_build_map(const struct trainer *trainer, const int *rooms, struct site_map *map,
                       struct error *error);

static inline int trainer_samples_per_base(const struct trainer *trainer)
{
    return trainer->augmented_count / MAX(trainer->base_count, 1);
}

static inline int trainer_frame_of(const struct trainer *trainer, int point)
{
    return point < trainer->frame_count ? point
                                        : trainer->augmented[point - trainer->frame_count].frame;
}

/* A copy of `rooms`, which has an entry for each frame; NULL when the arena has failed. */
int *trainer_copy_rooms(const struct trainer *trainer, const int *rooms, struct arena *arena);
