#include "daemon/teaching/tour_folder.h"

#include "core/base/file.h"
#include "core/base/numbers.h"
#include "core/tour/names.h"
#include "core/tour/table.h"
#include "daemon/json.h"
#include "daemon/state.h"

#include <csv.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TOUR_LABEL "tour.json"

enum { FOLDER_VERSION = 1, MAX_LABEL_BYTES = 64 << 10, MAX_OPEN_FOLDERS = 8 };
enum { PATH, ROOM, TIME };

static const struct table_column columns[] = {
    [PATH] = {"path", .required = true},
    [ROOM] = {"room", .required = true},
    [TIME] = {"time", .required = true},
};

void tour_row_write(FILE *out, const char *image, const char *room, double seconds)
{
    csv_fwrite(out, image, strlen(image));
    fputc(',', out);
    csv_fwrite(out, room, strlen(room));
    fprintf(out, ",%.4f\n", seconds);
}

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

/* A tour that was copied in may have no label; it then goes by its folder's name. */
static bool read_label(const char *folder, json_t *tour, struct error *error)
{
    char path[PATH_MAX], name[MAX_ROOM_NAME_BYTES + 1];
    if (!path_join(path, folder, TOUR_LABEL, error))
        return false;
    if (access(path, F_OK))
        return true;
    size_t size;
    char *text = (char *)file_read(path, MAX_LABEL_BYTES, &size, error);
    if (!text)
        return false;
    json_t *label = json_loadb(text, size, 0, NULL);
    const char *typed = field_text(label, "name");
    bool ok = false;
    if (field_integer(label, "v") > FOLDER_VERSION)
        fail(error, "%s: written by a newer release of roomd", path);
    else if (!room_name_clean(typed, name, error))
        fail(error, "%s: damaged", path);
    else
        ok = !json_object_update_new(tour, json_pack("{sssI}", "name", name, "started",
                                                     (json_int_t)field_integer(label, "started")));
    json_decref(label);
    free(text);
    return ok;
}

json_t *entry_named(const json_t *entries, const char *name)
{
    size_t index;
    json_t *entry;
    json_array_foreach (entries, index, entry)
        if (room_names_match(field_text(entry, "name"), name))
            return entry;
    return NULL;
}

json_t *room_tally(json_t *rooms, const char *name, json_int_t frames)
{
    json_t *room = entry_named(rooms, name);
    if (!room) {
        room = json_pack("{sssi}", "name", name, "frames", 0);
        if (json_array_append_new(rooms, room))
            return NULL;
    }
    json_put(room, "frames", json_integer(field_integer(room, "frames") + frames));
    return room;
}

/* Without a last row that a power failure cut off. */
static int whole_rows(const struct table *table)
{
    int count = table_row_count(table);
    return count - (count && table_unended_line(table) && !*table_text(table, count - 1, TIME));
}

/* Empty for an unlabelled row. */
static bool room_of_row(const struct table *table, int row, char room[MAX_ROOM_NAME_BYTES + 1],
                        struct error *error)
{
    const char *cell = table_text(table, row, ROOM);
    *room = '\0';
    return !*cell || room_name_clean(cell, room, error) || table_blame(table, row, error);
}

static bool count_frames(const char *list, json_t *tour, struct error *error)
{
    struct table *table = table_open(list, columns, COUNT_OF(columns), error);
    if (!table)
        return false;
    bool ok = true;
    int rows = whole_rows(table);
    for (int row = 0, end = 0; ok && row < rows; row = end) {
        while (end < rows && !strcmp(table_text(table, end, ROOM), table_text(table, row, ROOM)))
            end++;
        char room[MAX_ROOM_NAME_BYTES + 1];
        ok = room_of_row(table, row, room, error);
        if (ok && *room)
            room_tally(json_object_get(tour, "rooms"), room, end - row);
    }
    json_put(tour, "frames", json_integer(rows));
    table_free(table);
    return ok;
}

static json_int_t bytes_in(const char *folder)
{
    json_int_t bytes = 0;
    DIR *listing = opendir(folder);
    if (!listing)
        return 0;
    struct stat status;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (!fstatat(dirfd(listing), entry->d_name, &status, 0) && S_ISREG(status.st_mode))
            bytes += (json_int_t)status.st_blocks * S_BLKSIZE;
    closedir(listing);
    return bytes;
}

json_t *tour_folder_describe(const char *folder)
{
    struct error error;
    char list[PATH_MAX];
    bool ok = path_join(list, folder, TOUR_LIST, &error);
    json_t *tour =
        json_pack("{sosisisIsos[]}", "name", json_text(strrchr(folder, '/') + 1), "started", 0,
                  "frames", 0, "bytes", bytes_in(folder), "file", json_text(list), "rooms");
    if (!ok || !read_label(folder, tour, &error) || !count_frames(list, tour, &error))
        json_put(tour, "error", json_text(error.message));
    return tour;
}

static bool row_shows(const struct table *table, int row, const char *room)
{
    char name[MAX_ROOM_NAME_BYTES + 1];
    return room_of_row(table, row, name, &(struct error){0}) && room_names_match(name, room);
}

static bool write_rows(const struct table *table, const char *room, const char *to, FILE *out,
                       struct error *error)
{
    fputs(TOUR_LIST_HEADER, out);
    for (int row = 0; row < whole_rows(table); row++) {
        double seconds;
        if (!table_number(table, row, TIME, &seconds, error))
            return false;
        if (isnan(seconds))
            return fail(error, "no time") || table_blame(table, row, error);
        const char *label = row_shows(table, row, room) ? to : table_text(table, row, ROOM);
        if (label)
            tour_row_write(out, table_text(table, row, PATH), label, seconds);
    }
    return !fflush(out) || fail(error, "out of memory");
}

static bool rewrite_list(const char *list, const struct table *table, const char *room,
                         const char *to, struct error *error)
{
    if (*table_ignored_columns(table))
        return fail(error, "%s: has columns that roomd would lose (%s); edit it by hand", list,
                    table_ignored_columns(table));
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return fail(error, "out of memory");
    bool ok = write_rows(table, room, to, out, error) &&
              file_replace(list, text, size, STATE_FILE_MODE, error);
    fclose(out);
    free(text);
    return ok;
}

/* A list that was edited by hand may name files elsewhere, which are not ours to delete. */
static void delete_images(const char *folder, const struct table *table, const char *room)
{
    for (int row = 0; row < table_row_count(table); row++) {
        const char *name = table_text(table, row, PATH);
        char path[PATH_MAX];
        if (row_shows(table, row, room) && !strchr(name, '/') &&
            path_join(path, folder, name, &(struct error){0}))
            unlink(path);
    }
}

bool tour_folder_relabel(const char *folder, const char *room, const char *to, struct error *error)
{
    char list[PATH_MAX];
    if (!path_join(list, folder, TOUR_LIST, error))
        return false;
    struct table *table = table_open(list, columns, COUNT_OF(columns), error);
    bool ok = table && rewrite_list(list, table, room, to, error);
    if (ok && !to)
        delete_images(folder, table, room);
    table_free(table);
    return ok;
}

static int delete_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

/* Of a link to a folder, only the link goes. */
bool tour_folder_delete(const char *folder, struct error *error)
{
    return !nftw(folder, delete_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) || errno == ENOENT ||
           fail_at(folder, error);
}
