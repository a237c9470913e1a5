#include "core/score/evaluation.h"

#include "core/base/limits.h"
#include "core/tour/names.h"

#include <stdlib.h>

static int find_or_add_room(struct evaluation *evaluation, const char *name)
{
    for (int room = 0; room < evaluation->model->room_count; room++)
        if (room_names_match(evaluation->rooms[room].name, name))
            return room;
    evaluation->rooms[evaluation->room_count].name = name;
    return evaluation->room_count++;
}

static void fill_in_truth(struct evaluation *evaluation)
{
    const struct tour *tour = evaluation->tour;
    for (int room = 0; room < evaluation->model->room_count; room++)
        evaluation->rooms[evaluation->room_count++].name = evaluation->model->rooms[room].name;
    int truth_of[MAX_ROOMS];
    for (int room = 0; room < tour->room_count; room++)
        truth_of[room] = find_or_add_room(evaluation, tour->rooms[room]);
    for (int i = 0; i < tour->frame_count; i++) {
        const struct frame *frame = &tour->frames[i];
        evaluation->verdicts[i].truth = frame->room == NO_ROOM ? NO_ROOM : truth_of[frame->room];
        struct span *span = &evaluation->spans[frame->recording];
        if (!span->count++)
            span->first = i;
    }
}

static void tally_rooms(struct evaluation *evaluation)
{
    for (int room = 0; room < evaluation->room_count; room++)
        evaluation->rooms[room].confused_with = NO_ROOM;
    for (int i = 0; i < evaluation->tour->frame_count; i++) {
        const struct verdict *frame = &evaluation->verdicts[i];
        if (frame->truth == NO_ROOM)
            continue;
        struct room_tally *room = &evaluation->rooms[frame->truth];
        room->frames++;
        room->raw_right += frame->raw == frame->truth;
        room->best_right += frame->best == frame->truth;
        room->named += frame->room != NO_ROOM;
        room->blind += frame->state == ROOM_BLIND;
        if (frame->best == NO_ROOM)
            continue;
        int taken =
            ++evaluation->confusion[frame->truth * evaluation->model->room_count + frame->best];
        if (frame->best != frame->truth && taken > room->confused) {
            room->confused_with = frame->best;
            room->confused = taken;
        }
    }
}

static bool evaluate(struct evaluation *evaluation, const struct replay *replay,
                     struct error *error)
{
    const struct tour *tour = evaluation->tour;
    int recordings = evaluation->recording_count, taught = evaluation->model->room_count;
    size_t rooms = (size_t)taught + tour->room_count;
    evaluation->verdicts = allocate(tour->frame_count, sizeof(struct verdict), error);
    evaluation->spans = allocate(recordings, sizeof(struct span), error);
    evaluation->measures = allocate(recordings, sizeof(struct measures), error);
    evaluation->rooms = allocate(rooms, sizeof(struct room_tally), error);
    evaluation->confusion = allocate(rooms * taught, sizeof(int), error);
    if (!evaluation->verdicts || !evaluation->spans || !evaluation->measures ||
        !evaluation->rooms || !evaluation->confusion)
        return false;

    fill_in_truth(evaluation);
    if (!verdicts_replay(replay, evaluation->spans, evaluation->verdicts, error))
        return false;
    for (int i = 0; i < recordings; i++) {
        struct span span = evaluation->spans[i];
        if (!measures_compute(&evaluation->measures[i], evaluation->verdicts + span.first,
                              span.count, taught, error))
            return false;
    }
    evaluation->mean = measures_mean(evaluation->measures, recordings);
    tally_rooms(evaluation);
    return true;
}

struct evaluation *evaluation_new(const struct replay *replay, struct error *error)
{
    struct evaluation *evaluation = allocate(1, sizeof *evaluation, error);
    if (!evaluation)
        return NULL;
    evaluation->model = model_summary(replay->model);
    evaluation->tour = replay->tour;
    evaluation->recording_count = replay->recording_count;
    if (evaluate(evaluation, replay, error))
        return evaluation;
    evaluation_free(evaluation);
    return NULL;
}

void evaluation_free(struct evaluation *evaluation)
{
    if (!evaluation)
        return;
    free(evaluation->verdicts);
    free(evaluation->spans);
    free(evaluation->measures);
    free(evaluation->rooms);
    free(evaluation->confusion);
    free(evaluation);
}
