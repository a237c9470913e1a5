#include "cli/import/bag_reader.h"

#include "core/base/child.h"
#include "core/base/file.h"
#include "core/base/numbers.h"
#include "core/tour/listing.h"
#include "wire/fields.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20 };

static const struct module {
    const char *name, *text;
} modules[] = {
#define EMBEDDED(name, text) {name, text},
#include "embedded/bag_reader.h"
#undef EMBEDDED
};

static bool unpack_modules(const char *folder, struct error *error)
{
    for (const struct module *module = modules; module < modules + COUNT_OF(modules); module++) {
        char path[PATH_MAX];
        if (!path_join(path, folder, module->name, error) ||
            !file_replace(path, module->text, strlen(module->text), 0600, error))
            return false;
    }
    return true;
}

static bool start(struct bag_reader *reader, const char *const *arguments, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return fail_at("a pipe", error);
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES); /* so that reading and encoding overlap */
    int cause = child_start(&reader->child, arguments, ends[1], STDERR_FILENO);
    close(ends[1]);
    if (cause) {
        reader->child = 0;
        fail(error, "import needs Python 3 with the library rosbags, but cannot run python3: %s",
             strerror(cause));
    } else if (!(reader->records = fdopen(ends[0], "r"))) {
        fail_at("a pipe", error);
    }
    if (!reader->records)
        close(ends[0]);
    return reader->records != NULL;
}

bool bag_reader_start(struct bag_reader *reader, struct operands bags, const json_t *options,
                      const char *scratch, struct error *error)
{
    char script[PATH_MAX], *text = json_dumps(options, JSON_ENSURE_ASCII);
    const char *const first[] = {"python3", "-B", "--", script, text};
    const char **arguments = allocate(COUNT_OF(first) + bags.count + 1, sizeof *arguments, error);
    *reader = (struct bag_reader){0};
    bool ok = arguments && (text || fail(error, "out of memory")) &&
              path_join(script, scratch, "read_bag.py", error) && unpack_modules(scratch, error);
    if (ok) {
        memcpy(mempcpy(arguments, first, sizeof first), bags.items, bags.count * sizeof *arguments);
        ok = start(reader, arguments, error);
    }
    free(arguments);
    free(text);
    return ok;
}

void bag_reader_stop(struct bag_reader *reader)
{
    if (reader->child) {
        kill(reader->child, SIGTERM);
        child_wait(reader->child);
    }
    if (reader->records)
        fclose(reader->records);
    free(reader->line);
    free(reader->bytes);
    *reader = (struct bag_reader){0};
}

static bool read_picture(struct bag_reader *reader, size_t size, struct error *error)
{
    if (size >= reader->capacity) {
        free(reader->bytes);
        reader->bytes = allocate(size + 1, 1, error);
        reader->capacity = reader->bytes ? size + 1 : 0;
    }
    reader->size = size;
    return reader->bytes && (fread(reader->bytes, 1, size, reader->records) == size ||
                             fail(error, "the bag reader ended early"));
}

json_t *bag_reader_next(struct bag_reader *reader, struct error *error)
{
    ssize_t length = getline(&reader->line, &reader->line_capacity, reader->records);
    json_t *record = length > 0 ? json_loadb(reader->line, length, 0, NULL) : NULL;
    const json_t *picture = json_object_get(record, "picture");
    if (!record)
        fail(error, "the bag reader ended early");
    else if (json_object_get(record, "error"))
        fail(error, "%s", field_text(record, "error"));
    else if (!picture || read_picture(reader, field_integer(picture, "size"), error))
        return record;
    json_decref(record);
    return NULL;
}

static bool is_named_like_a_bag(const char *name)
{
    return !fnmatch("*.@(bag|bag.active|mcap|db3)?(.zstd)", name, FNM_EXTMATCH);
}

static bool is_bag(const char *path)
{
    struct listing listing;
    if (!listing_read(&listing, path, &(struct error){0}))
        return is_named_like_a_bag(path) && !access(path, F_OK);
    bool has_bag = false, has_tour = false;
    for (const struct entry *entry = listing.entries; entry < listing.entries + listing.count;
         entry++) {
        has_bag |= is_named_like_a_bag(entry->name);
        has_tour |= entry->kind != ENTRY_OTHER || !strcasecmp(entry->name, "tour.csv");
    }
    listing_free(&listing);
    return has_bag && !has_tour;
}

bool check_no_bags(const char *const *paths, int count, struct error *error)
{
    for (int i = 0; i < count; i++)
        if (is_bag(paths[i]))
            return fail(error,
                        "%s: is a ROS bag; first make a tour of it with 'roomctl import BAG -o "
                        "FOLDER'",
                        paths[i]);
    return true;
}
