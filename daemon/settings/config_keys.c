#include "daemon/settings/config_keys.h"

#include "core/base/numbers.h"
#include "core/image/camera_setup.h"

#include <assert.h>
#include <jansson.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum kind { TEXT, PATH, SOURCE, NUMBER, INTEGER, ROTATION, MOUNT, CROP, SWITCH, ENDPOINTS };

#define FIELD(member) offsetof(struct settings, member), sizeof((struct settings *)0)->member

static const struct key {
    const char *section, *name;
    enum kind kind;
    size_t offset, size;
    double minimum, maximum;
} keys[] = {
    {"daemon", "robot", TEXT, FIELD(robot), 0, 0},
    {"daemon", "model", PATH, FIELD(model), 0, 0},
    {"daemon", "state", PATH, FIELD(state), 0, 0},
    {"camera", "source", SOURCE, FIELD(source), 0, 0},
    {"camera", "fps", NUMBER, FIELD(fps), MIN_FPS, MAX_FPS},
    {"camera", "rotation", ROTATION, FIELD(rotation), 0, 270},
    {"camera", "mode", TEXT, FIELD(mode), 0, 0},
    {"camera", "mount", MOUNT, FIELD(mount), 0, 0},
    {"camera", "crop", CROP, FIELD(crop), 0, 0},
    {"camera", "frozen_after", NUMBER, FIELD(frozen_after), 0, 3600},
    {"sockets", "publish", ENDPOINTS, FIELD(publish), 0, 0},
    {"sockets", "control", ENDPOINTS, FIELD(control), 0, 0},
    {"sockets", "input", ENDPOINTS, FIELD(input), 0, 0},
    {"security", "key", PATH, FIELD(key), 0, 0},
    {"security", "clients", PATH, FIELD(clients), 0, 0},
    {"hints", "enabled", SWITCH, FIELD(hints), 0, 0},
    {"hints", "recent_seconds", NUMBER, FIELD(places.recent_seconds), 0, 86400},
    {"hints", "min_score", NUMBER, FIELD(places.min_score), 0, 1},
    {"hints", "max_keyframes", INTEGER, FIELD(places.max_keyframes), MIN_KEYFRAME_CAP,
     MAX_KEYFRAME_CAP},
    {"hints", "max_mebibytes", INTEGER, FIELD(places.max_mebibytes), MIN_MEBIBYTE_CAP, 1 << 20},
    {"teaching", "quota_mebibytes", INTEGER, FIELD(quota_mebibytes), 1, 1 << 20},
    {"teaching", "picture_height", INTEGER, FIELD(picture_height), MIN_WORKING_SIDE,
     MAX_WORKING_SIDE},
};
static_assert(COUNT_OF(keys) == SETTING_KEY_COUNT, "SETTING_KEY_COUNT is out of date");

static bool fail_unknown(const char *section, const char *name, struct error *error)
{
    char known[512] = "", *end = known;
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++)
        if (!*section || !strcmp(key->section, section))
            end += sprintf(end, "%s%s", *known ? ", " : "", key->name);
    if (*known)
        return fail(error, "unknown key '%s'; the keys here are %s", name, known);
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++)
        if (key == keys || strcmp(key->section, key[-1].section) != 0)
            end += sprintf(end, " [%s]", key->section);
    return fail(error, "'%s' is in the unknown section [%s]; the sections are%s", name, section,
                known);
}

int setting_key_find(const char *section, const char *name, struct error *error)
{
    for (int key = 0; key < SETTING_KEY_COUNT; key++) {
        if (strcmp(keys[key].name, name) != 0)
            continue;
        if (!*section || !strcmp(keys[key].section, section))
            return key;
        fail(error, "'%s' belongs under [%s], not [%s]", name, keys[key].section, section);
        return -1;
    }
    fail_unknown(section, name, error);
    return -1;
}

