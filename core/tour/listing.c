#include "core/tour/listing.h"

#include "core/base/grow.h"
#include "core/base/numbers.h"
#include "core/tour/names.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_FOLDER_ENTRIES = 4 * MAX_FRAMES };

enum entry_kind entry_kind_of(const char *name)
{
    static const char *const extensions[] = {
        [ENTRY_IMAGE] = " jpg jpeg jpe jfif png webp tif tiff bmp pnm pgm ppm pbm ",
        [ENTRY_FOREIGN_IMAGE] = " heic heif avif gif jxl jp2 dng ",
        [ENTRY_VIDEO] = (" mp4 m4v mov mkv webm avi mpg mpeg ts mts m2ts wmv flv 3gp ogv"
                         " h264 264 h265 hevc mjpg mjpeg "),
        [ENTRY_Y4M] = " y4m ",
    };
    const char *dot = strrchr(name, '.');
    char word[8];
    if (dot && snprintf(word, sizeof word, " %s ", dot + 1) < (int)sizeof word)
        for (size_t kind = 0; kind < COUNT_OF(extensions); kind++)
            if (strcasestr(extensions[kind], word))
                return kind;
    return ENTRY_OTHER;
}

static bool is_litter(const char *name)
{
    static const char *const litter[] = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "lost+found",
                                         "System Volume Information"};
    for (size_t i = 0; i < COUNT_OF(litter); i++)
        if (!strcasecmp(name, litter[i]))
            return true;
    return name[0] == '.';
}

static bool is_folder(const struct dirent *found, const char *path)
{
    struct stat status;
    if (found->d_type != DT_LNK && found->d_type != DT_UNKNOWN)
        return found->d_type == DT_DIR;
    return !stat(path, &status) && S_ISDIR(status.st_mode);
}

static bool add_entry(struct listing *listing, const char *folder, const struct dirent *found,
                      struct error *error)
{
    if (listing->count == MAX_FOLDER_ENTRIES)
        return fail(error, "%s: past the limit of %d files", folder, MAX_FOLDER_ENTRIES);
    char *path;
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    if (!array_grow(&listing->entries, listing->count, sizeof *listing->entries, error) ||
        !(path = text_format(error, "%s%s%s", folder, slash, found->d_name)))
        return false;
    listing->entries[listing->count++] = (struct entry){
        .path = path,
        .name = strrchr(path, '/') + 1,
        .kind = is_folder(found, path) ? ENTRY_FOLDER : entry_kind_of(found->d_name),
    };
    return true;
}

static int compare_entries(const void *a, const void *b)
{
    return natural_compare(((const struct entry *)a)->name, ((const struct entry *)b)->name);
}

bool listing_read(struct listing *listing, const char *folder, struct error *error)
{
    *listing = (struct listing){0};
    DIR *stream = opendir(folder);
    if (!stream)
        return fail_at(folder, error);
    bool ok = true;
    for (const struct dirent *found; ok && (errno = 0, found = readdir(stream));)
        ok = is_litter(found->d_name) || add_entry(listing, folder, found, error);
    if (ok && errno)
        ok = fail_at(folder, error);
    closedir(stream);
    if (!ok)
        listing_free(listing);
    if (listing->count)
        qsort(listing->entries, listing->count, sizeof *listing->entries, compare_entries);
    return ok;
}

void listing_free(struct listing *listing)
{
    for (int i = 0; i < listing->count; i++)
        free(listing->entries[i].path);
    free(listing->entries);
    *listing = (struct listing){0};
}
