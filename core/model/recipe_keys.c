/* A recipe's parameters as text: for --set, for inspect, and in the model file. */
#include "core/base/limits.h"
#include "core/base/numbers.h"
#include "core/map/site_map.h"
#include "core/model/recipe.h"

#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum value_kind { WHOLE_NUMBER, NUMBER, NUMBER_OR_AUTO, ONE_OF, SOME_OF, PYRAMID, MOUNT, CROP };

struct key {
    const char *name;
    size_t offset;
    enum value_kind kind;
    double minimum, maximum;
    const char *choices[INVARIANCE_COUNT + 1];
    const char *help;
};

#define FIELD(name) offsetof(struct recipe, name)

static const struct key keys[] = {
    {"channels", FIELD(features.channels), SOME_OF, .choices = {"sift", "crl"},
     .help = "descriptors: sift, crl, or sift,crl to fuse them"},
    {"scales", FIELD(features.scales), WHOLE_NUMBER, 1, MAX_SCALES,
     .help = "SIFT scales, each half the size of the one before"},
    {"cell", FIELD(features.sift.cell_size), WHOLE_NUMBER, 2, MAX_CELL_SIZE,
     .help = "pixels in a SIFT cell; a patch is 4 cells wide"},
    {"step", FIELD(features.sift.step), WHOLE_NUMBER, 1, 4, .help = "cells between patches"},
    {"smoothing", FIELD(features.sift.smoothing), WHOLE_NUMBER, 0, 4,
     .help = "passes of a 3x3 blur before SIFT"},
    {"root", FIELD(features.sift.root), ONE_OF, .choices = {"no", "yes"},
     .help = "RootSIFT rather than SIFT"},
    {"components", FIELD(features.vocabulary.components), WHOLE_NUMBER, LANES, DESCRIPTOR_SIZE,
     .help = "principal components kept of a descriptor: 32, 64, 96 or 128"},
    {"words", FIELD(features.vocabulary.words), WHOLE_NUMBER, 2, 16384,
     .help = "visual words; at most 256 to a branch"},
    {"branches", FIELD(features.vocabulary.branches), WHOLE_NUMBER, 1, MAX_CENTRES,
     .help = "branches of the vocabulary tree; 1 for a flat one"},
    {"assignments", FIELD(features.vocabulary.assignments), WHOLE_NUMBER, 1, MAX_ASSIGNMENTS,
     .help = "nearest words that a patch counts for"},
    {"pyramid", FIELD(features.pyramid), PYRAMID,
     .help = "levels as COLUMNSxROWS[:WEIGHT], joined by +"},
    {"shift", FIELD(features.shift), WHOLE_NUMBER, 0, MAX_WORKING_SIDE,
     .help = "tau: pixels between the left and the right region"},
    {"kernel", FIELD(kernel), ONE_OF, .choices = {"chi2", "hellinger"},
     .help = "chi2 is exact and costs time for each exemplar; hellinger does not"},
    {"landmarks", FIELD(exemplars), WHOLE_NUMBER, 2, MAX_EXEMPLARS,
     .help = "most exemplars: frames in the Gram matrix"},
    {"dimensions", FIELD(dimensions), WHOLE_NUMBER, 1, MAX_DIMENSIONS,
     .help = "m: most kernel principal components"},
    {"invariance", FIELD(invariances), SOME_OF,
     .choices = {"shift", "zoom", "rotation", "tilt", "motion", "light", "occlusion", "mirror"},
     .help = "none, or some of shift, zoom, rotation, tilt, motion, light, occlusion, mirror"},
    {"gamma", FIELD(gamma), NUMBER_OR_AUTO, 0, 0.9999,
     .help = "strength of the invariance; auto is 0.5, or 0.9 below 10% labels"},
    {"tangents", FIELD(tangent_scale), ONE_OF, .choices = {"summed", "normalised"},
     .help = "summed as in the paper, or normalised so that gamma suits any number of frames"},
    {"unit_length", FIELD(unit_length), ONE_OF, .choices = {"no", "yes"},
     .help = "scale each whitened vector to length 1 before the SVM"},
    {"c", FIELD(cost), NUMBER, 1e-4, 1e5, .help = "the SVM's cost of a margin violation"},
    {"loss", FIELD(squared_loss), ONE_OF, .choices = {"hinge", "squared"},
     .help =
         "what a margin violation costs: its size (the 1-norm SVM), or its square (the 2-norm)"},
    {"spread_labels", FIELD(spread_labels), ONE_OF, .choices = {"no", "yes"},
     .help = "give unlabelled frames the rooms of their neighbours in time and appearance"},
    {"places", FIELD(hmm_states), WHOLE_NUMBER, 0, MAX_HMM_STATES,
     .help = "most views that the room filter follows; 0 judges each frame alone"},
    {"keyframes", FIELD(keyframes), WHOLE_NUMBER, 0, MAX_MAP_KEYFRAMES,
     .help = "most keyframes in the map, 11 KiB each; 0 for no map and no poses"},
    {"reject", FIELD(rejections), SOME_OF, .choices = {"blind", "unknown"},
     .help = "when to name no room: none, or some of blind, unknown"},
    {"mount", FIELD(camera.mount), MOUNT,
     .help = "where the camera looks: forward, up at the ceiling, or all round in a panorama"},
    {"crop", FIELD(camera.crop), CROP,
     .help =
         "the part of the picture to use: none, left, right, top, bottom, or X,Y,W,H in percent"},
};

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && !strncasecmp(text, word, length);
}

