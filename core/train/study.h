/* What training knows of a tour, and the stages that fill it in, in their order. */
#pragma once

#include "core/learn/kernel_pca.h"
#include "core/learn/pair_svm.h"
#include "core/model/stages.h"
#include "core/train/corpus.h"
#include "core/train/selection.h"

/* A drawn view that is learnt from as a frame is: a mirror image or a rotation. */
struct copy {
    int frame;
    enum invariance kind;
};

struct study {
    struct corpus *corpus;
    const struct recipe *recipe;
    struct arena *arena; /* holds everything below */
    int frame_count, room_count;
    int *labels; /* each frame's room as given, NO_ROOM, or LEFT_OUT if it is blind */
    double labelled_share;

    struct kernel_pca pca;

    /* The frames whose other views are drawn, in order. */
    int *viewed, viewed_count;
    struct copy *copies;
    int copy_count;
    /* A row for each frame and then for each copy: z at first, and then the SVM's input. */
    struct matrix points;
    struct matrix scatter; /* S, of the tangents */

    bool *continues; /* whether each frame follows on from the one before */

    struct graph_edge *edges; /* none unless labels are to be spread */
    size_t edge_count;
};

/* embedding.c: kernel PCA, the points and the tangents of drawn views. */
bool study_embed(struct study *study, struct error *error);

/* continuity.c: finds the cuts, and adds the tangents of motion. */
bool study_follow(struct study *study, struct error *error);

/* train.c whitens the points. Then, in graph.c: */
bool study_connect(struct study *study, struct error *error);

/* Gives the NO_ROOM entries of a copy of `labels` the rooms that spread to them. */
bool study_spread(const struct study *study, int *rooms, struct error *error);

/* mapping.c: the map of the frames that have a room in `rooms`. It lives in `arena`. */
bool study_map(const struct study *study, const int *rooms, struct place_map *map,
               struct arena *arena, struct error *error);

/* lesson.c: the SVM's samples, chosen among the points of the frames that have a room. */
struct lesson {
    struct svm_samples samples;
    int *frames; /* the frame behind each sample */
};

bool lesson_prepare(struct lesson *lesson, const struct study *study, const int *rooms,
                    struct error *error);

/* Learns from those samples whose frames have a room in `rooms`. */
bool lesson_learn(const struct lesson *lesson, const struct study *study, const int *rooms,
                  struct classifier *classifier, struct arena *arena, struct error *error);

/* rehearsal.c: runs the classifier and the filter on frames kept from them, to calibrate the
 * model and to fill in each room's record. `rooms` are those that the model was taught. */
bool study_rehearse(const struct study *study, const struct lesson *lesson, const int *rooms,
                    struct model *model, struct model_room *records, struct error *error);

static inline int study_frame_of(const struct study *study, int point)
{
    return point < study->frame_count ? point : study->copies[point - study->frame_count].frame;
}

/* A copy of `rooms`, which has an entry for each frame; NULL when the arena has failed. */
int *study_copy_rooms(const struct study *study, const int *rooms, struct arena *arena);
