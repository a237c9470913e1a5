#include "core/score/mistakes.h"

#include "core/base/numbers.h"

static bool is_wrong(const struct verdict *frame, int taught_rooms)
{
    return frame->truth != NO_ROOM && frame->best != NO_ROOM && frame->best != frame->truth &&
           frame->state != ROOM_BLIND && (frame->truth < taught_rooms || frame->room != NO_ROOM);
}

static bool same_rooms(const struct verdict *one, const struct verdict *other)
{
    return one->truth == other->truth && one->best == other->best;
}

static struct mistake mistake_from(const struct verdict *verdicts, int first, int end,
                                   int taught_rooms)
{
    struct mistake mistake = {.span = {first, 0}, .surest = first};
    for (int i = first; i < end && is_wrong(&verdicts[i], taught_rooms) &&
                        same_rooms(&verdicts[i], &verdicts[first]);
         i++) {
        mistake.span.count++;
        mistake.published += verdicts[i].room != NO_ROOM;
        if (verdicts[i].confidence > verdicts[mistake.surest].confidence)
            mistake.surest = i;
    }
    return mistake;
}

/* The mistake displaces a shorter one of the same rooms or, in a full list, the shortest of all. */
static int rank(struct mistake mistake, const struct verdict *verdicts, struct mistake *worst,
                int count, int limit)
{
    int place = 0;
    while (place < count && !same_rooms(&verdicts[worst[place].surest], &verdicts[mistake.surest]))
        place++;
    place = MIN(place, limit - 1);
    if (place < count && worst[place].span.count >= mistake.span.count)
        return count;
    count = MAX(count, place + 1);
    for (; place > 0 && worst[place - 1].span.count < mistake.span.count; place--)
        worst[place] = worst[place - 1];
    worst[place] = mistake;
    return count;
}

int mistakes_worst(const struct verdict *verdicts, const struct span *recordings,
                   int recording_count, int taught_rooms, struct mistake *worst, int limit)
{
    int count = 0;
    for (const struct span *span = recordings; span < recordings + recording_count; span++) {
        for (int i = span->first, end = i + span->count; i < end;) {
            struct mistake mistake = mistake_from(verdicts, i, end, taught_rooms);
            if (mistake.span.count)
                count = rank(mistake, verdicts, worst, count, limit);
            i += MAX(mistake.span.count, 1);
        }
    }
    return count;
}
