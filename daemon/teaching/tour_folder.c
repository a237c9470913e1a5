#include "daemon/teaching/tour_folder.h"

#include "core/base/file.h"
#include "core/base/grow.h"
#include "core/tour/names.h"
#include "core/tour/table.h"
#include "wire/fields.h"
#include "wire/state.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum { FOLDER_VERSION = 1, MAX_LABEL_BYTES = 64 << 10 };

bool tour_folder_set_name(const char *folder, const char *name, int64_t started,
                          struct error *error)
{
    char path[PATH_MAX];
    json_t *label =
        json_pack("{sisssI}", "v", FOLDER_VERSION, "name", name, "started", (json_int_t)started);
    char *text = json_dumps(label, 0);
    json_decref(label);
    if (!text)
        return fail(error, "out of memory");
    bool ok = path_join(path, folder, TOUR_LABEL, error) &&
              file_replace(path, text, strlen(text), STATE_FILE_MODE, error);
    free(text);
    return ok;
}

/* A tour that was copied in may have no tour.json. */
static bool read_label(struct taught_tour *tour, struct error *error)
{
    char path[PATH_MAX], name[MAX_ROOM_NAME_BYTES + 1];
    snprintf(tour->label, sizeof tour->label, "%s", taught_tour_number(tour));
    tour->started = 0;
    if (!path_join(path, tour->folder, TOUR_LABEL, error))
        return false;
    if (access(path, F_OK))
        return true;
    size_t size;
    char *text = (char *)file_read(path, MAX_LABEL_BYTES, &size, error);
    if (!text)
        return false;
    json_t *label = json_loadb(text, size, 0, NULL);
    bool ok = field_integer(label, "v") > FOLDER_VERSION
                  ? fail(error, "%s: written by a newer release of roomd", path)
                  : room_name_clean(field_text(label, "name"), name, error) ||
                        fail(error, "%s: damaged", path);
    if (ok) {
        memcpy(tour->label, name, sizeof name);
        tour->started = field_integer(label, "started");
    }
    json_decref(label);
    free(text);
    return ok;
}

static bool add_stretch(struct taught_tour *tour, const struct tour_list *list, int first, int last,
                        struct error *error)
{
    struct stretch stretch = {.first = first, .last = last};
    const char *room = tour_list_room(list, first);
    double start, end;
    if (*room && !room_name_clean(room, stretch.room, error))
        return table_blame(list->table, first, error);
    if (!tour_list_seconds(list, first, &start, error) ||
        !tour_list_seconds(list, last, &end, error) ||
        !array_grow(&tour->stretches, tour->stretch_count, sizeof stretch, error))
        return false;
    stretch.seconds = end - start;
    tour->stretches[tour->stretch_count++] = stretch;
    return true;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return XXH3_64bits_withSeed(text, strlen(text), hash);
}

static void forget_list(struct taught_tour *tour)
{
    free(tour->stretches);
    tour->stretches = NULL;
    tour->frames = tour->posed_frames = tour->stretch_count = 0;
    tour->revision = 0;
    tour->bytes = -1;
}

static bool read_list(struct taught_tour *tour, struct error *error)
{
    struct tour_list list;
    forget_list(tour);
    bool ok = tour_list_open(&list, tour->folder, error);
    for (int row = 0, first = 0; ok && row < list.row_count; row++) {
        const char *room = tour_list_room(&list, row);
        tour->frames++;
        tour->posed_frames += tour_list_has_pose(&list, row);
        tour->revision = hash_text(hash_text(tour->revision, tour_list_picture(&list, row)), room);
        if (row + 1 == list.row_count || strcmp(room, tour_list_room(&list, row + 1)) != 0) {
            ok = add_stretch(tour, &list, first, row, error);
            first = row + 1;
        }
    }
    tour_list_close(&list);
    return ok;
}

static bool is_unchanged(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

void taught_tour_refresh(struct taught_tour *tour)
{
    char path[PATH_MAX];
    struct stat status = {0};
    struct error error;
    bool is_known = path_join(path, tour->folder, STATE_TOUR_LIST, &error) &&
                    !stat(path, &status) && is_unchanged(&status, &tour->list_status) &&
                    !*tour->fault.message;
    tour->list_status = status;
    bool ok = read_label(tour, &error) && (is_known || read_list(tour, &error));
    if (!ok)
        forget_list(tour);
    tour->fault = ok ? (struct error){0} : error;
    memcpy(tour->name, tour->label, sizeof tour->name);
}

bool taught_tour_init(struct taught_tour *tour, const char *folder, struct error *error)
{
    *tour = (struct taught_tour){.folder = text_format(error, "%s", folder), .bytes = -1};
    return tour->folder != NULL;
}

void taught_tour_release(struct taught_tour *tour)
{
    free(tour->folder);
    free(tour->stretches);
    *tour = (struct taught_tour){0};
}

bool taught_tour_check(const struct taught_tour *tour, struct error *error)
{
    return !*tour->fault.message ||
           fail(error, "%s; mend it, or remove the tour '%s'", tour->fault.message, tour->name);
}

int64_t taught_tour_bytes(struct taught_tour *tour)
{
    if (tour->bytes >= 0)
        return tour->bytes;
    tour->bytes = 0;
    DIR *listing = opendir(tour->folder);
    if (!listing)
        return 0;
    struct stat status;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (!fstatat(dirfd(listing), entry->d_name, &status, 0) && S_ISREG(status.st_mode))
            tour->bytes += (int64_t)status.st_blocks * S_BLKSIZE;
    closedir(listing);
    return tour->bytes;
}

const char *taught_tour_number(const struct taught_tour *tour)
{
    return strrchr(tour->folder, '/') + 1;
}
