#include "daemon/teaching/changes.h"

#include "core/base/file.h"
#include "core/base/grow.h"
#include "core/tour/names.h"
#include "daemon/teaching/undo.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One tour's part in a change, worked out before anything is written. */
struct plan {
    const struct taught_tour *tour;
    struct tour_list list;
    const char **rooms; /* by row; NULL where the row goes */
    char *text;         /* the new list; NULL if no row stays */
};

static bool plan_tour(struct plan *plan, const struct span *spans, int count, const char *to,
                      struct error *error)
{
    const struct taught_tour *tour = plan->tour = spans->tour;
    if (!tour_list_open(&plan->list, tour->folder, error) ||
        !(plan->rooms = allocate(tour->frames, sizeof *plan->rooms, error)))
        return false;
    if (plan->list.row_count != tour->frames)
        return fail(error, "%s: is being changed by another program", plan->list.path);
    for (int row = 0; row < tour->frames; row++)
        plan->rooms[row] = tour_list_room(&plan->list, row);
    int staying = tour->frames;
    for (int i = 0; i < count; i++)
        for (int row = spans[i].first; row <= spans[i].last; row++) {
            plan->rooms[row] = to;
            staying -= !to;
        }
    return !staying || (plan->text = tour_list_relabel(&plan->list, plan->rooms, error));
}

static bool begin(struct library *library, const struct change *change, struct error *error)
{
    return change->is_final ? undo_forget(library, error)
                            : undo_begin(library, change->description.message, error);
}

/* Takes back what a change did before it failed. */
static bool end(struct library *library, const struct change *change, bool ok)
{
    if (!ok && !change->is_final)
        undo_apply(library, &(struct error){0});
    return ok;
}

static bool remove_tour(struct library *library, const struct taught_tour *tour,
                        const struct change *change, struct error *error)
{
    return change->is_final ? library_delete(library, tour->folder, error)
                            : undo_take_tour(library, tour, error);
}

static void remove_picture(struct library *library, const struct taught_tour *tour,
                           const char *picture, const struct change *change)
{
    char path[PATH_MAX];
    if (strchr(picture, '/'))
        return; /* a list that was edited by hand may name files that are not ours */
    if (!change->is_final)
        undo_take_picture(library, tour, picture);
    else if (path_join(path, tour->folder, picture, &(struct error){0}))
        unlink(path);
}

static bool carry_out(struct library *library, const struct plan *plan, const struct change *change,
                      struct error *error)
{
    if (!plan->text)
        return remove_tour(library, plan->tour, change, error);
    if ((!change->is_final && !undo_save_lists(library, plan->tour, error)) ||
        !file_replace(plan->list.path, plan->text, strlen(plan->text), STATE_FILE_MODE, error))
        return false;
    for (int row = 0; row < plan->list.row_count; row++)
        if (!plan->rooms[row])
            remove_picture(library, plan->tour, tour_list_picture(&plan->list, row), change);
    return true;
}

bool change_spans(struct library *library, const struct span *spans, int count,
                  struct change *change, struct error *error)
{
    struct plan *plans = allocate(library->taught.count, sizeof *plans, error);
    bool ok = plans != NULL;
    int plan_count = 0;
    for (int first = 0, next = 0; ok && first < count; first = next) {
        for (; next < count && spans[next].tour == spans[first].tour; next++)
            change->frames += spans[next].last - spans[next].first + 1;
        ok = plan_tour(&plans[plan_count++], spans + first, next - first, change->to, error);
    }
    if (ok && change->frames && (ok = begin(library, change, error))) {
        for (int i = 0; ok && i < plan_count; i++)
            ok = carry_out(library, &plans[i], change, error);
        end(library, change, ok);
    }
    for (int i = 0; i < plan_count; i++) {
        tour_list_close(&plans[i].list);
        free(plans[i].rooms);
        free(plans[i].text);
    }
    free(plans);
    return ok;
}

bool change_room(struct library *library, const char *room, struct change *change,
                 struct error *error)
{
    struct span *spans = NULL;
    int count = 0;
    bool ok = true;
    for (int i = 0; ok && i < library->taught.count; i++) {
        const struct taught_tour *tour = &library->taught.tours[i];
        ok = taught_tour_check(tour, error); /* it might hold the room too */
        for (int j = 0; ok && j < tour->stretch_count; j++) {
            const struct stretch *stretch = &tour->stretches[j];
            if (room_names_match(stretch->room, room) &&
                (ok = array_grow(&spans, count, sizeof *spans, error)))
                spans[count++] = (struct span){tour, stretch->first, stretch->last};
        }
    }
    ok = ok && (!count || change_spans(library, spans, count, change, error));
    free(spans);
    return ok;
}

bool change_remove_tour(struct library *library, const struct taught_tour *tour,
                        struct change *change, struct error *error)
{
    change->frames = tour->frames;
    return begin(library, change, error) &&
           end(library, change, remove_tour(library, tour, change, error));
}

bool change_rename_tour(struct library *library, const struct taught_tour *tour,
                        struct change *change, struct error *error)
{
    if (tour_set_uses_name(&library->taught, change->to, tour))
        return fail(error, "another tour is already called '%s'", change->to);
    return taught_tour_check(tour, error) && begin(library, change, error) &&
           end(library, change,
               undo_save_lists(library, tour, error) &&
                   tour_folder_set_name(tour->folder, change->to, tour->started, error));
}
