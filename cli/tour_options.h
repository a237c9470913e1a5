/* The options that train, eval and experiment share. */
#pragma once

#include "core/base/options.h"
#include "core/model/recipe.h"
#include "core/tour/tour.h"

enum { DEFAULT_FPS = 5, DEFAULT_SEED = 1 };
#define MIN_LABEL_FRACTION 1e-6

struct recipe_options {
    const char *size, *mount, *crop;
    struct option_list settings;
};

// clang-format off
#define FPS_OPTION_SPEC(destination) \
    {"fps", "N", "thin tours with times to this rate, and take others to be at it (default 5)", \
     .number = (destination), .minimum = 0.01, .maximum = 1000}
#define SEED_OPTION_SPEC(destination) \
    {"seed", "N", "of every random choice (default 1)", \
     .integer = (destination), .maximum = INT32_MAX}
#define JSON_OPTION_SPEC(destination) \
    {"json", NULL, "print the result as JSON, and progress as lines of JSON", .flag = (destination)}
#define RECIPE_OPTION_SPECS(options) \
    {"set", "KEY=VALUE", "change one parameter of the recipe; may be repeated", \
     .list = &(options)->settings}, \
    {"size", "WxH", "the working size, to which frames are resampled (default 320x240)", \
     .text = &(options)->size}, \
    {"mount", "KIND", "where the camera looks: forward (default), up or panorama", \
     .text = &(options)->mount}, \
    {"crop", "PART", "use this part of each picture: left, right, top, bottom, or X,Y,W,H in percent", \
     .text = &(options)->crop}
// clang-format on

/* The named recipe with the options applied, and checked. */
bool recipe_from_options(struct recipe *recipe, const char *name,
                         const struct recipe_options *options, struct error *error);

/* tour_open(), with its notices on standard error. */
struct tour *tours_open(const char *const *names, int count, double fps, struct error *error);

/* Before long work: that `path` can be written, and is no tour or other input. */
bool output_check(const char *path, struct operands inputs, struct error *error);

/* The same for a report, which replaces nothing but a web page. */
bool report_check(const char *path, struct operands inputs, struct error *error);