static int find_choice(const struct key *key, const char *text, size_t length)
{
    for (int c = 0; key->choices[c]; c++)
        if (is_word(text, length, key->choices[c]))
            return c;
    return -1;
}

static bool parse_choices(const struct key *key, const char *text, int *set)
{
    *set = 0;
    if (!strcasecmp(text, "none"))
        return true;
    do {
        size_t length = strcspn(text, ",+ ");
        int choice = find_choice(key, text, length);
        if (choice < 0)
            return false;
        *set |= 1 << choice;
        text += length + strspn(text + length, ",+ ");
    } while (*text);
    return true;
}

static bool parse_pyramid(const char *text, struct pyramid *pyramid)
{
    for (pyramid->level_count = 0; pyramid->level_count < MAX_LEVELS; text++) {
        struct pyramid_level *level = &pyramid->levels[pyramid->level_count++];
        text = size_parse(text, &level->columns, &level->rows);
        if (!text || MIN(level->columns, level->rows) < 1 ||
            MAX(level->columns, level->rows) > MAX_GRID_SIDE)
            return false;
        level->weight = *text == ':' ? strtod(text + 1, (char **)&text) : 1;
        if (!(level->weight >= 1e-3 && level->weight <= 1e3))
            return false;
        if (*text != '+' && *text != ',')
            return !*text;
    }
    return false;
}

static bool parse_plain_value(const struct key *key, const char *text, void *field)
{
    double number = NAN;
    switch (key->kind) {
    case ONE_OF:
        return (*(int *)field = find_choice(key, text, strlen(text))) >= 0;
    case SOME_OF:
        return parse_choices(key, text, field);
    case PYRAMID:
        return parse_pyramid(text, field);
    default:
        if (!(key->kind == NUMBER_OR_AUTO && !strcasecmp(text, "auto")) &&
            !(number_parse(text, &number) && number >= key->minimum && number <= key->maximum))
            return false;
        if (key->kind == WHOLE_NUMBER)
            return (*(int *)field = (int)number) == number;
        *(double *)field = number;
        return true;
    }
}

static bool fail_on_value(const struct key *key, const char *text, struct error *error)
{
    if (key->kind == PYRAMID) {
        fail(error, "up to %d levels like 1x1+2x2:0.5, with sides up to %d", MAX_LEVELS,
             MAX_GRID_SIDE);
    } else if (key->choices[0]) {
        fail(error, "%s of %s", key->kind == ONE_OF ? "one" : "none, or some", key->choices[0]);
        for (int c = 1; key->choices[c]; c++)
            fail(error, "%s, %s", error->message, key->choices[c]);
    } else {
        fail(error, "a %snumber from %g to %g", key->kind == WHOLE_NUMBER ? "whole " : "",
             key->minimum, key->maximum);
    }
    return fail(error, "%s takes %s, not '%s'", key->name, error->message, text);
}

static bool parse_value(const struct key *key, const char *text, void *field, struct error *error)
{
    if (key->kind == MOUNT)
        return mount_parse(text, field, error);
    if (key->kind == CROP)
        return crop_parse(text, field, error);
    return parse_plain_value(key, text, field) || fail_on_value(key, text, error);
}

bool recipe_set(struct recipe *recipe, const char *assignment, struct error *error)
{
    size_t length = strcspn(assignment, "=");
    if (!assignment[length])
        return fail(error, "a setting is written KEY=VALUE, not '%s'", assignment);
    const char *text = assignment + length + 1;
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++) {
        if (!is_word(assignment, length, key->name))
            continue;
        struct recipe changed = *recipe;
        if (!parse_value(key, text, (char *)&changed + key->offset, error))
            return false;
        *recipe = changed;
        return true;
    }
    fail(error, "unknown setting '%.*s'; the settings are", (int)length, assignment);
    for (size_t k = 0; k < COUNT_OF(keys); k++)
        fail(error, "%s%s %s", error->message, k ? "," : "", keys[k].name);
    return false;
}

/* The longest value is a pyramid of 4 levels, each under 20 bytes. */
static void format_value(const struct key *key, const void *field, char *text)
{
    const int *whole = field;
    const double *number = field;
    const struct pyramid *pyramid = field;
    char *end = text;
    switch (key->kind) {
    case WHOLE_NUMBER:
        sprintf(text, "%d", *whole);
        break;
    case ONE_OF:
        sprintf(text, "%s", key->choices[*whole]);
        break;
    case SOME_OF:
        sprintf(text, "none");
        for (int c = 0; key->choices[c]; c++)
            if (*whole >> c & 1)
                end += sprintf(end, "%s%s", end > text ? "," : "", key->choices[c]);
        break;
    case MOUNT:
        sprintf(text, "%s", mount_name(*(const enum mount *)field));
        break;
    case CROP:
        crop_format(field, text);
        break;
    case PYRAMID:
        for (int l = 0; l < pyramid->level_count; l++)
            end += sprintf(end, "%s%dx%d:%.9g", l ? "+" : "", pyramid->levels[l].columns,
                           pyramid->levels[l].rows, pyramid->levels[l].weight);
        break;
    default:
        sprintf(text, isnan(*number) ? "auto" : "%.9g", *number);
    }
}

bool recipe_describe(const struct recipe *recipe, int index, struct recipe_setting *setting)
{
    if (index >= (int)COUNT_OF(keys))
        return false;
    const struct key *key = &keys[index];
    *setting = (struct recipe_setting){key->name, key->help, ""};
    format_value(key, (const char *)recipe + key->offset, setting->value);
    return true;
}
