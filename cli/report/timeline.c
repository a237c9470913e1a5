/* The report's timelines: true against published rooms. A long tour takes several strips, and then
 * a column stands for several frames, so that the file does not grow with the tour. */
#include "cli/report/sections.h"

#include "core/base/limits.h"
#include "core/base/numbers.h"

enum { LABEL_WIDTH = 66, STRIP_WIDTH = 930, BAND_HEIGHT = 20, ERROR_HEIGHT = 12 };
enum { TRUE_TOP = 0, PUBLISHED_TOP = 22, ERROR_TOP = 44, AXIS_LINE = 70, STRIP_HEIGHT = 90 };
enum { ALL_STRIPS = 8, FRAMES_PER_STRIP = 1000, MIN_COLUMNS = 100, TICKS = 5, MAX_KEYS = 40 };

struct strip {
    const struct evaluation *evaluation;
    struct span frames;
    int columns;
};

static int first_frame(const struct strip *strip, int column)
{
    return strip->frames.first + (int)((int64_t)column * strip->frames.count / strip->columns);
}

static double column_x(const struct strip *strip, int column)
{
    return (double)column * STRIP_WIDTH / strip->columns;
}

static int commonest_room(const struct strip *strip, int column, bool published)
{
    int votes[1 + 2 * MAX_ROOMS] = {0}, winner = NO_ROOM;
    for (int i = first_frame(strip, column); i < first_frame(strip, column + 1); i++) {
        const struct verdict *verdict = &strip->evaluation->verdicts[i];
        int room = published ? verdict->room : verdict->truth;
        if (++votes[room - NO_ROOM] > votes[winner - NO_ROOM])
            winner = room;
    }
    return winner;
}

static void write_stay(FILE *out, const struct strip *strip, int room, double left, double width,
                       int top)
{
    const char *name = strip->evaluation->rooms[room].name;
    fprintf(out, "<rect class='r%d' x='%.1f' y='%d' width='%.1f' height='%d'>", room, left, top,
            width, BAND_HEIGHT);
    if (width >= 3) {
        fputs("<title>", out);
        html_short_text(out, name, 40);
        fputs("</title>", out);
    }
    fputs("</rect>", out);
    int letters = (int)((width - 3) / LETTER_WIDTH);
    if (letters >= 6) {
        fprintf(out, "<text class='on-colour' x='%.1f' y='%d'>", left + 3, top + 14);
        html_short_text(out, name, letters);
        fputs("</text>", out);
    }
}

static void write_band(FILE *out, const struct strip *strip, bool published)
{
    int top = published ? PUBLISHED_TOP : TRUE_TOP;
    fprintf(out,
            "<text class='end' x='-8' y='%d'>%s</text>"
            "<path class='grid' d='M0 %dh%dv%dH0z'/>",
            top + 14, published ? "Published" : "True", top, STRIP_WIDTH, BAND_HEIGHT);
    for (int begin = 0, end; begin < strip->columns; begin = end) {
        int room = commonest_room(strip, begin, published);
        for (end = begin + 1;
             end < strip->columns && commonest_room(strip, end, published) == room;)
            end++;
        if (room != NO_ROOM)
            write_stay(out, strip, room, column_x(strip, begin), column_x(strip, end - begin), top);
    }
    fputc('\n', out);
}

/* Each column's bar is as tall as its share of wrong frames. */
static void write_errors(FILE *out, const struct strip *strip)
{
    fprintf(out, "<text class='end' x='-8' y='%d'>Wrong</text><path class='area wrong' d='M0 %d",
            ERROR_TOP + 11, ERROR_TOP);
    for (int column = 0, drawn = 0; column < strip->columns; column++) {
        int begin = first_frame(strip, column), end = first_frame(strip, column + 1), wrong = 0;
        for (int i = begin; i < end; i++)
            wrong += outcome_of(strip->evaluation, i) == OUTCOME_WRONG;
        int height = (wrong * ERROR_HEIGHT + end - begin - 1) / MAX(end - begin, 1);
        if (height != drawn)
            fprintf(out, "H%.1fV%d", column_x(strip, column), ERROR_TOP + height);
        drawn = height;
    }
    fprintf(out, "H%dV%dz'/>", STRIP_WIDTH, ERROR_TOP);
}

static void write_strip(FILE *out, const struct strip *strip)
{
    fprintf(out, "<svg role='img' aria-label='Timeline' viewBox='%d -1 %d %d'>", -LABEL_WIDTH,
            LABEL_WIDTH + STRIP_WIDTH + 1, STRIP_HEIGHT);
    write_band(out, strip, false);
    write_band(out, strip, true);
    write_errors(out, strip);
    for (int tick = 0; tick <= TICKS; tick++) {
        int frame = strip->frames.first + (strip->frames.count - 1) * tick / TICKS;
        const char *anchor = tick == TICKS ? "end" : "middle";
        fprintf(out, "<text class='%s' x='%d' y='%d'>%s%lld</text>", tick ? anchor : "",
                STRIP_WIDTH * tick / TICKS, AXIS_LINE, tick ? "" : "frame ",
                (long long)strip->evaluation->tour->frames[frame].number);
    }
    fputs("</svg>\n", out);
}

static void write_recording(FILE *out, const struct evaluation *evaluation, struct span span)
{
    int recordings = evaluation->recording_count;
    int strips = CLAMP((span.count + FRAMES_PER_STRIP - 1) / FRAMES_PER_STRIP, 1,
                       MAX(ALL_STRIPS / recordings, 1));
    int columns = CLAMP(ALL_STRIPS * STRIP_WIDTH / recordings, MIN_COLUMNS, STRIP_WIDTH);
    for (int i = 0; i < strips; i++) {
        int begin = span.count * i / strips, count = span.count * (i + 1) / strips - begin;
        if (count)
            write_strip(
                out, &(struct strip){evaluation, {span.first + begin, count}, MIN(columns, count)});
    }
}

void write_timelines(FILE *out, const struct findings *findings)
{
    const struct evaluation *evaluation = findings->evaluation;
    if (!evaluation->room_count)
        return;
    html_section(out, "timeline", "Timeline",
                 "Where the robot was, and the room that the daemon would have published. A gap is "
                 "a frame with no label, or with no room named.");
    if (evaluation->room_count <= MAX_KEYS) {
        fputs("<div class='legend'>", out);
        for (int room = 0; room < evaluation->room_count; room++) {
            fputs("<span>", out);
            write_room(out, evaluation, room);
            fputs("</span>", out);
        }
        fputs("</div>\n", out);
    }
    for (int i = 0; i < evaluation->recording_count; i++) {
        fputs("<h3>", out);
        html_text(out, findings->tour_names[i]);
        fputs("</h3><div class='scroll'>", out);
        write_recording(out, evaluation, evaluation->spans[i]);
        fputs("</div>", out);
    }
    fputs("</section>\n", out);
}
