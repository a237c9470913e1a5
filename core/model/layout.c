#include "core/model/layout.h"

#include "core/base/limits.h"
#include "core/base/numbers.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(int) == 4,
               "model files hold little-endian numbers, and ints of 32 bits");

enum { MAX_SETTINGS = 64, MAX_SETTING_BYTES = 128 };

static bool reading(const struct archive *archive)
{
    return archive->mode == ARCHIVE_READ;
}

/* After a failure nothing more is moved, and counts that are read stay 0. */
static bool require(struct archive *archive, bool holds, const char *what)
{
    if (!holds && !archive->failed) {
        archive->failed = true;
        fail(archive->error, "%s is not valid", what);
    }
    return !archive->failed;
}

/* Returns where the bytes are to be found: in the file when reading, else at `source`. */
static void *span(struct archive *archive, const void *source, size_t size, size_t alignment)
{
    size_t start = ROUND_UP(archive->position, alignment);
    bool fits = archive->mode == ARCHIVE_MEASURE ||
                (start <= archive->size && size <= archive->size - start);
    if (!require(archive, fits, "the length of a stage"))
        return NULL;
    archive->position = start + size;
    if (archive->mode == ARCHIVE_WRITE && size)
        memcpy(archive->bytes + start, source, size);
    return reading(archive) ? archive->bytes + start : (void *)source;
}

#define ARRAY(archive, pointer, count)                                                             \
    ((pointer) = span(archive, pointer, (size_t)(count) * sizeof *(pointer), ARENA_ALIGNMENT))

static void value(struct archive *archive, void *field, size_t size)
{
    const void *stored = span(archive, field, size, 1);
    if (stored && reading(archive))
        memcpy(field, stored, size);
}

static void count(struct archive *archive, int *field, int minimum, int maximum, const char *what)
{
    value(archive, field, sizeof *field);
    if (!require(archive, *field >= minimum && *field <= maximum, what))
        *field = 0;
}

/* The bound keeps every sum that the pipeline forms finite. */
static void floats(struct archive *archive, float **array, size_t length, float minimum)
{
    if (!ARRAY(archive, *array, length) || archive->mode == ARCHIVE_MEASURE)
        return;
    int valid = 1;
    for (size_t i = 0; i < length; i++)
        valid &= ((*array)[i] >= minimum) & ((*array)[i] <= 1e9f);
    require(archive, valid, "a weight");
}

static void weights(struct archive *archive, float **array, size_t length)
{
    floats(archive, array, length, -1e9f);
}

static void text(struct archive *archive, const char **field, int limit, const char *what)
{
    int length = reading(archive) ? 0 : (int)strlen(*field);
    count(archive, &length, 1, limit, what);
    const char *stored = span(archive, *field, length + 1, 1);
    bool valid = stored && strnlen(stored, length + 1) == (size_t)length &&
                 utf8proc_decompose((const uint8_t *)stored, length, NULL, 0, 0) >= 0;
    *field = require(archive, valid, what) ? stored : "";
}

/* Settings are stored by name, so a later release can add one and still read this file. */
static void transfer_recipe(struct archive *archive, struct recipe *recipe)
{
    struct recipe_setting setting;
    int settings = 0;
    const char *name = recipe->name;
    text(archive, &name, sizeof recipe->name - 1, "the recipe's name");
    if (reading(archive)) {
        recipe_named(recipe, "paper", &(struct error){0});
        snprintf(recipe->name, sizeof recipe->name, "%s", name);
    }
    count(archive, &recipe->width, MIN_WORKING_SIDE, MAX_WORKING_SIDE, "the working size");
    count(archive, &recipe->height, MIN_WORKING_SIDE, MAX_WORKING_SIDE, "the working size");
    while (recipe_describe(recipe, settings, &setting))
        settings++;
    count(archive, &settings, 0, MAX_SETTINGS, "the recipe");
    for (int s = 0; s < settings && !archive->failed; s++) {
        char buffer[MAX_SETTING_BYTES] = "";
        const char *assignment = buffer;
        if (recipe_describe(recipe, s, &setting))
            snprintf(buffer, sizeof buffer, "%s=%s", setting.key, setting.value);
        text(archive, &assignment, MAX_SETTING_BYTES, "a setting");
        if (reading(archive) && !archive->failed)
            archive->failed = !recipe_set(recipe, assignment, archive->error);
    }
    archive->failed = archive->failed || !recipe_check(recipe, archive->error);
}

static void transfer_rooms(struct archive *archive, struct model *model)
{
    struct model_summary *summary = &model->summary;
    count(archive, &summary->room_count, 0, MAX_ROOMS, "the number of rooms");
    struct model_room *rooms = (struct model_room *)summary->rooms;
    if (reading(archive))
        summary->rooms = ARENA_ARRAY(&model->arena, rooms, summary->room_count);
    archive->failed = archive->failed || !arena_check(&model->arena, archive->error);
    for (int r = 0; r < summary->room_count && !archive->failed; r++) {
        struct model_room *room = &rooms[r];
        text(archive, &room->name, MAX_ROOM_NAME_BYTES, "a room's name");
        count(archive, &room->labelled_frames, 0, MAX_FRAMES, "a room's record");
        count(archive, &room->checked, 0, MAX_FRAMES, "a room's record");
        count(archive, &room->right, 0, room->checked, "a room's record");
        count(archive, &room->confused_with, -1, summary->room_count - 1, "a room's record");
        count(archive, &room->confused, 0, room->checked, "a room's record");
    }
}

