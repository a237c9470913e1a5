#include "core/tour/sequence.h"

#include "core/base/grow.h"
#include "core/base/numbers.h"
#include "core/tour/csv_scan.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct shot {
    const struct entry *entry;
    struct sequence_name name;
    const char *room;
    int line; /* of the list of places that gives the room, or 0 */
};

bool sequence_name_parse(const char *name, struct sequence_name *parsed)
{
    const char *dot = strrchr(name, '.');
    char stem[NAME_MAX + 1], *rest = stem;
    if (!dot || dot - name > NAME_MAX)
        return false;
    *(char *)mempcpy(stem, name, dot - name) = '\0';
    *parsed = (struct sequence_name){0};
    double *numbers[] = {&parsed->seconds, &parsed->x, &parsed->y, &parsed->heading};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const char *field = strsep(&rest, "_");
        if (i == 1 && field && *field == 'r') {
            if (!memccpy(parsed->room, field + 1, '\0', sizeof parsed->room))
                return false;
            field = strsep(&rest, "_");
        }
        if (!field || *field != "txya"[i] || !number_parse(field + 1, numbers[i]))
            return false;
    }
    return !rest;
}

bool is_sequence(const struct listing *images)
{
    bool any = false;
    struct sequence_name name;
    for (int i = 0; i < images->count; i++)
        if (images->entries[i].kind == ENTRY_IMAGE &&
            !(any = sequence_name_parse(images->entries[i].name, &name)))
            return false;
    return any;
}

static int compare_times(const void *a, const void *b)
{
    double first = ((const struct shot *)a)->name.seconds;
    double second = ((const struct shot *)b)->name.seconds;
    return (first > second) - (first < second);
}

/* The rooms point into `text`. Files are matched by their time, so any extension will do. */
static bool assign_places(struct shot *shots, int count, char *text, const char *path,
                          struct error *error)
{
    int number = 0;
    for (char *line; (line = list_next_line(&text, &number));) {
        char *room;
        const char *file = strtok_r(line, " \t", &room);
        struct shot key;
        if (!sequence_name_parse(basename(file), &key.name))
            return fail(error, "%s:%d: expected an image's name and its room", path, number);
        struct shot *shot = bsearch(&key, shots, count, sizeof key, compare_times);
        if (shot) {
            shot->room = room;
            shot->line = number;
        }
    }
    return true;
}

static bool add_shot(struct builder *builder, const struct shot *shot, const char *places,
                     struct error *error)
{
    const struct sequence_name *name = &shot->name;
    if (!builder_offer(builder, name->seconds))
        return true;
    struct frame frame = {
        .room = NO_ROOM, .has_pose = true, .pose = {name->x, name->y, name->heading}};
    const char *room = shot->line ? shot->room : name->room, *path = shot->entry->path;
    if (*room && !builder_room(builder, room, shot->line ? places : path, &frame.room, error))
        return shot->line ? fail(error, "%s:%d: %s", places, shot->line, error->message)
                          : fail(error, "%s: %s", path, error->message);
    struct origin origin = {.path = builder_keep(builder, text_format(error, "%s", path), error)};
    return origin.path && builder_add(builder, frame, origin, error);
}

bool read_sequence(struct builder *builder, const struct listing *images, const char *places,
                   struct error *error)
{
    struct shot *shots = allocate(images->count, sizeof *shots, error);
    if (!shots)
        return false;
    int count = 0;
    for (const struct entry *entry = images->entries; entry < images->entries + images->count;
         entry++)
        if (entry->kind == ENTRY_IMAGE && sequence_name_parse(entry->name, &shots[count].name))
            shots[count++].entry = entry;
    qsort(shots, count, sizeof *shots, compare_times);

    char *text = places ? csv_read_text(places, error) : NULL;
    bool ok = !places || (text && assign_places(shots, count, text, places, error));
    for (int i = 0; ok && i < count; i++)
        ok = add_shot(builder, &shots[i], places, error);
    free(text);
    free(shots);
    return ok;
}
