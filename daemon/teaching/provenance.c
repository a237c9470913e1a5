#include "daemon/teaching/provenance.h"

#include "core/base/file.h"

#include <inttypes.h>
#include <stdlib.h>

/* The file has lines of "MODEL REVISION" in hexadecimal, newest first. */
enum { MAX_RECORDS = 100, LINE_BYTES = 2 * 17 };

struct record {
    uint64_t model, revision;
};

static int read_records(const struct library *library, struct record records[MAX_RECORDS])
{
    char path[PATH_MAX], line[LINE_BYTES + 1], *rest;
    FILE *file = path_join(path, library->taught.folder, STATE_TOURS_TRAINED, &(struct error){0})
                     ? fopen(path, "re")
                     : NULL;
    int count = 0;
    for (; file && count < MAX_RECORDS && fgets(line, sizeof line, file); count++) {
        records[count].model = strtoull(line, &rest, 16);
        records[count].revision = strtoull(rest, NULL, 16);
    }
    if (file)
        fclose(file);
    return count;
}

bool provenance_find(const struct library *library, uint64_t model, uint64_t *revision)
{
    struct record records[MAX_RECORDS];
    int count = read_records(library, records);
    for (int i = 0; i < count; i++)
        if (records[i].model == model) {
            *revision = records[i].revision;
            return true;
        }
    return false;
}

bool provenance_note(const struct library *library, uint64_t model, uint64_t revision,
                     struct error *error)
{
    struct record records[1 + MAX_RECORDS] = {{model, revision}};
    int count = 1 + read_records(library, records + 1), size = 0;
    char path[PATH_MAX], text[(1 + MAX_RECORDS) * LINE_BYTES + 1];
    for (int i = 0; i < count; i++)
        if (i == 0 || records[i].model != model)
            size += snprintf(text + size, sizeof text - size, "%016" PRIx64 " %016" PRIx64 "\n",
                             records[i].model, records[i].revision);
    return path_join(path, library->taught.folder, STATE_TOURS_TRAINED, error) &&
           file_replace(path, text, size, STATE_FILE_MODE, error);
}
