#include "core/score/hint_score.h"

#include "core/base/numbers.h"
#include "core/tour/table.h"

#include <math.h>
#include <stdlib.h>

struct nearness {
    double metres, degrees;
};

static const struct nearness RIGHT = {2, 45}, REVISIT = {1, 30};

enum { MAX_CURVE_POINTS = 500 };

/* The truth about one frame and its guess. */
struct verdict {
    bool revisit;
    bool judged; /* there is a guess, and a truth to hold it to */
    bool right;
    float score;
    double metres;
};

/* A missing heading is no obstacle. */
static bool is_near(const struct frame *a, const struct frame *b, struct nearness limit)
{
    return fabs(a->pose.x - b->pose.x) <= limit.metres &&
           pose_distance(a->pose, b->pose) <= limit.metres &&
           !(fabs(angle_wrap(a->pose.heading - b->pose.heading)) > limit.degrees * M_PI / 180);
}

/* Posed frames are chained by the square metre that they lie in, hashed, oldest first. */
struct pose_grid {
    int *heads, *tails, *links; /* frames + 1, and 0 for none */
    int size;
};

static int bucket_of(const struct pose_grid *grid, double x, double y)
{
    uint64_t column = (int64_t)floor(fmod(x / REVISIT.metres, 1e9));
    uint64_t row = (int64_t)floor(fmod(y / REVISIT.metres, 1e9));
    return (column * 73856093 + row * 19349663) % grid->size;
}

static void grid_add(struct pose_grid *grid, const struct frame *frames, int frame)
{
    if (!frames[frame].has_pose)
        return;
    int bucket = bucket_of(grid, frames[frame].pose.x, frames[frame].pose.y);
    *(grid->tails[bucket] ? &grid->links[grid->tails[bucket] - 1] : &grid->heads[bucket]) =
        frame + 1;
    grid->tails[bucket] = frame + 1;
}

static bool grid_has_near(const struct pose_grid *grid, const struct frame *frames,
                          const struct frame *frame)
{
    for (int down = -1; down <= 1; down++) {
        for (int across = -1; across <= 1; across++) {
            int bucket = bucket_of(grid, frame->pose.x + across * REVISIT.metres,
                                   frame->pose.y + down * REVISIT.metres);
            for (int other = grid->heads[bucket]; other; other = grid->links[other - 1]) {
                if (is_near(frame, &frames[other - 1], REVISIT))
                    return true;
            }
        }
    }
    return false;
}

/* Within one recording, time counts only while the pose changes: standing is no loop. */
static void count_travel(const struct tour *tour, double *travel)
{
    static const struct nearness STANDING = {0.1, 3};
    const struct frame *anchor = tour->frames;
    for (int i = 1; i < tour->frame_count; i++) {
        const struct frame *frame = &tour->frames[i];
        travel[i] = travel[i - 1];
        if (frame->has_pose && anchor->has_pose && is_near(frame, anchor, STANDING))
            continue;
        double step = frame->seconds - frame[-1].seconds;
        travel[i] += fmax(fmin(frame->seconds - anchor->seconds, fmax(step, 1)), 0);
        anchor = frame;
    }
}

static bool mark_revisits(const struct tour *tour, double recent_seconds, struct verdict *verdicts,
                          struct error *error)
{
    const struct frame *frames = tour->frames;
    int count = tour->frame_count, *chains = allocate(3 * count, sizeof *chains, error);
    double *travel = chains ? allocate(count, sizeof *travel, error) : NULL;
    if (!travel) {
        free(chains);
        return false;
    }
    struct pose_grid grid = {chains, chains + count, chains + 2 * count, count};
    bool joined = frames[count - 1].recording != frames[0].recording;
    count_travel(tour, travel);
    for (int i = 0, old = 0; i < count; i++) {
        while (old < i && (joined ? frames[old].recording != frames[i].recording
                                  : travel[old] <= travel[i] - recent_seconds))
            grid_add(&grid, frames, old++);
        verdicts[i].revisit = frames[i].has_pose && grid_has_near(&grid, frames, &frames[i]);
    }
    free(chains);
    free(travel);
    return true;
}

static bool judge_by_poses(const struct tour *tour, const struct hint_guess *guesses,
                           double recent_seconds, struct verdict *verdicts, struct error *error)
{
    bool has_poses = false;
    for (int i = 0; i < tour->frame_count; i++) {
        const struct frame *frame = &tour->frames[i];
        has_poses |= frame->has_pose;
        if (guesses[i].match < 0 || !frame->has_pose || !tour->frames[guesses[i].match].has_pose)
            continue;
        verdicts[i].judged = true;
        verdicts[i].right = is_near(frame, &tour->frames[guesses[i].match], RIGHT);
        verdicts[i].metres = pose_distance(frame->pose, tour->frames[guesses[i].match].pose);
    }
    if (!has_poses)
        return fail(error, "scoring hints needs poses (x and y) in the tour, or a list of pairs");
    return mark_revisits(tour, recent_seconds, verdicts, error);
}

