/* fit_word_bits TOUR...: chooses WORD_COEFFICIENTS for core/keypoints/descriptor.c.
 *
 * Verified matches between near frames are two views of one point, so no labels or poses are
 * needed. Bits are chosen greedily, each for the most that it lowers how often two unrelated
 * keypoints collide, for what it costs in matches that no longer do. The choice is made on the
 * first half of the frames, and compared with the built-in one on the second. */
#include "core/keypoints/descriptor.h"
#include "core/matching/verification.h"
#include "core/tour/tour.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BITS = WORD_BITS + SIGNATURE_BITS,
    MAX_MATCHES = 200000,
    FRAMES_APART = 2,
    MIN_INLIERS = 20,
    MIN_MATCHES = 1000
};

struct sample {
    bool signs[2][DESCRIPTOR_SIZE]; /* in each view */
    uint32_t kind, built_in[2];     /* the word and its signature */
};

struct described {
    struct view view;
    struct hash_coefficients coefficients[MAX_KEYPOINTS];
};

static struct sample samples[MAX_MATCHES];
static uint32_t codes[2][MAX_MATCHES];
static int sample_count;

static void add_matches(const struct kernels *kernels, const struct described *const views[2],
                        int most)
{
    struct matches matches;
    matches_find(kernels->hamming, &views[0]->view.keypoints, &views[1]->view.keypoints, &matches);
    if (matches_verify(&matches).inliers < MIN_INLIERS)
        return;
    for (int m = 0; m < matches.count && sample_count < most; m++) {
        struct sample *sample = &samples[sample_count++];
        for (int side = 0; side < 2; side++) {
            const int keypoint = side ? matches.now[m] : matches.then[m];
            const struct visual_word word = views[side]->view.key.words[keypoint];
            sample->kind = word.id >> WORD_BITS;
            sample->built_in[side] = (uint32_t)word.id << SIGNATURE_BITS | word.signature;
            for (int c = 0; c < DESCRIPTOR_SIZE; c++)
                sample->signs[side][c] = views[side]->coefficients[keypoint].values[c] > 0;
        }
    }
}

static bool gather(const struct tour *tour, struct error *error)
{
    static struct described recent[FRAMES_APART + 1];
    static uint8_t pixels[VIEW_WIDTH * VIEW_HEIGHT];
    struct image image = {VIEW_WIDTH, VIEW_HEIGHT, VIEW_WIDTH, pixels};
    struct kernels kernels;
    struct extractor *extractor = kernels_choose(&kernels, error) ? extractor_new(error) : NULL;
    bool ok = extractor;
    for (int frame = 0;
         ok && frame < tour->frame_count && (ok = tour_read(tour, frame, 0, &image, error));
         frame++) {
        struct described *now = &recent[frame % COUNT_OF(recent)];
        extractor_describe(extractor, &image, &now->view);
        extractor_describe_for_fitting(extractor, &now->view, now->coefficients);
        add_matches(&kernels,
                    (const struct described *[]){&recent[(frame + 1) % COUNT_OF(recent)], now},
                    (int64_t)MAX_MATCHES * (frame + 1) / tour->frame_count);
    }
    extractor_free(extractor);
    return ok && (sample_count >= MIN_MATCHES ||
                  fail(error, "too few matches: the tours must be drives"));
}

/* The chance that two samples' first views have the same kind and word. */
static double collision_rate(const uint32_t *words, int count, int shift)
{
    int *seen = calloc(WORD_COUNT, sizeof *seen);
    double collisions = 0;
    for (int s = 0; seen && s < count; s++)
        collisions += seen[words[s] >> shift]++;
    free(seen);
    return collisions / count / (count - 1) * 2;
}

/* The logarithm of the collisions saved over that of the matches lost, if coefficient `c` followed
 * the bits in `codes`. Only the last WORD_BITS count, or nothing would be left to collide. */
static double merit(int c, int count)
{
    static uint32_t with[MAX_MATCHES], without[MAX_MATCHES];
    int flips = 1;
    for (int s = 0; s < count; s++) {
        without[s] = samples[s].kind << WORD_BITS | (codes[0][s] << 1 & ((1 << WORD_BITS) - 1));
        with[s] = without[s] | samples[s].signs[0][c];
        flips += samples[s].signs[0][c] != samples[s].signs[1][c];
    }
    return log(collision_rate(with, count, 0) / collision_rate(without, count, 0)) /
           log1p(-(double)flips / count);
}

static void choose(int count)
{
    bool taken[DESCRIPTOR_SIZE] = {0};
    for (int s = 0; s < sample_count; s++)
        codes[0][s] = codes[1][s] = samples[s].kind;
    for (int bit = 0; bit < BITS; bit++) {
        int best = 0;
        double best_merit = -INFINITY;
        for (int c = 0; c < DESCRIPTOR_SIZE; c++) {
            const double value = taken[c] ? -INFINITY : merit(c, count);
            if (value > best_merit) {
                best_merit = value;
                best = c;
            }
        }
        taken[best] = true;
        for (int s = 0; s < sample_count; s++)
            for (int side = 0; side < 2; side++)
                codes[side][s] = codes[side][s] << 1 | samples[s].signs[side][best];
        printf("%d%s", best, bit + 1 < BITS ? ", " : "\n");
    }
}

static void report(const char *name, int first)
{
    const int count = sample_count - first;
    int votes = 0;
    for (int s = first; s < sample_count; s++) {
        const uint32_t differing = codes[0][s] ^ codes[1][s];
        votes +=
            !(differing >> SIGNATURE_BITS) && __builtin_popcount(differing) <= NEAR_SIGNATURE_BITS;
    }
    printf("%s: %.1f%% of matches vote; unrelated keypoints share a word once in %.0f\n", name,
           100.0 * votes / count, 1 / collision_rate(codes[0] + first, count, SIGNATURE_BITS));
}

int main(int argc, char **argv)
{
    struct error error = {"expected TOUR..."};
    struct tour *tour =
        argc > 1 ? tour_open((const char *const *)argv + 1, argc - 1, 5, &error) : NULL;
    bool ok = tour && gather(tour, &error);
    tour_free(tour);
    if (!ok) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    choose(sample_count / 2);
    report("fitted", sample_count / 2);
    for (int s = 0; s < sample_count; s++)
        for (int side = 0; side < 2; side++)
            codes[side][s] = samples[s].built_in[side];
    report("built in", sample_count / 2);
    return 0;
}
