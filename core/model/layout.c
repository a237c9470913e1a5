#include "core/model/layout.h"

#include "core/base/limits.h"
#include "core/base/numbers.h"
#include "core/model/classifier_layout.h"
#include "core/model/map_layout.h"

#include <math.h>
#include <stdio.h>

enum { MAX_SETTINGS = 64, MAX_SETTING_BYTES = 128 };

/* Settings are stored by name, so a later release can add one and still read this file. */
static void transfer_recipe(struct archive *archive, struct recipe *recipe)
{
    struct recipe_setting setting;
    int settings = 0;
    const char *name = recipe->name;
    archive_text(archive, &name, sizeof recipe->name - 1, "the recipe's name");
    if (archive_reading(archive)) {
        recipe_named(recipe, "paper", &(struct error){0});
        snprintf(recipe->name, sizeof recipe->name, "%s", name);
    }
    archive_count(archive, &recipe->width, MIN_WORKING_SIDE, MAX_WORKING_SIDE, "the working size");
    archive_count(archive, &recipe->height, MIN_WORKING_SIDE, MAX_WORKING_SIDE, "the working size");
    while (recipe_describe(recipe, settings, &setting))
        settings++;
    archive_count(archive, &settings, 0, MAX_SETTINGS, "the recipe");
    for (int s = 0; s < settings && !archive->failed; s++) {
        char buffer[MAX_SETTING_BYTES] = "";
        const char *assignment = buffer;
        if (recipe_describe(recipe, s, &setting))
            snprintf(buffer, sizeof buffer, "%s=%s", setting.key, setting.value);
        archive_text(archive, &assignment, MAX_SETTING_BYTES, "a setting");
        if (archive_reading(archive) && !archive->failed)
            archive->failed = !recipe_set(recipe, assignment, archive->error);
    }
    archive->failed = archive->failed || !recipe_check(recipe, archive->error);
}

static void transfer_rooms(struct archive *archive, struct model *model)
{
    struct model_summary *summary = &model->summary;
    archive_count(archive, &summary->room_count, 0, MAX_ROOMS, "the number of rooms");
    struct model_room *rooms = (struct model_room *)summary->rooms;
    if (archive_reading(archive))
        summary->rooms = ARENA_ARRAY(&model->arena, rooms, summary->room_count);
    archive->failed = archive->failed || !arena_check(&model->arena, archive->error);
    for (int r = 0; r < summary->room_count && !archive->failed; r++) {
        struct model_room *room = &rooms[r];
        archive_text(archive, &room->name, MAX_ROOM_NAME_BYTES, "a room's name");
        archive_count(archive, &room->labelled_frames, 0, MAX_FRAMES, "a room's record");
        archive_count(archive, &room->checked, 0, MAX_FRAMES, "a room's record");
        archive_count(archive, &room->right, 0, room->checked, "a room's record");
        archive_count(archive, &room->confused_with, -1, summary->room_count - 1,
                      "a room's record");
        archive_count(archive, &room->confused, 0, room->checked, "a room's record");
    }
}

static void transfer_summary(struct archive *archive, struct model *model)
{
    struct model_summary *summary = &model->summary;
    transfer_recipe(archive, &summary->recipe);
    struct framing *framing = &summary->framing;
    framing->width = summary->recipe.width;
    framing->height = summary->recipe.height;
    archive_value(archive, &framing->aspect, sizeof framing->aspect);
    archive_require(archive,
                    framing->aspect == 0 || (framing->aspect > 1e-6 && framing->aspect < 1e6),
                    "the aspect ratio");
    archive_value(archive, &summary->seed, sizeof summary->seed);
    archive_count(archive, &summary->frame_count, 1, MAX_FRAMES, "the number of frames");
    archive_count(archive, &summary->embedding_size, 1, MAX_DIMENSIONS, "the embedding's size");
    transfer_rooms(archive, model);
    ARCHIVE_ARRAY(archive, model->fingerprints, summary->frame_count);
}

static void transfer_dot_matrix(struct archive *archive, struct dot_matrix *matrix, int copies)
{
    ARCHIVE_ARRAY(archive, matrix->weights, (size_t)copies * matrix->columns * matrix->size);
    ARCHIVE_ARRAY(archive, matrix->biases, (size_t)copies * matrix->columns);
}

static void transfer_vocabulary(struct archive *archive, struct vocabulary *vocabulary,
                                const struct vocabulary_settings *settings)
{
    if (archive_reading(archive))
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
        archive_count(archive, &projection->exemplar_count, 1, MAX_EXEMPLARS,
                      "the number of exemplars");
        ARCHIVE_ARRAY(archive, projection->exemplars, bins * projection->exemplar_count);
        archive_weights(archive, &projection->weights, projection->exemplar_count * width);
    } else {
        ARCHIVE_ARRAY(archive, projection->rows, bins * width);
        archive_floats(archive, &projection->row_scales, bins, 0);
    }
    archive_weights(archive, &projection->offset, width);
}

static void transfer_hmm(struct archive *archive, struct hmm *hmm, int room_count, int width)
{
    hmm->room_count = room_count;
    archive_count(archive, &hmm->state_count, 0, room_count ? MAX_HMM_STATES : 0,
                  "the number of places");
    embedding_table_transfer(archive, &hmm->embeddings, hmm->state_count, width);
    archive_floats(archive, &hmm->advance_rates, hmm->state_count, 0);
    archive_floats(archive, &hmm->jump_rates, room_count * room_count, 0);
    ARCHIVE_ARRAY(archive, hmm->rooms, hmm->state_count);
    for (int p = 0; p < hmm->state_count && !archive->failed; p++)
        archive_require(archive, hmm->rooms[p] < room_count, "a state's room");
    if (archive->version < 2)
        return;
    ARCHIVE_ARRAY(archive, hmm->aliased, hmm->state_count);
    ARCHIVE_ARRAY(archive, hmm->alias_groups, room_count);
    for (int room = 0; room < room_count && !archive->failed; room++)
        archive_require(archive, hmm->alias_groups[room] < room_count, "a room's alias");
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
    classifier_transfer(archive, &model->classifier, summary->room_count, model->projection.width);
    transfer_hmm(archive, &model->hmm, summary->room_count, model->projection.width);
    struct confidence_model *calibration = &model->calibration;
    archive_value(archive, calibration, sizeof *calibration);
    archive_require(archive, isfinite(calibration->known_threshold + calibration->untaught),
                    "the calibration");
    for (int cue = 0; cue < CUE_COUNT; cue++)
        archive_require(archive, fabsf(calibration->weights[cue]) < 1e9f, "the calibration");
    if (archive->version >= 2)
        site_map_transfer(archive, &model->summary.map, summary->room_count,
                          model->projection.width);
    return archive_require(archive,
                           archive->mode == ARCHIVE_MEASURE || archive->position == archive->size,
                           "the length of the file");
}
