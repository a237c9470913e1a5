#include "cli/truth.h"

#include "core/tour/names.h"
#include "wire/fields.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { UNTHINNED_FPS = 1000000 };

bool truth_open(struct truth *truth, const char *name, struct error *error)
{
    truth->tour = tour_open(&name, 1, UNTHINNED_FPS, error);
    truth->errors = truth->tour ? allocate(truth->tour->frame_count, sizeof(double), error) : NULL;
    return truth->errors != NULL;
}

void truth_close(struct truth *truth)
{
    tour_free(truth->tour);
    free(truth->errors);
}

static int compare_frames(const void *number, const void *frame)
{
    int64_t a = *(const int64_t *)number, b = ((const struct frame *)frame)->number;
    return (a > b) - (a < b);
}

static const struct frame *frame_of(const struct tour *tour, const json_t *message)
{
    int64_t number = field_integer(message, "frame");
    return tour ? bsearch(&number, tour->frames, tour->frame_count, sizeof *tour->frames,
                          compare_frames)
                : NULL;
}

const char *truth_score_room(struct truth *truth, const json_t *label)
{
    const struct frame *frame = frame_of(truth->tour, label);
    if (!frame || frame->room == NO_ROOM)
        return NULL;
    const char *name = truth->tour->rooms[frame->room], *room = field_text(label, "room");
    truth->labelled++;
    truth->best_right += room_names_match(field_text(label, "best"), name);
    truth->named += *room != '\0';
    truth->named_right += room_names_match(room, name);
    return name;
}

double truth_distance(const struct frame *frame, const json_t *pose)
{
    if (*frame->map && strcmp(frame->map, field_text(pose, "map")) != 0)
        return INFINITY;
    return hypot(field_number(pose, "x") - frame->pose.x, field_number(pose, "y") - frame->pose.y);
}

const struct frame *truth_score_pose(struct truth *truth, const json_t *pose)
{
    const struct frame *frame = frame_of(truth->tour, pose);
    if (!frame || !frame->has_pose)
        return NULL;
    /* With --follow, the tour may be replayed again. */
    if ((size_t)truth->posed < (size_t)truth->tour->frame_count) {
        truth->posed++;
        if (is_located(pose))
            truth->errors[truth->located++] = truth_distance(frame, pose);
    }
    return frame;
}

static int compare_errors(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void show_pose_score(struct truth *truth, FILE *out)
{
    fprintf(out, "The robot was located in %.1f%% of %d frames",
            100.0 * truth->located / truth->posed, truth->posed);
    qsort(truth->errors, truth->located, sizeof *truth->errors, compare_errors);
    if (truth->located)
        fprintf(out, ", with a median error of %.2f m; the worst was %.2f m",
                truth->errors[truth->located / 2], truth->errors[truth->located - 1]);
    fputs(".\n", out);
}

void truth_show_score(struct truth *truth, FILE *out)
{
    fputc('\n', out);
    if (truth->posed)
        show_pose_score(truth, out);
    if (!truth->labelled) {
        fputs("No frame with a true room was seen.\n", out);
        return;
    }
    fprintf(out, "The likeliest room was right in %.1f%% of %d frames.\n",
            100.0 * truth->best_right / truth->labelled, truth->labelled);
    if (truth->named)
        fprintf(out, "A room was named in %.1f%% of them, and was then right in %.1f%%.\n",
                100.0 * truth->named / truth->labelled, 100.0 * truth->named_right / truth->named);
}
