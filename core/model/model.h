/* A trained model: every stage and its parameters. Read-only, so threads may share one. */
#pragma once

#include "core/map/site_map.h"
#include "core/model/recipe.h"

struct model;

struct model_room {
    const char *name;
    int labelled_frames;
    /* Of the labelled frames in held-out stretches, how many were checked and how many were right;
     * and the room that they were most often taken for (-1 if none), with its count. */
    int checked, right, confused_with, confused;
};

struct model_summary {
    char id[17]; /* the file's checksum, in hexadecimal */
    int format_version;
    size_t file_size;
    struct recipe recipe;
    struct framing framing;
    uint64_t seed;
    int frame_count, embedding_size;
    int room_count; /* 0 when trained on unlabelled tours */
    const struct model_room *rooms;
    struct site_map map; /* empty in a model of format 1 */
};

/* Refuses a truncated, altered, foreign or newer file, with the reason. */
struct model *model_load(const char *path, struct error *error);
/* The same from memory; the bytes are copied. */
struct model *model_parse(const uint8_t *bytes, size_t size, struct error *error);
/* Fails if `path` holds a model from a newer release, or is neither a model nor named like one. */
bool model_check_replaceable(const char *path, struct error *error);
/* Makes that check. An earlier file at `path` survives any failure. */
bool model_save(const struct model *model, const char *path, struct error *error);
void model_free(struct model *model);

/* Both are owned by the model: its file, and what it says of itself. */
const uint8_t *model_bytes(const struct model *model, size_t *size);
const struct model_summary *model_summary(const struct model *model);

/* Whether this very frame, at the working size, was among the training frames. */
bool model_trained_on(const struct model *model, const struct image *frame);
