/* Fits the weights of core/loops/nearness.c again: fit_nearness TOUR...
 *
 * The tours need poses, and should cross each other. Their frames go through one place memory, and
 * each match that is believed to show the same scene is a sample. */
#include "core/learn/logistic.h"
#include "core/loops/nearness.h"
#include "core/loops/places.h"
#include "core/tour/tour.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Somewhat within the 2 m and 45 degrees of a hint: a false loop costs more than a missed one. */
#define NEAR_METRES 1.7
#define NEAR_RADIANS (40 * M_PI / 180)
#define MIN_IDENTITY 0.9f

static struct error error;

static void need(bool succeeded)
{
    if (succeeded)
        return;
    fprintf(stderr, "fit_nearness: %s\n", error.message);
    exit(1);
}

static void collect(const struct tour *tour, struct matrix *samples, bool *is_near)
{
    static struct sighting sighting;
    struct image image;
    struct front_end *front_end = front_end_new(&error);
    struct places *places = places_new(&DEFAULT_PLACES_SETTINGS, NULL, &error);
    need(front_end && places &&
         image_new(&image, DEFAULT_FRAMING.width, DEFAULT_FRAMING.height, &error));
    for (int i = 0; i < tour->frame_count; i++) {
        const struct frame *frame = &tour->frames[i];
        struct place_result result;
        const struct place_match *match = &result.match;
        need(tour_read(tour, i, 0, &image, &error));
        front_end_step(front_end, &image, frame, &sighting);
        places_step(places, &sighting, &(struct keyframe){.frame = *frame}, &result);
        if (match->identity < MIN_IDENTITY || !frame->has_pose || !match->keyframe.frame.has_pose)
            continue;
        const struct pose apart = pose_between(match->keyframe.frame.pose, frame->pose);
        is_near[samples->rows] =
            hypot(apart.x, apart.y) <= NEAR_METRES && fabs(apart.heading) <= NEAR_RADIANS;
        nearness_features(match->inliers, match->cells, match->shift,
                          matrix_row(samples, samples->rows++));
    }
    image_free(&image);
    places_free(places);
    front_end_free(front_end);
}

int main(int argc, char **argv)
{
    need(argc > 1 || fail(&error, "name some tours with poses"));
    struct tour *tour = tour_open((const char *const *)argv + 1, argc - 1, 5, &error);
    need(tour);
    float *values = allocate(tour->frame_count, NEARNESS_FEATURES * sizeof *values, &error);
    bool *is_near = allocate(tour->frame_count, sizeof *is_near, &error);
    need(values && is_near);
    struct matrix samples = {0, NEARNESS_FEATURES, values};
    collect(tour, &samples, is_near);
    need(samples.rows > 0 || fail(&error, "the tours have no loops with poses"));

    float weights[NEARNESS_FEATURES] = {0};
    for (int round = 0; round < 4; round++) /* one call moves a weight only so far */
        logistic_fit(&samples, is_near, 1e-3, weights);
    printf("/* From %d matches. */\n", samples.rows);
    for (int i = 0; i < NEARNESS_FEATURES; i++)
        printf("%s%.2ff%s", i ? ", " : "{", weights[i], i + 1 == NEARNESS_FEATURES ? "}\n" : "");
    free(values);
    free(is_near);
    tour_free(tour);
    return 0;
}
