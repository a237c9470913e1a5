#include "core/experiment/split.h"

#include "core/base/limits.h"
#include "core/train/selection.h"

#include <math.h>

/* The Gram matrix, and libsvm's copy of it for two rooms, then take 256 MiB each at most. */
enum { MOST_SAMPLES = 8192, MOST_SAMPLES_OF_A_ROOM = 2048 };

/* The top bit sets these streams apart from those of training. */
static struct random draw_random(struct draw draw, uint64_t seed)
{
    uint64_t millionths = llround(draw.fraction * 1e6);
    return random_seeded(seed, UINT64_C(1) << 63 | millionths << 32 | (uint64_t)draw.repeat << 8 |
                                   (draw.recording - ALL_RECORDINGS));
}

/* As in eval, a frame is no test of a classifier that was never shown its room. */
static void list_other_recordings(struct split *split, const struct tour *tour, int trained_on,
                                  int *next)
{
    bool taught[MAX_ROOMS] = {false};
    for (int i = 0; i < split->training.count; i++)
        taught[tour->frames[split->training.frames[i]].room] = true;
    for (int i = 0, recording = trained_on; i < tour->frame_count; i++) {
        const struct frame *frame = &tour->frames[i];
        if (frame->room == NO_ROOM || !taught[frame->room] || frame->recording == trained_on)
            continue;
        if (frame->recording != recording)
            split->tests[split->test_count++].frames = next;
        recording = frame->recording;
        split->tests[split->test_count - 1].count++;
        *next++ = i;
    }
}

bool split_draw(struct split *split, const struct tour *tour, struct draw draw, uint64_t seed,
                struct arena *arena, struct error *error)
{
    const int count = tour->frame_count;
    *split = (struct split){0};
    int *rooms = arena_take(arena, count, sizeof *rooms);
    int *rest = ARENA_ARRAY(arena, split->validation.frames, count);
    ARENA_ARRAY(arena, split->training.frames, MOST_SAMPLES);
    if (!arena_check(arena, error))
        return false;

    for (int i = 0; i < count; i++) {
        const struct frame *frame = &tour->frames[i];
        bool in_pool = draw.recording == ALL_RECORDINGS || frame->recording == draw.recording;
        rooms[i] = in_pool && frame->room != NO_ROOM ? frame->room : LEFT_OUT;
    }
    struct random random = draw_random(draw, seed);
    keep_label_fraction(rooms, count, draw.fraction, &random);
    int left = 0;
    for (int i = 0; i < count; i++) {
        if (rooms[i] == NO_ROOM) {
            rest[left++] = i;
            rooms[i] = LEFT_OUT;
        }
    }
    split->training.count =
        choose_evenly(rooms, count, MOST_SAMPLES, MOST_SAMPLES_OF_A_ROOM, split->training.frames);

    if (draw.recording == ALL_RECORDINGS) {
        random_shuffle(&random, rest, left);
        split->validation.count = left / 2;
        split->tests[split->test_count++] = (struct frame_list){left - left / 2, rest + left / 2};
    } else {
        split->validation.count = left;
        list_other_recordings(split, tour, draw.recording, rest + left);
    }
    return true;
}