/* 20,000 is twenty in half the world, and so is 20.000 in the other half. */
static bool may_group_thousands(const char *value, bool whole)
{
    size_t before = strspn(value, "0123456789");
    return before >= 1 && before <= 3 && *value != '0' &&
           (value[before] == ',' || (whole && value[before] == '.')) &&
           strspn(value + before + 1, "0123456789") == 3;
}

static bool store_number(const struct key *key, void *field, const char *value, struct error *error)
{
    bool whole = key->kind != NUMBER;
    if (may_group_thousands(value, whole))
        return fail(error, "'%s' is ambiguous; write it without a thousands separator%s", value,
                    whole ? "" : ", or with a decimal point");
    char text[PATH_MAX];
    snprintf(text, sizeof text, "%s", value);
    if (strchr(text, ','))
        *strchr(text, ',') = '.';
    double number;
    bool fits = number_parse(text, &number) && number >= key->minimum && number <= key->maximum &&
                (!whole || number == floor(number));
    if (key->kind == ROTATION && (!fits || fmod(number, 90) != 0))
        return fail(error, "expected 0, 90, 180 or 270, not '%s'", value);
    if (!fits)
        return fail(error, "expected a %snumber from %.10g to %.10g, not '%s'",
                    whole ? "whole " : "", key->minimum, key->maximum, value);
    if (whole)
        *(int *)field = (int)number;
    else
        *(double *)field = number;
    return true;
}

static bool store_switch(bool *field, const char *value, struct error *error)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    for (size_t index = 0; index < COUNT_OF(words); index++)
        if (!strcasecmp(value, words[index])) {
            *field = index % 2;
            return true;
        }
    return fail(error, "expected yes or no, not '%s'", value);
}

static bool store_text(const struct key *key, char *field, const char *value, struct error *error)
{
    json_t *string = json_string(value);
    bool is_utf8 = string != NULL;
    json_decref(string);
    if (!is_utf8)
        return fail(error, "not valid UTF-8; save the file as UTF-8");
    return (size_t)snprintf(field, key->size, "%s", value) < key->size ||
           fail(error, "longer than %zu bytes", key->size - 1);
}

static bool store_path(char field[PATH_MAX], const char *value, const char *file,
                       struct error *error)
{
    const char *home = getenv("HOME"), *slash = strrchr(file, '/');
    int length;
    if (!strncmp(value, "~/", 2) && home)
        length = snprintf(field, PATH_MAX, "%s%s", home, value + 1);
    else if (*value && *value != '/' && slash)
        length = snprintf(field, PATH_MAX, "%.*s/%s", (int)(slash - file), file, value);
    else
        length = snprintf(field, PATH_MAX, "%s", value);
    return length < PATH_MAX || fail(error, "the path is too long");
}

/* Some sources are not files. */
static bool store_source(char field[PATH_MAX], const char *value, const char *file,
                         struct error *error)
{
    bool is_word = !strcmp(value, "-") || !strcmp(value, "sim") || !strncmp(value, "sim:", 4) ||
                   !strncmp(value, "zmq:", 4);
    return store_path(field, value, is_word ? "" : file, error);
}

bool setting_key_store(int key, struct settings *settings, const char *value, const char *file,
                       struct error *error)
{
    void *field = (char *)settings + keys[key].offset;
    switch (keys[key].kind) {
    case TEXT:
        return store_text(&keys[key], field, value, error);
    case MOUNT:
        return (!*value || mount_parse(value, &(enum mount){0}, error)) &&
               store_text(&keys[key], field, value, error);
    case CROP:
        return (!*value || crop_parse(value, &(struct crop){0}, error)) &&
               store_text(&keys[key], field, value, error);
    case PATH:
        return store_path(field, value, file, error);
    case SOURCE:
        return store_source(field, value, file, error);
    case SWITCH:
        return store_switch(field, value, error);
    case ENDPOINTS:
        return !*value || endpoint_list_add(field, value, error);
    default:
        return store_number(&keys[key], field, value, error);
    }
}
