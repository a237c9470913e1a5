#include "core/tour/builder.h"

#include "core/base/grow.h"
#include "core/frame/odometry.h"
#include "core/tour/names.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NOTICES = 20, MAX_SPELLINGS = 8 * MAX_ROOMS };

void builder_begin(struct builder *builder, int recording)
{
    builder->recording = recording;
    builder->offered = builder->since_epoch = 0;
    builder->epoch = 0;
    builder_cut(builder);
}

void builder_cut(struct builder *builder)
{
    builder->after_cut = true;
    builder->odometry.has_odometry = false;
    builder->thinner = thinner_at(builder->fps);
}

double builder_now(const struct builder *builder)
{
    return builder->epoch + builder->since_epoch / builder->fps;
}

bool builder_offer(struct builder *builder, double seconds)
{
    builder->offered++;
    if (isnan(seconds)) {
        builder->last_seconds = builder_now(builder);
        builder->since_epoch++;
        return true;
    }
    if (frame_is_cut(&(struct frame){.seconds = builder->last_seconds},
                     &(struct frame){.seconds = seconds}))
        builder_cut(builder);
    builder->last_seconds = builder->epoch = seconds;
    builder->since_epoch = 1;
    return thinner_keeps(&builder->thinner, seconds);
}

void builder_set_odometry_epoch(struct builder *builder, struct frame *frame)
{
    struct frame *last = &builder->odometry;
    if (!frame->has_odometry)
        return;
    frame->seconds = builder->last_seconds;
    frame->odometry_epoch =
        last->odometry_epoch +
        (!last->has_odometry ||
         odometry_has_reset(last->odometry, frame->odometry, frame->seconds - last->seconds));
    *last = *frame;
}

bool builder_add(struct builder *builder, struct frame frame, struct origin origin,
                 struct error *error)
{
    struct tour *tour = builder->tour;
    if (tour->frame_count == MAX_FRAMES)
        return fail(error, "%s: past the limit of %d frames in all tours together",
                    origin.list   ? origin.list
                    : origin.clip ? origin.clip->name
                                  : origin.path,
                    MAX_FRAMES);
    if (!array_grow(&tour->frames, tour->frame_count, sizeof frame, error) ||
        !array_grow(&tour->files->origins, tour->frame_count, sizeof origin, error))
        return false;
    frame.recording = builder->recording;
    frame.number = builder->offered - 1;
    frame.seconds = builder->last_seconds;
    frame.follows_cut = builder->after_cut;
    frame.pose.heading = frame.has_pose ? frame.pose.heading : NAN;
    builder->after_cut = false;
    tour->files->origins[tour->frame_count] = origin;
    tour->frames[tour->frame_count++] = frame;
    return true;
}

char *builder_keep(struct builder *builder, char *text, struct error *error)
{
    struct tour_files *files = builder->tour->files;
    if (text && array_grow(&files->texts, files->text_count, sizeof text, error))
        return files->texts[files->text_count++] = text;
    free(text);
    return NULL;
}

void *builder_clip(struct builder *builder, size_t size, const char *name, struct error *error)
{
    char *kept = builder_keep(builder, text_format(error, "%s", name), error);
    struct clip *clip = kept ? allocate(1, size, error) : NULL;
    if (clip) {
        clip->name = kept;
        clip->next = builder->tour->files->clips;
        builder->tour->files->clips = clip;
    }
    return clip;
}

void builder_notice(struct builder *builder, const char *format, ...)
{
    struct tour *tour = builder->tour;
    struct error notice, ignored;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notice.message, sizeof notice.message, format, arguments);
    va_end(arguments);
    if (tour->notice_count > MAX_NOTICES ||
        !array_grow(&tour->notices, tour->notice_count, sizeof *tour->notices, &ignored))
        return;
    const char *text = tour->notice_count < MAX_NOTICES ? notice.message : "more notices left out";
    if ((tour->notices[tour->notice_count] =
             builder_keep(builder, text_format(&ignored, "%s", text), &ignored)))
        tour->notice_count++;
}

static bool add_spelling(struct builder *builder, const char *name, const char *where,
                         struct error *error)
{
    struct tour *tour = builder->tour;
    int room = 0;
    while (room < tour->room_count && !room_names_match(tour->rooms[room], name))
        room++;
    if (room == MAX_ROOMS || builder->spelling_count == MAX_SPELLINGS)
        return fail(error, "the room \"%s\" is past the limit of %d rooms", name, MAX_ROOMS);
    char *kept = builder_keep(builder, text_format(error, "%s", name), error);
    if (!kept ||
        !array_grow(&builder->spellings, builder->spelling_count, sizeof(struct spelling), error) ||
        !array_grow(&tour->rooms, tour->room_count, sizeof *tour->rooms, error))
        return false;
    builder->spellings[builder->spelling_count++] = (struct spelling){kept, room};
    if (room == tour->room_count)
        tour->rooms[tour->room_count++] = kept;
    else
        builder_notice(builder, "%s: \"%s\" is taken to be the room \"%s\"", where, name,
                       tour->rooms[room]);
    return true;
}

bool builder_room(struct builder *builder, const char *text, const char *where, int *room,
                  struct error *error)
{
    char name[MAX_ROOM_NAME_BYTES + 1];
    if (!room_name_clean(text, name, error))
        return false;
    int known = 0;
    while (known < builder->spelling_count && strcmp(builder->spellings[known].name, name) != 0)
        known++;
    if (known == builder->spelling_count && !add_spelling(builder, name, where, error))
        return false;
    *room = builder->spellings[known].room;
    return true;
}

void builder_finish(struct builder *builder)
{
    struct tour *tour = builder->tour;
    int ranks[MAX_ROOMS] = {0};
    char *sorted[MAX_ROOMS] = {0};
    for (int room = 0; room < tour->room_count; room++) {
        for (int other = 0; other < tour->room_count; other++)
            ranks[room] += natural_compare(tour->rooms[other], tour->rooms[room]) < 0;
        sorted[ranks[room]] = tour->rooms[room];
    }
    for (int room = 0; room < tour->room_count; room++)
        tour->rooms[room] = sorted[room];
    for (int i = 0; i < tour->frame_count; i++)
        if (tour->frames[i].room != NO_ROOM)
            tour->frames[i].room = ranks[tour->frames[i].room];
    free(builder->spellings);
}