static void transfer_summary(struct archive *archive, struct model *model)
{
    struct model_summary *summary = &model->summary;
    transfer_recipe(archive, &summary->recipe);
    struct framing *framing = &summary->framing;
    framing->width = summary->recipe.width;
    framing->height = summary->recipe.height;
    value(archive, &framing->aspect, sizeof framing->aspect);
    require(archive, framing->aspect == 0 || (framing->aspect > 1e-6 && framing->aspect < 1e6),
            "the aspect ratio");
    value(archive, &summary->seed, sizeof summary->seed);
    count(archive, &summary->frame_count, 1, MAX_FRAMES, "the number of frames");
    count(archive, &summary->embedding_size, 1, MAX_DIMENSIONS, "the embedding's size");
    transfer_rooms(archive, model);
    ARRAY(archive, model->fingerprints, summary->frame_count);
}

static void transfer_dot_matrix(struct archive *archive, struct dot_matrix *matrix, int copies)
{
    ARRAY(archive, matrix->weights, (size_t)copies * matrix->columns * matrix->size);
    ARRAY(archive, matrix->biases, (size_t)copies * matrix->columns);
}

static void transfer_vocabulary(struct archive *archive, struct vocabulary *vocabulary,
                                const struct vocabulary_settings *settings)
{
    if (reading(archive))
        *vocabulary = vocabulary_shaped(settings);
    transfer_dot_matrix(archive, &vocabulary->reduction, 1);
    transfer_dot_matrix(archive, &vocabulary->branches, 1);
    transfer_dot_matrix(archive, &vocabulary->leaves, settings->branches);
}

static void transfer_projection(struct archive *archive, struct projection *projection,
                                const struct model_summary *summary)
{
    projection->kernel = summary->recipe.kernel;
    const size_t bins = projection->bin_count = features_bin_count(&summary->recipe.features);
    const size_t width = projection->width = ROUND_UP(summary->embedding_size, LANES);
    if (projection->kernel == KERNEL_CHI2) {
        count(archive, &projection->landmark_count, 1, MAX_LANDMARKS, "the number of landmarks");
        ARRAY(archive, projection->landmarks, bins * projection->landmark_count);
        weights(archive, &projection->weights, projection->landmark_count * width);
    } else {
        ARRAY(archive, projection->rows, bins * width);
        floats(archive, &projection->row_scales, bins, 0);
    }
    weights(archive, &projection->offset, width);
}

static void transfer_classifier(struct archive *archive, struct classifier *classifier,
                                int room_count, int width)
{
    classifier->room_count = room_count;
    classifier->width = width;
    weights(archive, &classifier->weights, (size_t)width * pair_count(room_count));
    weights(archive, &classifier->biases, pair_count(room_count));
}

static void transfer_hmm(struct archive *archive, struct hmm *hmm, int room_count, int width)
{
    hmm->room_count = room_count;
    hmm->width = width;
    count(archive, &hmm->state_count, 0, room_count ? MAX_HMM_STATES : 0, "the number of places");
    ARRAY(archive, hmm->views, (size_t)width * hmm_stride(hmm));
    floats(archive, &hmm->view_scales, hmm->state_count, 0);
    floats(archive, &hmm->advance_rates, hmm->state_count, 0);
    floats(archive, &hmm->jump_rates, room_count * room_count, 0);
    ARRAY(archive, hmm->rooms, hmm->state_count);
    for (int p = 0; p < hmm->state_count && !archive->failed; p++)
        require(archive, hmm->rooms[p] < room_count, "a place's room");
}

bool model_transfer(struct archive *archive, struct model *model)
{
    const struct model_summary *summary = &model->summary;
    const struct feature_settings *features = &summary->recipe.features;
    transfer_summary(archive, model);
    if (archive->failed)
        return false;
    for (int scale = 0; scale < features_scale_count(features); scale++)
        transfer_vocabulary(archive, &model->vocabularies[scale], &features->vocabulary);
    transfer_projection(archive, &model->projection, summary);
    transfer_classifier(archive, &model->classifier, summary->room_count, model->projection.width);
    transfer_hmm(archive, &model->hmm, summary->room_count, model->projection.width);
    struct calibration *calibration = &model->calibration;
    value(archive, calibration, sizeof *calibration);
    require(archive, isfinite(calibration->known_threshold + calibration->untaught),
            "the calibration");
    for (int cue = 0; cue < CUE_COUNT; cue++)
        require(archive, fabsf(calibration->weights[cue]) < 1e9f, "the calibration");
    return require(archive, archive->mode == ARCHIVE_MEASURE || archive->position == archive->size,
                   "the length of the file");
}
