/* Everything that can be configured, from the command line, the file, or by default. */
#pragma once

#include "core/image/crop.h"
#include "core/loops/places.h"
#include "daemon/sockets/gate.h"

#include <limits.h>

#define MIN_FPS 0.01
#define MAX_FPS 1000.0

enum { MAX_ROBOT_NAME_BYTES = 200 };

struct endpoint_list {
    struct endpoint items[MAX_LISTENER_ENDPOINTS];
    int count;
    bool is_default;
};

/* An empty text or list is one that was not given. */
struct settings {
    char robot[MAX_ROBOT_NAME_BYTES + 1];
    char model[PATH_MAX], state[PATH_MAX];

    char source[PATH_MAX], mode[64], mount[16], crop[CROP_TEXT_BYTES];
    double fps, frozen_after;
    int rotation;

    struct endpoint_list publish, control, input;
    char key[PATH_MAX], clients[PATH_MAX];

    bool hints;
    struct places_settings places;

    int quota_mebibytes, picture_height;

    /* The rest is not in the file. */
    bool fast, print, wait_for_subscriber;
    bool state_is_named;    /* for this very source, so that a replay may write there too */
    char runtime[PATH_MAX]; /* the folder of the default sockets, if one is used */
};

void settings_init(struct settings *settings);

/* The file that is read unless --config names another. False if there is none. */
bool settings_find_file(char path[PATH_MAX]);

/* Gives whatever is still empty its default. Makes no folder. */
bool settings_complete(struct settings *settings, struct error *error);

/* Whether a daemon that finds its default endpoints taken would still be of use elsewhere. */
bool settings_may_step_aside(const struct settings *settings);

/* Replaces the default endpoints by ones that carry this process's number. */
bool settings_step_aside(struct settings *settings, struct error *error);

/* Adds endpoints that are separated by commas. */
bool endpoint_list_add(struct endpoint_list *list, const char *text, struct error *error);

/* Binds a socket to each. */
struct listener *endpoint_list_listen(const struct endpoint_list *list, struct gate *gate,
                                      struct listener_settings settings, struct error *error);
