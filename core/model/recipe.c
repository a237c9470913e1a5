/* The named recipes, and what their parameters must satisfy together. */
#include "core/model/recipe.h"

#include "core/base/limits.h"
#include "core/base/numbers.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const struct recipe paper = {
    .width = 320,
    .height = 240,
    .features = {.channels = CHANNEL_SIFT,
                 .scales = 1,
                 .sift = {.cell_size = 4, .step = 2},
                 .vocabulary =
                     {.components = DESCRIPTOR_SIZE, .branches = 1, .words = 200, .assignments = 1},
                 .pyramid = {3, {{1, 1, 0.25}, {2, 2, 0.25}, {4, 4, 0.5}}},
                 .shift = 40},
    .kernel = KERNEL_CHI2,
    .exemplars = 3200,
    .dimensions = 1000,
    .invariances = 1 << INVARIANCE_SHIFT,
    .gamma = NAN,
    .tangent_scale = TANGENTS_SUMMED,
    .cost = 100,
    .rejections = REJECT_BLIND,
};

/* Each recipe is `paper` with these changes. */
static const struct {
    const char *name, *help, *changes[24];
} recipes[] = {
    {"default",
     "the most accurate and the fastest: tracks rooms over time and can answer 'unknown'",
     {"cell=5", "step=1", "root=yes", "components=32", "branches=32", "words=1024", "assignments=2",
      "pyramid=1x1+1x4", "kernel=hellinger", "dimensions=512",
      "invariance=shift,zoom,tilt,motion,light,occlusion,mirror", "gamma=0.8",
      "tangents=normalised", "unit_length=yes", "c=10", "spread_labels=yes", "places=3072",
      "keyframes=12000", "reject=blind,unknown"}},
    {"paper", "the invariant spatial pyramid as published, with the exact chi-squared kernel", {0}},
    {"sph", "the paper's baseline: its pyramid without invariance", {"gamma=0"}},
    {"bovw", "the paper's other baseline: one bag of visual words", {"gamma=0", "pyramid=1x1"}},
    {"crl",
     "local relational strings of the whole image, for textures",
     {"channels=crl", "pyramid=1x1", "shift=0", "invariance=none", "loss=squared", "reject=none"}},
};

bool recipe_listed(int index, const char **name, const char **help)
{
    if (index >= (int)COUNT_OF(recipes))
        return false;
    *name = recipes[index].name;
    *help = recipes[index].help;
    return true;
}

bool recipe_named(struct recipe *recipe, const char *name, struct error *error)
{
    for (size_t r = 0; r < COUNT_OF(recipes); r++) {
        if (strcasecmp(name, recipes[r].name) != 0)
            continue;
        *recipe = paper;
        snprintf(recipe->name, sizeof recipe->name, "%s", recipes[r].name);
        for (const char *const *change = recipes[r].changes; *change; change++)
            if (!recipe_set(recipe, *change, error))
                return false;
        return true;
    }
    fail(error, "unknown recipe '%s'; the recipes are", name);
    for (size_t r = 0; r < COUNT_OF(recipes); r++)
        fail(error, "%s%s %s", error->message, r ? "," : "", recipes[r].name);
    return false;
}

struct recipe recipe_for_mount(const struct recipe *recipe)
{
    struct recipe adapted = *recipe;
    if (recipe->camera.mount != MOUNT_FORWARD)
        adapted.keyframes = 0;
    if (recipe->camera.mount == MOUNT_UP) {
        adapted.features.pyramid = (struct pyramid){1, {{1, 1, 1}}};
        adapted.invariances |= 1 << INVARIANCE_ROTATION;
        adapted.invariances &= ~(1 << INVARIANCE_MIRROR);
    }
    return adapted;
}

enum region recipe_training_region(const struct recipe *recipe)
{
    return recipe->kernel == KERNEL_CHI2 ? REGION_LEFT : REGION_WHOLE;
}

enum region recipe_live_region(const struct recipe *recipe)
{
    return recipe->kernel == KERNEL_CHI2 ? REGION_CENTRE : REGION_WHOLE;
}

/* S is a sum, so the fewer the tangents, the more each must weigh. */
double recipe_gamma(const struct recipe *recipe, double labelled_share)
{
    if (!isnan(recipe->gamma))
        return recipe->gamma;
    return !recipe->invariances ? 0 : labelled_share < 0.1 ? 0.9 : 0.5;
}

static bool check_vocabulary(const struct vocabulary_settings *settings, struct error *error)
{
    int leaves = settings->words / settings->branches;
    if (settings->components % LANES)
        return fail(error, "components must be 32, 64, 96 or 128, not %d", settings->components);
    if (settings->words % settings->branches || leaves > MAX_CENTRES ||
        leaves < settings->assignments)
        return fail(error, "words (%d) must be branches (%d) times a number from %d to %d",
                    settings->words, settings->branches, settings->assignments, MAX_CENTRES);
    return true;
}

bool recipe_check(const struct recipe *recipe, struct error *error)
{
    const struct feature_settings *features = &recipe->features;
    if (MIN(recipe->width, recipe->height) < MIN_WORKING_SIDE ||
        MAX(recipe->width, recipe->height) > MAX_WORKING_SIDE)
        return fail(error, "each side of the working size must be from %d to %d pixels, not %dx%d",
                    MIN_WORKING_SIDE, MAX_WORKING_SIDE, recipe->width, recipe->height);
    if (!features->channels)
        return fail(error, "channels needs at least one of sift and crl");
    if (!check_vocabulary(&features->vocabulary, error))
        return false;
    if (features_bin_count(features) > MAX_BINS)
        return fail(error, "words, scales and pyramid give %d bins; the limit is %d",
                    features_bin_count(features), MAX_BINS);
    if (!features_fit(features, recipe->width, recipe->height))
        return fail(error, "no patch fits in %dx%d: lower cell, scales or shift", recipe->width,
                    recipe->height);
    if (recipe->rejections & REJECT_UNKNOWN && !recipe->hmm_states)
        return fail(error, "reject=unknown needs the room filter: with places=0, set reject=blind");
    return true;
}

bool recipe_set_size(struct recipe *recipe, const char *size, struct error *error)
{
    int width, height;
    const char *rest = size_parse(size, &width, &height);
    if (!rest || *rest)
        return fail(error, "a size is written like 320x240, not '%s'", size);
    recipe->features.shift = recipe->features.shift * width / recipe->width;
    recipe->width = width;
    recipe->height = height;
    return true;
}
