#include "core/loops/search.h"

#include <math.h>

enum {
    CELL_COLUMNS = 16,
    CELL_ROWS = 12,
    BORDER_PIXELS = 8,
    MAX_STEPS_ONWARDS = 3,
    TURN_BINS = 16
};

#define ABREAST_ZOOM 0.03f /* between views from the same distance */

static float wrapped(float pixels)
{
    return remainderf(pixels, VIEW_WIDTH);
}

/* A turn slides a panorama round. Takes the commonest slide out of the matches, and returns it. */
static float take_out_turn(struct matches *matches)
{
    int votes[TURN_BINS] = {0}, best = 0;
    for (int i = 0; i < matches->count; i++) {
        const int bin = (matches->dx[i] + VIEW_WIDTH) * TURN_BINS / VIEW_WIDTH + TURN_BINS;
        votes[bin % TURN_BINS]++;
        votes[(bin + 1) % TURN_BINS]++;
    }
    for (int bin = 0; bin < TURN_BINS; bin++)
        best = votes[bin] > votes[best] ? bin : best;
    const float turn = wrapped((float)best * VIEW_WIDTH / TURN_BINS);
    for (int i = 0; i < matches->count; i++)
        matches->dx[i] = wrapped(matches->dx[i] - turn);
    return turn;
}

static int count_cells(const struct matches *inliers)
{
    bool occupied[CELL_COLUMNS * CELL_ROWS] = {0};
    int cells = 0;
    for (int i = 0; i < inliers->count; i++) {
        const int cell = grid_cell(inliers->x[i], inliers->y[i], CELL_COLUMNS, CELL_ROWS);
        cells += !occupied[cell];
        occupied[cell] = true;
    }
    return cells;
}

static int count_in_view(const struct keypoints *keypoints, const struct verification *motion)
{
    int count = 0;
    for (int i = 0; i < keypoint_count(keypoints); i++) {
        const float x = (float)keypoints->positions[i].x / POSITION_STEPS;
        const float y = (float)keypoints->positions[i].y / POSITION_STEPS;
        const float across = (1 + motion->zoom) * x - motion->roll * y + motion->shift;
        const float down = (1 + motion->zoom) * y + motion->roll * x + motion->drop;
        count += (fabsf(across) < VIEW_WIDTH / 2.0f - BORDER_PIXELS) &
                 (fabsf(down) < VIEW_HEIGHT / 2.0f - BORDER_PIXELS);
    }
    return count;
}

static bool was_tried(const struct search *search, int slot)
{
    for (int i = 0; i < search->tried_count; i++) {
        if (search->tried[i] == slot)
            return true;
    }
    return false;
}

static bool is_first_try(struct search *search, int slot)
{
    if (was_tried(search, slot) || search->tried_count == MAX_FINDINGS ||
        search->count == MAX_FINDINGS)
        return false;
    search->tried[search->tried_count++] = slot;
    return search->has_candidates = true;
}

static bool compare(const struct search *search, int slot, struct finding *finding)
{
    struct keypoints keypoints;
    struct matches matches;
    if (!memory_read_keypoints(search->memory, slot, &keypoints))
        return false;
    matches_find(search->hamming, &keypoints, &search->view->keypoints, &matches);
    const float turn = search->mount == MOUNT_PANORAMA ? take_out_turn(&matches) : 0;
    const struct verification verification = matches_verify(&matches);
    if (verification.inliers == 0)
        return false;
    const int in_view = MAX(count_in_view(&keypoints, &verification), verification.inliers);
    *finding = (struct finding){
        .slot = slot,
        .id = memory_id(search->memory, slot),
        .verification = verification,
        .viewpoint = search->viewpoint,
        .turn = turn,
        .cells = count_cells(&matches),
        .share = (float)verification.inliers / in_view,
    };
    return true;
}

/* Returns the new finding, or NULL. */
static struct finding *try_keyframe(struct search *search, int slot)
{
    if (!memory_is_in_scope(search->memory, slot, &search->scope) || !is_first_try(search, slot) ||
        !compare(search, slot, &search->findings[search->count]))
        return NULL;
    return &search->findings[search->count++];
}

void search_set_view(struct search *search, const struct view *view, struct viewpoint viewpoint)
{
    search->view = view;
    search->viewpoint = viewpoint;
    search->first = search->count;
    search->tried_count = 0;
}

/* Goes on while the view is ahead of the keyframe, and so larger. */
void search_onwards(struct search *search, const struct finding *earlier)
{
    if (memory_id(search->memory, earlier->slot) != earlier->id)
        return;
    int slot = earlier->slot;
    for (int step = 0; step < MAX_STEPS_ONWARDS; step++) {
        const int next = memory_next(search->memory, slot);
        if (next != NO_SLOT && (step > 0 || earlier->verification.zoom > -ABREAST_ZOOM) &&
            memory_is_in_scope(search->memory, next, &search->scope))
            slot = next;
        struct finding *finding = try_keyframe(search, slot);
        if (!finding)
            return;
        finding->ambiguity = earlier->ambiguity;
        if (finding->verification.zoom < ABREAST_ZOOM)
            return;
    }
}

/* Rivals are the other findings, and the keyframe that is most like the view among those that are
 * not connected with the best. That one may be recent: a look-alike is a warning at any age. */
static void measure_ambiguity(struct search *search)
{
    const struct finding *best = search_best(search), *end = search->findings + search->count;
    struct finding rival = {0};
    if (!best || best < search->findings + search->first)
        return;
    const int slot = memory_find_rival(search->memory, best->slot, &search->scope);
    if (slot != NO_SLOT && !was_tried(search, slot))
        compare(search, slot, &rival);
    for (struct finding *finding = search->findings; finding < end; finding++) {
        int cells = rival.cells;
        for (const struct finding *other = search->findings; other < end; other++) {
            if (!memory_are_connected(search->memory, finding->slot, other->slot))
                cells = MAX(cells, other->cells);
        }
        finding->ambiguity = fminf((float)cells / finding->cells, 1);
    }
}

void search_index(struct search *search, int wanted)
{
    int slots[MAX_FINDINGS];
    const int count =
        memory_find(search->memory, &search->view->key, &search->scope, wanted, slots);
    for (int i = 0; i < count; i++)
        try_keyframe(search, slots[i]);
    measure_ambiguity(search);
}

const struct finding *search_best(const struct search *search)
{
    const struct finding *best = NULL;
    for (int i = 0; i < search->count; i++) {
        if (!best || search->findings[i].verification.inliers > best->verification.inliers)
            best = &search->findings[i];
    }
    return best;
}
