/* The graph that labels spread over: each frame is joined to the one before it, and to the base
 * frames that it most resembles, as they are or augmented. That carries a label along the tour,
 * across revisits, and to a drive in the opposite direction. */
#include "core/base/vectors.h"
#include "core/learn/label_spreading.h"
#include "core/train/trainer.h"

#include <math.h>
#include <string.h>

enum { NEIGHBOURS = 12, BATCH = 512 };
#define SEQUENCE_WEIGHT 2.0f

/* The base frames and then their augmented samples, at unit length. */
static void gather_anchors(const struct trainer *trainer, const struct matrix *anchors)
{
    for (int a = 0; a < anchors->rows; a++) {
        int point = a < trainer->base_count ? trainer->bases[a]
                                            : trainer->frame_count + a - trainer->base_count;
        memcpy(matrix_row(anchors, a), matrix_row(&trainer->points, point),
               anchors->columns * sizeof(float));
        vector_normalise(matrix_row(anchors, a), anchors->columns);
    }
}

static void connect_frame(struct trainer *trainer, int frame, const float *products)
{
    const float *point = matrix_row(&trainer->points, frame);
    const float scale = 1 / sqrtf(vector_dot(point, point, trainer->points.columns) + 1e-30f);
    const int samples = trainer_samples_per_base(trainer);
    struct graph_edge nearest[NEIGHBOURS + 1] = {0}; /* by falling similarity */
    for (int slot = 0; slot < trainer->base_count; slot++) {
        struct graph_edge edge = {frame, trainer->bases[slot], products[slot]};
        for (int c = 0; c < samples; c++)
            edge.weight = MAX(edge.weight, products[trainer->base_count + slot * samples + c]);
        int rank = NEIGHBOURS;
        for (; edge.to != frame && rank > 0 && edge.weight > nearest[rank - 1].weight; rank--)
            nearest[rank] = nearest[rank - 1];
        nearest[rank] = edge;
    }
    for (int rank = 0; rank < NEIGHBOURS && nearest[rank].weight > 0; rank++) {
        float similarity = nearest[rank].weight * scale;
        nearest[rank].weight = similarity * similarity * similarity;
        trainer->edges[trainer->edge_count++] = nearest[rank];
    }
    if (trainer->continues[frame])
        trainer->edges[trainer->edge_count++] =
            (struct graph_edge){frame, frame - 1, SEQUENCE_WEIGHT};
}

static bool has_unlabelled_frames(const struct trainer *trainer)
{
    for (int frame = 0; frame < trainer->frame_count; frame++)
        if (trainer->labels[frame] == NO_ROOM)
            return true;
    return false;
}

bool trainer_connect(struct trainer *trainer, struct error *error)
{
    if (!trainer->recipe->spread_labels || !has_unlabelled_frames(trainer))
        return true;
    const int width = trainer->points.columns;
    struct arena scratch = {0};
    struct matrix anchors =
        matrix_new(trainer->base_count + trainer->augmented_count, width, &scratch);
    struct matrix products = matrix_new(BATCH, anchors.rows, &scratch);
    ARENA_ARRAY(trainer->arena, trainer->edges, (size_t)trainer->frame_count * (NEIGHBOURS + 1));
    bool ok = arena_check(&scratch, error) && arena_check(trainer->arena, error);
    if (ok)
        gather_anchors(trainer, &anchors);
    for (int first = 0; ok && first < trainer->frame_count; first += BATCH) {
        products.rows = MIN(BATCH, trainer->frame_count - first);
        struct matrix batch = {products.rows, width, matrix_row(&trainer->points, first)};
        matrix_multiply_by_transpose(&batch, &anchors, &products);
        for (int row = 0; row < batch.rows; row++)
            connect_frame(trainer, first + row, matrix_row(&products, row));
        progress_report(trainer->corpus->progress, "Finding revisits", first + batch.rows,
                        trainer->frame_count);
    }
    arena_free(&scratch);
    return ok;
}

/* Labels sprinkled over the tour say how large the rooms are. Whole labelled stretches beside
 * unlabelled ones do not: the unlabelled part may have gone anywhere. */
static bool labels_are_sprinkled(const struct trainer *trainer)
{
    int labels = 0, beside_unlabelled = 0;
    for (int frame = 1; frame < trainer->frame_count; frame++) {
        labels += trainer->labels[frame] >= 0;
        beside_unlabelled += trainer->labels[frame] >= 0 && trainer->labels[frame - 1] == NO_ROOM;
    }
    return 2 * beside_unlabelled > labels;
}

bool trainer_spread(const struct trainer *trainer, int *rooms, struct error *error)
{
    if (!trainer->edge_count)
        return true;
    if (!labels_spread(rooms, trainer->frame_count, trainer->room_count, trainer->edges,
                       trainer->edge_count, labels_are_sprinkled(trainer), error))
        return false;
    for (int frame = 0; frame < trainer->frame_count; frame++)
        if (trainer->labels[frame] == LEFT_OUT)
            rooms[frame] = LEFT_OUT;
    return true;
}
