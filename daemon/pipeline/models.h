/* Which model runs: loading it, and installing and rolling back in the state folder. After any
 * failure the old one runs on. For the main thread. */
#pragma once

#include "daemon/pipeline/pipeline.h"
#include "wire/state.h"

struct models {
    struct state *state;
    struct pipeline *pipeline;
    const struct settings *settings;
    const char *named; /* by the user, to load at each start in place of `installed`; or NULL */
    char installed[PATH_MAX], previous[PATH_MAX], next[PATH_MAX];
    const char *in_use; /* `named` or `installed` */
};

/* The pipeline is set later. */
bool models_init(struct models *models, struct state *state, const struct settings *settings,
                 struct error *error);

/* Whether the file in use is a model that must load: one that was named, or that exists. */
bool models_expect_one(const struct models *models);

/* Fails only on a named model: without a usable installed one, the daemon runs to be taught. */
bool models_load_first(struct models *models, struct error *error);

bool models_reload(struct models *models, struct error *error);
bool models_install(struct models *models, const uint8_t *bytes, size_t size, struct error *error);
bool models_roll_back(struct models *models, struct error *error);
