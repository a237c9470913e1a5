/* The model file: a header that says what it is and whether it is whole, then the stages. */
#include "core/base/file.h"
#include "core/model/layout.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum { FORMAT_VERSION = 2, MAX_FILE_BYTES = 1 << 30 };

static const char MAGIC[8] = "roomd\x1a\r\n";

struct header {
    char magic[8];
    uint64_t version;
    uint64_t size;     /* of the whole file */
    uint64_t checksum; /* XXH3 of all that follows the header */
};

static uint64_t checksum_of(const uint8_t *file, size_t size)
{
    return XXH3_64bits(file + sizeof(struct header), size - sizeof(struct header));
}

/* `start` holds the file's first bytes: a header's worth, if it has that many. */
static bool check_header(const void *start, size_t size, struct error *error)
{
    struct header header;
    if (!size)
        return fail(error, "not a roomd model: the file is empty");
    if (memcmp(start, MAGIC, size < sizeof MAGIC ? size : sizeof MAGIC) != 0)
        return fail(error, "not a roomd model");
    if (size < sizeof header)
        return fail(error, "the model is truncated: only %zu bytes are there", size);
    memcpy(&header, start, sizeof header);
    if (header.version > FORMAT_VERSION)
        return fail(error,
                    "the model has format %" PRIu64
                    ", from a newer roomd; this one reads up to format %d",
                    header.version, FORMAT_VERSION);
    if (header.version < 1 || header.size < size || header.size > MAX_FILE_BYTES)
        return fail(error, "the model is damaged or altered: its header does not fit the file");
    if (header.size > size)
        return fail(error, "the model is truncated: %zu of %" PRIu64 " bytes are there", size,
                    header.size);
    return true;
}

static struct model *model_with_room_for(size_t size, struct error *error)
{
    struct model *model = allocate(1, sizeof *model, error);
    if (!model)
        return NULL;
    model->summary.file_size = size;
    ARENA_ARRAY(&model->arena, model->file, size);
    if (arena_check(&model->arena, error))
        return model;
    model_free(model);
    return NULL;
}

/* Reads the stages from the model's own bytes, or frees it. */
static struct model *open_stages(struct model *model, struct error *error)
{
    struct header header;
    struct model_summary *summary = &model->summary;
    struct archive archive = {ARCHIVE_READ, model->file, summary->file_size, sizeof header,
                              .error = error};
    memcpy(&header, model->file, sizeof header);
    summary->format_version = archive.version = (int)header.version;
    snprintf(summary->id, sizeof summary->id, "%016" PRIx64, header.checksum);
    if (header.checksum != checksum_of(model->file, summary->file_size))
        fail(error, "its checksum does not match");
    else if (model_transfer(&archive, model))
        return model;
    fail(error, "the model is damaged or altered: %s", error->message);
    model_free(model);
    return NULL;
}

struct model *model_parse(const uint8_t *bytes, size_t size, struct error *error)
{
    struct model *model =
        check_header(bytes, size, error) ? model_with_room_for(size, error) : NULL;
    if (!model)
        return NULL;
    memcpy(model->file, bytes, size);
    return open_stages(model, error);
}

/* The header comes first, so that a large foreign file is refused unread. */
static struct model *read_model(int file, size_t size, struct error *error)
{
    struct header header;
    if (!file_read_start(file, &header, size < sizeof header ? size : sizeof header, error) ||
        !check_header(&header, size, error))
        return NULL;
    struct model *model = model_with_room_for(size, error);
    if (model && file_read_start(file, model->file, size, error))
        return open_stages(model, error);
    model_free(model);
    return NULL;
}

struct model *model_load(const char *path, struct error *error)
{
    size_t size;
    int file = file_open_regular(path, &size, error);
    if (file < 0)
        return NULL;
    struct model *model = read_model(file, size, error);
    close(file);
    if (!model)
        fail(error, "%s: %s", path, error->message);
    return model;
}

struct model *model_assemble(const struct model *draft, struct error *error)
{
    struct model stages = *draft;
    struct archive archive = {ARCHIVE_MEASURE, .position = sizeof(struct header),
                              .version = FORMAT_VERSION, .error = error};
    if (!model_transfer(&archive, &stages))
        return NULL;
    struct header header = {.version = FORMAT_VERSION, .size = archive.position};
    struct model *model = model_with_room_for(header.size, error);
    if (!model)
        return NULL;
    /* What cannot be written, reading it back will report. */
    archive = (struct archive){
        ARCHIVE_WRITE, model->file, header.size, sizeof header, .version = FORMAT_VERSION,
        .error = error};
    model_transfer(&archive, &stages);
    memcpy(header.magic, MAGIC, sizeof MAGIC);
    header.checksum = checksum_of(model->file, header.size);
    memcpy(model->file, &header, sizeof header);
    return open_stages(model, error);
}

bool model_check_replaceable(const char *path, struct error *error)
{
    size_t size;
    struct header header;
    struct error unreadable;
    int file = file_open_regular(path, &size, &unreadable);
    if (file < 0)
        return true;
    bool is_model = file_read_start(file, &header, sizeof header, &unreadable) &&
                    !memcmp(header.magic, MAGIC, sizeof MAGIC);
    close(file);
    if (is_model && header.version > FORMAT_VERSION)
        return fail(error, "%s: this model is from a newer roomd; move it away first", path);
    return is_model || !size || !fnmatch("*.model", path, FNM_CASEFOLD) ||
           fail(error, "%s: is not a model, and would be overwritten", path);
}

bool model_save(const struct model *model, const char *path, struct error *error)
{
    return file_check_writable(path, error) && model_check_replaceable(path, error) &&
           file_replace(path, model->file, model->summary.file_size, 0666, error);
}

void model_free(struct model *model)
{
    if (model)
        arena_free(&model->arena);
    free(model);
}

const uint8_t *model_bytes(const struct model *model, size_t *size)
{
    *size = model->summary.file_size;
    return model->file;
}

const struct model_summary *model_summary(const struct model *model)
{
    return &model->summary;
}

uint64_t frame_fingerprint(const struct image *frame)
{
    uint64_t hash = 0;
    for (int y = 0; y < frame->height; y++)
        hash = XXH3_64bits_withSeed(frame->pixels + y * frame->stride, frame->width, hash);
    return hash;
}

int compare_fingerprints(const void *a, const void *b)
{
    const uint64_t *first = a, *second = b;
    return (*first > *second) - (*first < *second);
}

bool model_trained_on(const struct model *model, const struct image *frame)
{
    uint64_t fingerprint = frame_fingerprint(frame);
    return bsearch(&fingerprint, model->fingerprints, model->summary.frame_count,
                   sizeof fingerprint, compare_fingerprints);
}
