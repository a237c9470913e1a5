/* roomctl classify: the room of each image, judged alone. */
#include "cli/command.h"
#include "cli/print.h"
#include "core/base/numbers.h"
#include "core/base/parallel.h"
#include "core/localiser/recogniser.h"

#include <stdlib.h>

/* Lines appear as the work goes on, and in the order of the arguments. */
enum { BATCH_IMAGES = 64 };

struct judge {
    struct recogniser *recogniser;
    struct front_end *front_end;
    struct image frame;
};

struct answer {
    bool ok;
    struct recognition seen; /* without its arrays */
    struct error error;
};

struct batch {
    const struct model *model;
    const char *const *paths;
    struct judge judges[MAX_THREADS];
    struct answer answers[BATCH_IMAGES];
};

/* An unreadable image is an answer, so that the others still get theirs. */
static bool classify_image(void *context, size_t index, int thread, struct error *error)
{
    struct batch *batch = context;
    struct judge *judge = &batch->judges[thread];
    struct answer *answer = &batch->answers[index];
    const struct framing *framing = &model_summary(batch->model)->framing;
    if (!judge->recogniser && (!(judge->recogniser = recogniser_new(batch->model, error)) ||
                               !(judge->front_end = front_end_new(error)) ||
                               !image_new(&judge->frame, framing->width, framing->height, error)))
        return false;
    answer->ok = crop_load(batch->paths[index], &model_summary(batch->model)->recipe.camera.crop,
                           framing->aspect, &judge->frame, &answer->error);
    if (!answer->ok)
        return true;
    const struct frame alone = {.follows_cut = true};
    struct perception perception;
    recogniser_reset(judge->recogniser);
    recogniser_step(judge->recogniser, judge->front_end, &judge->frame, &alone, &perception, NULL,
                    NULL);
    answer->seen = perception.recognition;
    return true;
}

static const char *room_name(const struct model *model, int room)
{
    return room < 0 ? NULL : model_summary(model)->rooms[room].name;
}

static void print_answer(const struct model *model, const char *path,
                         const struct recognition *seen, bool json)
{
    if (json) {
        print_json(stdout, json_pack("{s:o, s:s, s:o, s:o, s:o}", "path", json_text(path), "state",
                                     room_state_name(seen->state), "room",
                                     json_text(room_name(model, seen->room)), "best",
                                     json_text(room_name(model, seen->best)), "confidence",
                                     json_figure(seen->confidence)));
        return;
    }
    print_text(stdout, path);
    putchar('\t');
    if (seen->state == ROOM_KNOWN)
        print_text(stdout, room_name(model, seen->room));
    else
        printf("(%s)", room_state_name(seen->state));
    printf("\t%.3f\n", seen->confidence);
}

static int classify_all(struct batch *batch, const char *const *paths, int count, bool json)
{
    int status = EXIT_DONE;
    for (int first = 0; first < count; first += BATCH_IMAGES) {
        int size = MIN(BATCH_IMAGES, count - first);
        struct error error;
        batch->paths = paths + first;
        if (!parallel_for(size, classify_image, batch, NULL, NULL, &error))
            return command_failed(&error);
        for (int i = 0; i < size; i++) {
            if (batch->answers[i].ok)
                print_answer(batch->model, batch->paths[i], &batch->answers[i].seen, json);
            else
                status = command_failed(&batch->answers[i].error);
        }
    }
    return status;
}

static int run(int argc, char **argv)
{
    bool json = false;
    const struct option_spec options[] = {
        {"json", NULL, "print a line of JSON for each image, with the likeliest room too",
         .flag = &json},
        {0},
    };
    const struct usage usage = {
        "roomctl classify",
        "MODEL IMAGE...",
        "Judges each image alone, and prints its path, room and confidence between tabs.\n"
        "The room is (unknown) when no taught room fits, and (blind) for a dark, covered\n"
        "or blank view. An unreadable image is reported, and makes the exit status 1.",
        2,
        ANY_NUMBER_OF_OPERANDS,
        options};
    struct operands operands;
    int status = options_parse(&usage, argc, argv, &operands);
    if (status != OPTIONS_PROCEED)
        return status;

    struct error error;
    struct model *model = model_load(operands.items[0], &error);
    if (!model)
        return command_failed(&error);
    struct batch batch = {.model = model};
    status = classify_all(&batch, operands.items + 1, operands.count - 1, json);
    for (int thread = 0; thread < MAX_THREADS; thread++) {
        recogniser_free(batch.judges[thread].recogniser);
        front_end_free(batch.judges[thread].front_end);
        image_free(&batch.judges[thread].frame);
    }
    model_free(model);
    return status;
}

const struct command classify_command = {COMMANDS_MODELS, "Name the room of single images", run};
