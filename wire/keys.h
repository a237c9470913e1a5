/* CURVE keys, in the certificate files that CZMQ and pyzmq also read and write. */
#pragma once

#include "core/base/error.h"

#define PUBLIC_KEY_SUFFIX ".key"
#define SECRET_KEY_SUFFIX ".key_secret"

enum { KEY_BYTES = 32, KEY_TEXT_LENGTH = 40 };

/* In Z85. */
struct key_pair {
    char public_key[KEY_TEXT_LENGTH + 1];
    char secret_key[KEY_TEXT_LENGTH + 1];
};

/* Reads either file of a pair; `secret_key` is left empty by a public one. */
bool key_load_public(const char *path, struct key_pair *keys, struct error *error);
/* Fails unless the file has both keys. */
bool key_load_secret(const char *path, struct key_pair *keys, struct error *error);
