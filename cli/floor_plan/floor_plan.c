#include "cli/floor_plan/floor_plan.h"

#include "cli/floor_plan/registration.h"
#include "cli/note.h"
#include "core/tour/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Outlines drawn by hand share slivers along their walls. */
static const double NOTABLE_OVERLAP = 0.25; /* square metres */
/* Most rooms being this many metres across, and far larger than the drive, means another unit. */
static const double HUGE_ROOM = 50, HUGE_AGAINST_DRIVE = 3;
enum { MAX_OVERLAPS_NAMED = 10 };

struct labelling {
    const char *path;
    struct floor_plan plan;
    struct tour *tour;
    const char **labels; /* by frame: a room's name, or NULL */
    bool *is_entered;    /* by outline */
    int posed, outside, contested;
    struct box drive;
};

/* The map names on one side: those of the poses, or of the outlines. */
struct map_names {
    const char *first, *second;
    bool has_unnamed;
};

static void add_map_name(struct map_names *names, const char *name)
{
    if (!*name)
        names->has_unnamed = true;
    else if (!names->first)
        names->first = name;
    else if (strcmp(names->first, name) != 0)
        names->second = name;
}

/* A missing map name matches any, as long as there is only one that it could mean. */
static bool check_maps(const struct labelling *job, struct error *error)
{
    struct map_names poses = {0}, outlines = {0};
    bool any_match = false;
    for (int i = 0; i < job->tour->frame_count; i++)
        if (job->tour->frames[i].has_pose)
            add_map_name(&poses, job->tour->frames[i].map);
    for (int i = 0; i < job->plan.count; i++) {
        const char *map = job->plan.outlines[i].map;
        add_map_name(&outlines, map);
        any_match |= !poses.first || poses.second || maps_may_match(map, poses.first);
    }
    if (poses.second && outlines.has_unnamed)
        return fail(error,
                    "the poses are in several maps, such as '%s' and '%s', so every polygon "
                    "needs the property \"map\"",
                    poses.first, poses.second);
    if (outlines.second && poses.has_unnamed)
        return fail(error,
                    "has several maps, such as '%s' and '%s', so every pose needs its map's "
                    "name: give the tour the column map",
                    outlines.first, outlines.second);
    return any_match || fail(error,
                             "the poses are in the map '%s', and no polygon is; they are in "
                             "'%s'",
                             poses.first, outlines.first);
}

static const char *label_of(struct labelling *job, const struct frame *frame)
{
    if (!frame->has_pose)
        return frame->room == NO_ROOM ? NULL : job->tour->rooms[frame->room];
    const struct point point = {frame->pose.x, frame->pose.y};
    const char *room = NULL;
    bool is_contested = false;
    for (int i = 0; i < job->plan.count; i++) {
        const struct outline *outline = &job->plan.outlines[i];
        if (!outline_holds(outline, point) || !maps_may_match(outline->map, frame->map))
            continue;
        job->is_entered[i] = true;
        is_contested |= room && !room_names_match(room, outline->room);
        room = outline->room;
    }
    box_include(&job->drive, point);
    job->posed++;
    job->outside += !room;
    job->contested += is_contested;
    return is_contested ? NULL : room;
}

static void describe_extents(const struct labelling *job, struct error *text)
{
    struct box plan = EMPTY_BOX, drive = job->drive;
    for (int i = 0; i < job->plan.count; i++) {
        box_include(&plan, job->plan.outlines[i].box.low);
        box_include(&plan, job->plan.outlines[i].box.high);
    }
    fail(text,
         "the outlines span x %g to %g and y %g to %g, and the poses x %.1f to %.1f and y %.1f to "
         "%.1f. Outlines must be in the map's frame and metres, not in degrees, pixels or another "
         "unit",
         plan.low.x, plan.high.x, plan.low.y, plan.high.y, drive.low.x, drive.high.x, drive.low.y,
         drive.high.y);
}

static void note_better_fit(const struct labelling *job)
{
    struct plan_fit fit;
    if (!plan_fits_better(&job->plan, job->tour, &fit))
        return;
    bool is_in_feet = fit.unit != 1, is_shifted = plan_fit_is_shifted(&fit);
    char shift[96] = "";
    if (is_shifted)
        snprintf(shift, sizeof shift, "moved by about %.1f m in x and %.1f m in y", fit.shift.x,
                 fit.shift.y);
    note("%s: the outlines fit the drive far better if %s%s%s: then %.0f%% of the frames are "
         "inside, and %.0f%% of the outlines are entered. Unless they are in the map's frame and "
         "metres, the labels are wrong",
         job->path, is_in_feet ? "read as feet" : "", is_in_feet && is_shifted ? " and " : "",
         shift, 100 * fit.frames, 100 * fit.outlines);
}