static bool read_frame_number(const struct table *table, int row, int column, int frame_count,
                              int *frame, struct error *error)
{
    double number;
    if (!table_number(table, row, column, &number, error))
        return false;
    if (!(number >= 0 && number < frame_count && number == floor(number))) {
        fail(error, "\"%s\" is not a frame of the tour, whose frames are 0 to %d",
             table_text(table, row, column), frame_count - 1);
        return table_blame(table, row, error);
    }
    *frame = number;
    return true;
}

static bool judge_by_pairs(int frame_count, const struct hint_guess *guesses, const char *path,
                           struct verdict *verdicts, struct error *error)
{
    static const struct table_column columns[] = {{.name = "frame", .required = true},
                                                  {.name = "match", .required = true}};
    struct table *table = table_open(path, columns, COUNT_OF(columns), error);
    bool read = table && (!table_ends_in_quotes(table) ||
                          fail(error, "%s: the last line ends inside quotes", path));
    for (int row = 0; read && row < table_row_count(table); row++) {
        int frame = 0, match = 0;
        read = read_frame_number(table, row, 0, frame_count, &frame, error) &&
               read_frame_number(table, row, 1, frame_count, &match, error);
        int later = MAX(frame, match), earlier = MIN(frame, match);
        verdicts[later].revisit |= later != earlier;
        verdicts[later].right |= guesses[later].match == earlier;
    }
    table_free(table);
    for (int i = 0; i < frame_count; i++) {
        verdicts[i].judged = guesses[i].match >= 0;
        verdicts[i].metres = NAN;
    }
    return read;
}

static double share(int part, int whole)
{
    return whole ? (double)part / whole : NAN;
}

static int by_falling_score(const void *a, const void *b)
{
    float first = ((const struct verdict *)a)->score, second = ((const struct verdict *)b)->score;
    return (first < second) - (first > second);
}

static int by_metres(const void *a, const void *b)
{
    double first = ((const struct verdict *)a)->metres,
           second = ((const struct verdict *)b)->metres;
    return (first > second) - (first < second);
}

/* `verdicts` are the judged ones, by falling score. */
static void draw_curve(const struct verdict *verdicts, int count, struct hint_score *score)
{
    int right = 0, recalled = 0;
    for (int i = 0; i < count; i++) {
        right += verdicts[i].right;
        recalled += verdicts[i].right && verdicts[i].revisit;
        bool tied = i + 1 < count && verdicts[i + 1].score == verdicts[i].score;
        bool due = (int64_t)(i + 1) * (MAX_CURVE_POINTS - 1) >= (int64_t)score->point_count * count;
        if (!tied && due)
            score->curve[score->point_count++] = (struct hint_point){
                verdicts[i].score, share(right, i + 1), share(recalled, score->revisits)};
    }
}

/* Reorders the hints. */
static void count_hints(struct verdict *verdicts, int count, double min_score,
                        struct hint_score *score)
{
    int within = 0;
    for (; score->hints < count && verdicts[score->hints].score >= min_score; score->hints++) {
        const struct verdict *verdict = &verdicts[score->hints];
        score->right += verdict->right;
        score->recalled += verdict->right && verdict->revisit;
        within += verdict->metres <= RIGHT.metres;
    }
    score->precision = share(score->right, score->hints);
    score->recall = share(score->recalled, score->revisits);
    score->within_2m = score->median_metres = NAN;
    if (score->hints > 0 && !isnan(verdicts[0].metres)) {
        qsort(verdicts, score->hints, sizeof *verdicts, by_metres);
        score->within_2m = share(within, score->hints);
        score->median_metres = verdicts[score->hints / 2].metres;
    }
}

static void summarise(struct verdict *verdicts, const struct hint_guess *guesses, int frame_count,
                      double min_score, struct hint_score *score)
{
    int count = 0;
    for (int i = 0; i < frame_count; i++) {
        score->revisits += verdicts[i].revisit;
        verdicts[i].score = guesses[i].score;
        if (verdicts[i].judged)
            verdicts[count++] = verdicts[i];
    }
    qsort(verdicts, count, sizeof *verdicts, by_falling_score);
    draw_curve(verdicts, count, score);
    count_hints(verdicts, count, min_score, score);
}

bool hint_score_compute(const struct tour *tour, const struct hint_guess *guesses,
                        const struct places_settings *settings, const char *pairs_path,
                        struct hint_score *score, struct error *error)
{
    *score = (struct hint_score){.curve = allocate(MAX_CURVE_POINTS, sizeof *score->curve, error)};
    struct verdict *verdicts =
        score->curve ? allocate(tour->frame_count, sizeof *verdicts, error) : NULL;
    bool judged =
        verdicts &&
        (pairs_path ? judge_by_pairs(tour->frame_count, guesses, pairs_path, verdicts, error)
                    : judge_by_poses(tour, guesses, settings->recent_seconds, verdicts, error));
    if (judged)
        summarise(verdicts, guesses, tour->frame_count, settings->min_score, score);
    else
        hint_score_free(score);
    free(verdicts);
    return judged;
}

void hint_score_free(struct hint_score *score)
{
    free(score->curve);
    *score = (struct hint_score){0};
}
