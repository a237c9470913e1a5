/* The console's TLS certificate: the user's, or one that it signs itself. */
#pragma once

#include "clients/console/guard.h"

struct certificate {
    char *chain, *key;            /* PEM */
    char fingerprint[3 * 32 + 1]; /* SHA-256, as browsers show it */
};

/* Both files are PEM, and may be the same file. */
bool certificate_load(struct certificate *certificate, const char *chain_path, const char *key_path,
                      struct error *error);

/* Loads the one kept at `path`, so that a browser is asked to trust it only once. Makes it first
 * if it is missing or expired, for the guard's names and the addresses that reach `listening`. */
bool certificate_keep(struct certificate *certificate, const char *path, const struct guard *guard,
                      const struct ip *listening, struct error *error);

/* Accepts a zeroed certificate, and leaves one. */
void certificate_free(struct certificate *certificate);
