/* baseline_histogram TOUR: the speed baseline. Prints the CPU milliseconds a frame that VLFeat and
 * OpenBLAS, at their fastest settings, need for the `paper` recipe's histogram alone: flat-window
 * dense SIFT every 8 pixels, the nearest of 200 words, and a pyramid of 3 levels. */
#include "core/base/clock.h"
#include "core/tour/tour.h"

#include <cblas.h>
#include <stdio.h>
#include <string.h>
#include <vl/dsift.h>

enum { WIDTH = 320, HEIGHT = 240, STEP = 8, CELL = 4, SIZE = 128, WORDS = 200, LEVELS = 3 };

static struct {
    uint8_t pixels[WIDTH * HEIGHT];
    float picture[WIDTH * HEIGHT];
    float words[WORDS][SIZE], biases[WORDS];
    float products[WIDTH / STEP * HEIGHT / STEP][WORDS];
    int counts[LEVELS][4][4][WORDS];
} work;

/* Any words cost the same. */
static void take_words_from(const VlDsiftFilter *sift)
{
    for (int word = 0; word < WORDS; word++) {
        int patch = word * vl_dsift_get_keypoint_num(sift) / WORDS;
        memcpy(work.words[word], vl_dsift_get_descriptors(sift) + patch * SIZE, sizeof *work.words);
        work.biases[word] = -0.5f * cblas_sdot(SIZE, work.words[word], 1, work.words[word], 1);
    }
}

static void build_pyramid(const VlDsiftFilter *sift)
{
    const int count = vl_dsift_get_keypoint_num(sift);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, count, WORDS, SIZE, 1,
                vl_dsift_get_descriptors(sift), SIZE, *work.words, SIZE, 0, *work.products, WORDS);
    for (int patch = 0; patch < count; patch++) {
        const VlDsiftKeypoint *centre = vl_dsift_get_keypoints(sift) + patch;
        int nearest = 0;
        float top = -1;
        for (int word = 0; word < WORDS; word++)
            if (work.products[patch][word] + work.biases[word] > top) {
                top = work.products[patch][word] + work.biases[word];
                nearest = word;
            }
        for (int level = 0; level < LEVELS; level++)
            work.counts[level][((int)centre->y << level) / HEIGHT]
                       [((int)centre->x << level) / WIDTH][nearest]++;
    }
}

int main(int argc, char **argv)
{
    struct error error = {"usage: baseline_histogram TOUR"};
    struct tour *tour = argc == 2 ? tour_open((const char *const *)argv + 1, 1, 5, &error) : NULL;
    VlDsiftFilter *sift = vl_dsift_new_basic(WIDTH, HEIGHT, STEP, CELL);
    vl_dsift_set_flat_window(sift, true);
    const struct image frame = {WIDTH, HEIGHT, WIDTH, work.pixels};
    double seconds = 0;
    int done = 0;
    for (; tour && done < tour->frame_count && tour_read(tour, done, 0, &frame, &error); done++) {
        seconds -= clock_seconds(CLOCK_PROCESS_CPUTIME_ID);
        for (int i = 0; i < WIDTH * HEIGHT; i++)
            work.picture[i] = work.pixels[i];
        vl_dsift_process(sift, work.picture);
        if (!done)
            take_words_from(sift);
        build_pyramid(sift);
        seconds += clock_seconds(CLOCK_PROCESS_CPUTIME_ID);
    }
    bool ok = tour && done == tour->frame_count;
    if (ok) /* A count is printed so that the compiler must compute them. */
        printf("%.4f ms a frame; word 0 was seen %d times\n", 1000 * seconds / done,
               ****work.counts);
    else
        fprintf(stderr, "%s\n", error.message);
    vl_dsift_delete(sift);
    tour_free(tour);
    return !ok;
}
