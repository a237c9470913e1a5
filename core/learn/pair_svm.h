/* Training the linear one-against-one SVM with libsvm (step 10 of the paper). */
#pragma once

#include "core/learn/linear_algebra.h"
#include "core/rooms/classifier.h"

/* The samples, with their products worked out once for any number of fits. */
struct svm_samples {
    struct matrix points, gram;
    float *mean;
    float variance; /* the mean squared distance from `mean` */
};

/* Borrows `points`; the rest lives in `arena`. */
bool svm_samples_prepare(struct svm_samples *samples, const struct matrix *points,
                         struct arena *arena, struct error *error);

struct svm_settings {
    double cost;       /* C, for samples scaled to unit variance */
    bool squared_loss; /* the 2-norm soft margin, C/2 times the sum of squared slacks */
    bool shortlist;    /* with many rooms, the classifier may take its dual form */
};

/* `rooms` has each sample's room, or a negative number to leave it out. A room with no samples
 * loses every pair. The classifier takes the samples as they are, and lives in `arena`. */
bool pair_svm_fit(struct classifier *classifier, const struct svm_samples *samples,
                  const int *rooms, int room_count, struct svm_settings settings,
                  struct arena *arena, struct error *error);