static bool check_fit(const struct labelling *job, struct error *error)
{
    if (!job->posed)
        return fail(error, "no frame has a pose to look up: a tour needs the columns x and y");
    const double huge = fmax(HUGE_ROOM, HUGE_AGAINST_DRIVE * box_diagonal(job->drive));
    int huge_count = 0;
    for (int i = 0; i < job->plan.count; i++)
        huge_count += box_diagonal(job->plan.outlines[i].box) > huge;
    note_better_fit(job);
    describe_extents(job, error);
    if (job->outside == job->posed)
        return fail(error, "no frame lies in any room: %s", error->message);
    return 2 * huge_count <= job->plan.count ||
           fail(error, "most rooms are far larger than the whole drive: %s", error->message);
}

static void note_overlaps(const struct labelling *job)
{
    const struct outline *outlines = job->plan.outlines, *end = outlines + job->plan.count;
    int named = 0;
    for (const struct outline *a = outlines; a < end; a++)
        for (const struct outline *b = a + 1; b < end && named < MAX_OVERLAPS_NAMED; b++) {
            bool may_clash = maps_may_match(a->map, b->map) && !room_names_match(a->room, b->room);
            double area = may_clash ? outlines_overlap(a, b) : 0;
            if (area >= NOTABLE_OVERLAP) {
                note("%s: '%s' and '%s' overlap by about %.1f square metres", job->path, a->room,
                     b->room, area);
                named++;
            }
        }
}

/* Each room once, however many outlines it has. */
static bool is_first_of_an_empty_room(const struct labelling *job, int outline)
{
    for (int i = 0; i < job->plan.count; i++)
        if ((i < outline || job->is_entered[i]) &&
            room_names_match(job->plan.outlines[i].room, job->plan.outlines[outline].room))
            return false;
    return true;
}

static void note_findings(const struct labelling *job)
{
    struct error text = {""};
    if (job->plan.skipped)
        note("%s: features left out as no polygons: %d", job->path, job->plan.skipped);
    note_overlaps(job);
    for (int i = 0; i < job->plan.count; i++)
        if (is_first_of_an_empty_room(job, i))
            fail(&text, "%s%s'%s'", text.message, *text.message ? ", " : "",
                 job->plan.outlines[i].room);
    if (*text.message)
        note("%s: no frame falls in %s", job->path, text.message);
    if (job->outside || job->contested)
        note("%s: of %d frames with poses, %d lie in no room and %d in several; those are "
             "unlabelled",
             job->path, job->posed, job->outside, job->contested);
    describe_extents(job, &text);
    if (2 * job->outside > job->posed)
        note("%s: %s", job->path, text.message);
}

static int compare_names(const void *a, const void *b)
{
    return natural_compare(*(const char *const *)a, *(const char *const *)b);
}

static int find_room(const char *const *rooms, int count, const char *name)
{
    int room = 0;
    while (room < count && !room_names_match(rooms[room], name))
        room++;
    return room;
}

/* The names follow their pointers in one allocation, which tour_free() releases. */
static bool relabel(struct tour *tour, const char *const *labels, struct error *error)
{
    const char *rooms[MAX_ROOMS];
    int count = 0;
    for (int i = 0; i < tour->frame_count; i++) {
        if (!labels[i] || (i && labels[i] == labels[i - 1]) ||
            find_room(rooms, count, labels[i]) < count)
            continue;
        if (count == MAX_ROOMS)
            return fail(error, "the room '%s' is past the limit of %d rooms", labels[i], MAX_ROOMS);
        rooms[count++] = labels[i];
    }
    qsort(rooms, count, sizeof *rooms, compare_names);
    char **names = allocate(count + 1, sizeof *names + MAX_ROOM_NAME_BYTES + 1, error);
    if (!names)
        return false;
    char *text = (char *)(names + count);
    for (int room = 0; room < count; room++) {
        names[room] = text;
        text = mempcpy(text, rooms[room], strlen(rooms[room]) + 1);
    }
    for (int i = 0; i < tour->frame_count; i++)
        tour->frames[i].room = !labels[i] ? NO_ROOM
                               : i && labels[i] == labels[i - 1]
                                   ? tour->frames[i - 1].room
                                   : find_room(rooms, count, labels[i]);
    free(tour->rooms);
    tour->rooms = names;
    tour->room_count = count;
    return true;
}

static bool label(struct labelling *job, struct error *error)
{
    struct tour *tour = job->tour;
    if (!(job->labels = allocate(tour->frame_count, sizeof *job->labels, error)) ||
        !(job->is_entered = allocate(job->plan.count, sizeof *job->is_entered, error)) ||
        !check_maps(job, error))
        return false;
    for (int i = 0; i < tour->frame_count; i++)
        job->labels[i] = label_of(job, &tour->frames[i]);
    if (!check_fit(job, error))
        return false;
    note_findings(job);
    return relabel(tour, job->labels, error);
}

bool floor_plan_label(const char *path, struct tour *tour, struct error *error)
{
    struct labelling job = {.path = path, .tour = tour, .drive = EMPTY_BOX};
    bool ok = !path || (floor_plan_read(&job.plan, path, error) &&
                        (label(&job, error) || fail(error, "%s: %s", path, error->message)));
    floor_plan_release(&job.plan);
    free(job.labels);
    free(job.is_entered);
    return ok;
}
