/* The graph that labels spread over: each frame is joined to the one before it, and to the viewed
 * frames that it most resembles, as they are or as copies. That carries a label along the tour,
 * across revisits, and to a drive in the opposite direction. */
#include "core/base/vectors.h"
#include "core/learn/label_spreading.h"
#include "core/train/study.h"

#include <math.h>
#include <string.h>

enum { NEIGHBOURS = 12, BATCH = 512 };
#define SEQUENCE_WEIGHT 2.0f

/* The viewed frames and then their copies, at unit length. */
static void gather_anchors(const struct study *study, const struct matrix *anchors)
{
    for (int a = 0; a < anchors->rows; a++) {
        int point = a < study->viewed_count ? study->viewed[a]
                                            : study->frame_count + a - study->viewed_count;
        memcpy(matrix_row(anchors, a), matrix_row(&study->points, point),
               anchors->columns * sizeof(float));
        vector_normalise(matrix_row(anchors, a), anchors->columns);
    }
}

static void connect_frame(struct study *study, int frame, const float *products)
{
    const float *point = matrix_row(&study->points, frame);
    const float scale = 1 / sqrtf(vector_dot(point, point, study->points.columns) + 1e-30f);
    const int copies = study->copy_count / study->viewed_count;
    struct graph_edge nearest[NEIGHBOURS + 1] = {0}; /* by falling similarity */
    for (int slot = 0; slot < study->viewed_count; slot++) {
        struct graph_edge edge = {frame, study->viewed[slot], products[slot]};
        for (int c = 0; c < copies; c++)
            edge.weight = MAX(edge.weight, products[study->viewed_count + slot * copies + c]);
        int rank = NEIGHBOURS;
        for (; edge.to != frame && rank > 0 && edge.weight > nearest[rank - 1].weight; rank--)
            nearest[rank] = nearest[rank - 1];
        nearest[rank] = edge;
    }
    for (int rank = 0; rank < NEIGHBOURS && nearest[rank].weight > 0; rank++) {
        float similarity = nearest[rank].weight * scale;
        nearest[rank].weight = similarity * similarity * similarity;
        study->edges[study->edge_count++] = nearest[rank];
    }
    if (study->continues[frame])
        study->edges[study->edge_count++] = (struct graph_edge){frame, frame - 1, SEQUENCE_WEIGHT};
}

static bool has_unlabelled_frames(const struct study *study)
{
    for (int frame = 0; frame < study->frame_count; frame++)
        if (study->labels[frame] == NO_ROOM)
            return true;
    return false;
}

bool study_connect(struct study *study, struct error *error)
{
    if (!study->recipe->spread_labels || !has_unlabelled_frames(study))
        return true;
    const int width = study->points.columns;
    struct arena scratch = {0};
    struct matrix anchors = matrix_new(study->viewed_count + study->copy_count, width, &scratch);
    struct matrix products = matrix_new(BATCH, anchors.rows, &scratch);
    ARENA_ARRAY(study->arena, study->edges, (size_t)study->frame_count * (NEIGHBOURS + 1));
    bool ok = arena_check(&scratch, error) && arena_check(study->arena, error);
    if (ok)
        gather_anchors(study, &anchors);
    for (int first = 0; ok && first < study->frame_count; first += BATCH) {
        products.rows = MIN(BATCH, study->frame_count - first);
        struct matrix batch = {products.rows, width, matrix_row(&study->points, first)};
        matrix_multiply_by_transpose(&batch, &anchors, &products);
        for (int row = 0; row < batch.rows; row++)
            connect_frame(study, first + row, matrix_row(&products, row));
        progress_report(study->corpus->progress, "Finding revisits", first + batch.rows,
                        study->frame_count);
    }
    arena_free(&scratch);
    return ok;
}

/* Labels sprinkled over the tour say how large the rooms are. Whole labelled stretches beside
 * unlabelled ones do not: the unlabelled part may have gone anywhere. */
static bool labels_are_sprinkled(const struct study *study)
{
    int labels = 0, beside_unlabelled = 0;
    for (int frame = 1; frame < study->frame_count; frame++) {
        labels += study->labels[frame] >= 0;
        beside_unlabelled += study->labels[frame] >= 0 && study->labels[frame - 1] == NO_ROOM;
    }
    return 2 * beside_unlabelled > labels;
}

bool study_spread(const struct study *study, int *rooms, struct error *error)
{
    if (!study->edge_count)
        return true;
    if (!labels_spread(rooms, study->frame_count, study->room_count, study->edges,
                       study->edge_count, labels_are_sprinkled(study), error))
        return false;
    for (int frame = 0; frame < study->frame_count; frame++)
        if (study->labels[frame] == LEFT_OUT)
            rooms[frame] = LEFT_OUT;
    return true;
}
