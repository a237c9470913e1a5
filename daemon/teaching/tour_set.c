#include "daemon/teaching/tour_set.h"

#include "core/base/grow.h"
#include "core/tour/listing.h"
#include "core/tour/names.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct taught_room *room_tally_find(const struct room_tally *tally, const char *name)
{
    for (int i = 0; i < tally->count; i++)
        if (room_names_match(tally->rooms[i].name, name))
            return &tally->rooms[i];
    return NULL;
}

static bool is_first_of_its_room(const struct taught_tour *tour, int stretch)
{
    int first = 0;
    while (!room_names_match(tour->stretches[first].room, tour->stretches[stretch].room))
        first++;
    return first == stretch;
}

bool room_tally_add(struct room_tally *tally, const struct taught_tour *tour, struct error *error)
{
    for (int i = 0; i < tour->stretch_count; i++) {
        const struct stretch *stretch = &tour->stretches[i];
        if (!*stretch->room)
            continue;
        struct taught_room *room = room_tally_find(tally, stretch->room);
        if (!room) {
            if (!array_grow(&tally->rooms, tally->count, sizeof *room, error))
                return false;
            room = &tally->rooms[tally->count++];
            *room = (struct taught_room){.name = stretch->room};
        }
        room->frames += stretch_frames(stretch);
        room->tours += is_first_of_its_room(tour, i);
    }
    return true;
}

void tour_set_release(struct tour_set *set)
{
    for (int i = 0; i < set->count; i++)
        taught_tour_release(&set->tours[i]);
    free(set->tours);
    free(set->tally.rooms);
    set->tours = NULL;
    set->count = 0;
    set->tally = (struct room_tally){0};
}

/* Moves the tour out of the set if it was read before, since reading every list takes long. */
static bool take_tour(struct tour_set *set, const char *folder, struct taught_tour *tour,
                      struct error *error)
{
    for (int i = 0; i < set->count; i++)
        if (set->tours[i].folder && !strcmp(set->tours[i].folder, folder)) {
            *tour = set->tours[i];
            set->tours[i] = (struct taught_tour){0};
            return true;
        }
    return taught_tour_init(tour, folder, error);
}

/* Labels clash when a tour is copied in from another robot. */
static void make_name_unique(const struct tour_set *set, struct taught_tour *tour)
{
    int sharing = 0;
    for (int i = 0; i < set->count; i++)
        sharing += room_names_match(set->tours[i].label, tour->label);
    const char *number = taught_tour_number(tour);
    if (sharing > 1 && snprintf(tour->name, sizeof tour->name, "%s (%s)", tour->label, number) >=
                           (int)sizeof tour->name)
        snprintf(tour->name, sizeof tour->name, "(%s)", number);
}

bool tour_set_refresh(struct tour_set *set, struct error *error)
{
    struct listing listing = {0};
    if ((!access(set->folder, F_OK) || errno != ENOENT) &&
        !listing_read(&listing, set->folder, error))
        return false;
    struct taught_tour *tours = allocate(listing.count + 1, sizeof *tours, error);
    bool ok = tours != NULL;
    int count = 0;
    for (int i = 0; ok && i < listing.count; i++)
        if (listing.entries[i].kind == ENTRY_FOLDER &&
            (ok = take_tour(set, listing.entries[i].path, &tours[count], error)))
            taught_tour_refresh(&tours[count++]);
    listing_free(&listing);
    tour_set_release(set);
    set->tours = tours;
    set->count = count;
    for (int i = 0; ok && i < count; i++) {
        make_name_unique(set, &tours[i]);
        ok = room_tally_add(&set->tally, &tours[i], error);
    }
    return ok;
}

bool tour_set_uses_name(const struct tour_set *set, const char *name,
                        const struct taught_tour *except)
{
    for (int i = 0; i < set->count; i++)
        if (&set->tours[i] != except && (room_names_match(set->tours[i].name, name) ||
                                         room_names_match(set->tours[i].label, name)))
            return true;
    return false;
}

struct taught_tour *tour_set_find(const struct tour_set *set, const char *name, struct error *error)
{
    struct taught_tour *found = NULL;
    for (int i = 0; i < set->count; i++)
        if (room_names_match(set->tours[i].name, name))
            found = &set->tours[i];
    if (tour_set_uses_name(set, name, found))
        fail(error, "several tours are called '%s'. 'roomctl tours' lists a name for each", name);
    else if (!found)
        fail(error, "no tour is called '%s'. 'roomctl tours' lists them", name);
    else
        return found;
    return NULL;
}

int64_t tour_set_bytes(const struct tour_set *set)
{
    int64_t bytes = 0;
    for (int i = 0; i < set->count; i++)
        bytes += taught_tour_bytes(&set->tours[i]);
    return bytes;
}

uint64_t tour_set_revision(const struct tour_set *set)
{
    uint64_t revision = 0;
    for (int i = 0; i < set->count; i++)
        revision += set->tours[i].revision;
    return revision;
}
