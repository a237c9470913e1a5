/* A recipe: the parameters of every stage of the one pipeline. */
#pragma once

#include "core/image/image.h"

struct recipe {
    char name[16];
    int width, height; /* the working size */
};

bool recipe_named(struct recipe *recipe, const char *name, struct error *error);
/* Applies "key=value", as given to --set. */
bool recipe_set(struct recipe *recipe, const char *assignment, struct error *error);
/* Applies "320x240". */
bool recipe_set_size(struct recipe *recipe, const char *size, struct error *error);
/* Whether the parameters work together. */
bool recipe_check(const struct recipe *recipe, struct error *error);

struct recipe_setting {
    const char *key, *help;
    char value[96];
};

/* Describes the parameter number `index`; false past the last. */
bool recipe_describe(const struct recipe *recipe, int index, struct recipe_setting *setting);
