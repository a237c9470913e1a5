/* A recipe: the parameters of every stage of the one pipeline. recipe_keys.c explains each. */
#pragma once

#include "core/features/describer.h"
#include "core/features/projection.h"
#include "core/image/camera_setup.h"

enum tangent_scale { TANGENTS_SUMMED, TANGENTS_NORMALISED };
enum rejection { REJECT_BLIND = 1, REJECT_UNKNOWN = 2 };

/* The changes of view that should not change the room. */
enum invariance {
    INVARIANCE_SHIFT,
    INVARIANCE_ZOOM,
    INVARIANCE_ROTATION,
    INVARIANCE_TILT,
    INVARIANCE_MOTION,
    INVARIANCE_LIGHT,
    INVARIANCE_OCCLUSION,
    INVARIANCE_MIRROR,
    INVARIANCE_COUNT
};

enum { MAX_BINS = 32768, MAX_DIMENSIONS = 2048, MAX_EXEMPLARS = 8192, MAX_HMM_STATES = 16384 };

struct recipe {
    char name[16];
    int width, height; /* the working size */
    struct camera_setup camera;
    struct feature_settings features;
    int kernel;        /* enum kernel */
    int exemplars;     /* n, at most */
    int dimensions;    /* m, at most */
    int invariances;   /* bit i is enum invariance i */
    double gamma;      /* γ, or NAN to choose by the share of labels */
    int tangent_scale; /* enum tangent_scale */
    int unit_length;
    double cost;      /* C */
    int squared_loss; /* the SVM's 2-norm soft margin, not the 1-norm */
    int spread_labels;
    int hmm_states; /* at most; the setting `places` */
    int keyframes;
    int rejections; /* a set of enum rejection */
};

static inline bool recipe_has(const struct recipe *recipe, enum invariance invariance)
{
    return recipe->invariances >> invariance & 1;
}

/* The regions that stand for a frame in training and when it is live. The exact χ² kernel compares
 * counts, so all its regions are as wide as those behind the tangents. */
enum region recipe_training_region(const struct recipe *recipe);
enum region recipe_live_region(const struct recipe *recipe);

/* γ, with the choice made where the recipe leaves it open. */
double recipe_gamma(const struct recipe *recipe, double labelled_share);

/* The recipe as it is trained for its mount. A camera that looks up must know a room at any roll,
 * so it pools the whole picture and learns from rotations. Only a forward one has a map. */
struct recipe recipe_for_mount(const struct recipe *recipe);

bool recipe_named(struct recipe *recipe, const char *name, struct error *error);
/* Applies "key=value", as given to --set. */
bool recipe_set(struct recipe *recipe, const char *assignment, struct error *error);
/* Applies "320x240", and keeps the shift the same share of the width. */
bool recipe_set_size(struct recipe *recipe, const char *size, struct error *error);
/* Whether the parameters work together. */
bool recipe_check(const struct recipe *recipe, struct error *error);

/* Names the recipe number `index`; false past the last. */
bool recipe_listed(int index, const char **name, const char **help);

struct recipe_setting {
    const char *key, *help;
    char value[96]; /* as recipe_set() takes it */
};

/* Describes the parameter number `index`; false past the last. */
bool recipe_describe(const struct recipe *recipe, int index, struct recipe_setting *setting);
