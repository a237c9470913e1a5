/* Building the daemon's JSON with Jansson. */
#pragma once

#include "daemon/sockets/gate.h"
#include "wire/fields.h"
#include "wire/text.h"

/* Enough digits for any rounded number, and too few to show that it is binary. */
#define JSON_ONE_LINE (JSON_COMPACT | JSON_REAL_PRECISION(15))

/* Takes `value`. The key is one of ours, in ASCII. */
static inline void json_put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new_nocheck(object, key, value);
}

/* 0 for what is not finite. */
json_t *json_rounded(double value, int decimals);

/* null for an empty name. */
json_t *json_name(const char *name);

json_t *json_endpoints(const struct listener *listener);
