/* What the page can ask for, under /TOKEN/api/. docs/console.md lists it. */
#pragma once

#include "clients/console/history.h"
#include "clients/console/trainer.h"
#include "wire/address.h"

struct api {
    const struct address *daemon;
    struct history *history;
    struct trainer *trainer;
};

struct answer {
    const char *type;
    void *bytes; /* to free() */
    size_t size;
};

struct route;

/* NULL if there is none. */
const struct route *api_route(const char *method, const char *path);

/* Any thread may call it. */
bool api_call(struct api *api, const struct route *route, json_t *arguments, struct answer *answer,
              struct error *error);
