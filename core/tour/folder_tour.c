/* A tour that is a folder: of rooms, of images alone, around a tour.csv, or laid out as a data set.
 */
#include "core/base/grow.h"
#include "core/tour/sequence.h"
#include "core/tour/slam_layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The folders being read, innermost first, to notice a symbolic link that leads back. */
struct ancestor {
    struct stat status;
    const struct ancestor *parent;
};

bool read_image_file(struct builder *builder, const char *path, int room, struct error *error)
{
    struct origin origin = {.path = builder_keep(builder, text_format(error, "%s", path), error)};
    builder_offer(builder, NAN);
    return origin.path && builder_add(builder, (struct frame){.room = room}, origin, error);
}

static const struct entry *find(const struct listing *listing, const char *name)
{
    for (int i = 0; i < listing->count; i++)
        if (!strcasecmp(listing->entries[i].name, name))
            return &listing->entries[i];
    return NULL;
}

static const struct entry *first_of_kind(const struct listing *listing, enum entry_kind kind)
{
    for (int i = 0; i < listing->count; i++)
        if (listing->entries[i].kind == kind)
            return &listing->entries[i];
    return NULL;
}

static bool read_files(struct builder *builder, const struct listing *listing, int room,
                       struct error *error)
{
    int64_t before = builder->offered;
    bool ok = true;
    builder_cut(builder);
    for (int i = 0; ok && i < listing->count; i++) {
        const struct entry *entry = &listing->entries[i];
        if (entry->kind == ENTRY_IMAGE)
            ok = read_image_file(builder, entry->path, room, error);
        else if (entry->kind == ENTRY_VIDEO)
            ok = read_video_file(builder, entry->path, room, error);
        else if (entry->kind == ENTRY_Y4M)
            ok = read_y4m_file(builder, entry->path, room, error);
    }
    const struct entry *foreign = first_of_kind(listing, ENTRY_FOREIGN_IMAGE);
    if (!ok || !foreign)
        return ok;
    if (builder->offered == before && !first_of_kind(listing, ENTRY_FOLDER))
        return fail(error, "%s: this format cannot be read: convert the images to JPEG or PNG",
                    foreign->path);
    builder_notice(builder, "%s and any like it are left out: convert them to JPEG or PNG",
                   foreign->path);
    return true;
}

/* Everything in a room's folder, at any depth. */
static bool read_tree(struct builder *builder, const char *folder, int room,
                      const struct ancestor *parent, struct error *error)
{
    struct ancestor self = {.parent = parent};
    stat(folder, &self.status);
    for (; parent; parent = parent->parent)
        if (parent->status.st_dev == self.status.st_dev &&
            parent->status.st_ino == self.status.st_ino)
            return fail(error, "%s: a link leads back to a folder above it", folder);
    struct listing listing;
    bool ok = listing_read(&listing, folder, error) && read_files(builder, &listing, room, error);
    for (int i = 0; ok && i < listing.count; i++)
        if (listing.entries[i].kind == ENTRY_FOLDER)
            ok = read_tree(builder, listing.entries[i].path, room, &self, error);
    listing_free(&listing);
    return ok;
}

/* Whole tours, or sensors, would otherwise pass for rooms named after them. */
static bool check_is_room(const struct entry *folder, struct error *error)
{
    if (is_sensor_name(folder->name))
        return fail(
            error,
            "%s: is a sensor, not a room: name the folder of one camera, or add the list of times",
            folder->path);
    if (slam_layout_of(folder->path))
        return fail(error, "%s: is a tour, not a room: name each tour on its own", folder->path);
    char *list = text_format(error, "%s/tour.csv", folder->path);
    bool ok = list && (access(list, F_OK) ||
                       fail(error, "%s: is a tour, not a room: name each tour on its own", list));
    free(list);
    return ok;
}

static bool read_room(struct builder *builder, const struct entry *folder, struct error *error)
{
    int room;
    int64_t before = builder->offered;
    if (!builder_room(builder, folder->name, folder->path, &room, error))
        return fail(error, "%s: %s", folder->path, error->message);
    return check_is_room(folder, error) && read_tree(builder, folder->path, room, NULL, error) &&
           (builder->offered > before ||
            fail(error, "%s: the room is empty: it has no images or videos", folder->path));
}

static bool read_rooms(struct builder *builder, const char *folder, const struct listing *listing,
                       struct error *error)
{
    if (!read_files(builder, listing, NO_ROOM, error))
        return false;
    if (builder->offered && first_of_kind(listing, ENTRY_FOLDER))
        builder_notice(builder, "%s: the files outside the rooms' folders are unlabelled", folder);
    for (int i = 0; i < listing->count; i++)
        if (listing->entries[i].kind == ENTRY_FOLDER &&
            !read_room(builder, &listing->entries[i], error))
            return false;
    return builder->offered || fail(error, "%s: has no images, videos or tour.csv", folder);
}

static bool read_cold(struct builder *builder, const char *folder, const struct listing *images,
                      struct error *error)
{
    char *places = text_format(error, "%s/localization/places.lst", folder);
    bool ok = places && read_sequence(builder, images, places, error);
    free(places);
    return ok;
}

static bool read_listed(struct builder *builder, const char *folder, const struct listing *listing,
                        struct error *error)
{
    const struct entry *list = find(listing, "tour.csv");
    if (list)
        return read_csv_tour(builder, list->path, error);
    const struct slam_layout *layout = slam_layout_of(folder);
    if (layout)
        return read_slam_layout(builder, folder, layout, error);
    if (is_sequence(listing))
        return read_sequence(builder, listing, NULL, error);

    const struct entry *cold = find(listing, "std_cam");
    const struct entry *camera = cold ? cold : find(listing, "png");
    struct listing images = {0};
    bool ok = !camera || camera->kind != ENTRY_FOLDER || listing_read(&images, camera->path, error);
    if (ok && is_sequence(&images))
        ok = cold ? read_cold(builder, folder, &images, error)
                  : read_sequence(builder, &images, NULL, error);
    else if (ok)
        ok = read_rooms(builder, folder, listing, error);
    listing_free(&images);
    return ok;
}

bool read_folder_tour(struct builder *builder, const char *folder, struct error *error)
{
    struct listing listing;
    bool ok =
        listing_read(&listing, folder, error) && read_listed(builder, folder, &listing, error);
    listing_free(&listing);
    return ok;
}
