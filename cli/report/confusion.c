/* The report's confusion matrix. Its cells shrink to fit the rooms, and then lose their numbers. */
#include "cli/print.h"
#include "cli/report/sections.h"
#include "core/base/numbers.h"

#include <math.h>

enum { MATRIX_PIXELS = 900, LARGEST_CELL = 38, NUMBERED_CELL = 24, SMALLEST_CELL = 9 };
enum { NAME_COLUMNS = 20, FONT_SIZE = 12 };
/* Fainter cells are left out, which bounds the file at 50 cells a room. */
static const double LEAST_SHARE = 0.005, LEAST_UNNUMBERED_SHARE = 0.02;

static void write_cell(FILE *out, const struct evaluation *evaluation, int truth, int best, int y,
                       int cell)
{
    int frames = evaluation->confusion[truth * evaluation->model->room_count + best];
    double share = share_of(frames, evaluation->rooms[truth].frames);
    if (share < (cell < NUMBERED_CELL ? LEAST_UNNUMBERED_SHARE : LEAST_SHARE))
        return;
    double opacity = 0.06 + 0.94 * sqrt(share);
    fprintf(out, "<rect class='%s' x='%d' y='%d' width='%d' height='%d' opacity='%.2f'><title>",
            truth == best ? "right" : "wrong", best * cell + 1, y + 1, cell - 1, cell - 1, opacity);
    html_short_text(out, evaluation->rooms[truth].name, 2 * NAME_COLUMNS);
    fputs(" as ", out);
    html_short_text(out, evaluation->rooms[best].name, 2 * NAME_COLUMNS);
    fprintf(out, ": %d</title></rect>", frames);
    if (cell >= NUMBERED_CELL)
        fprintf(out, "<text class='middle %s' x='%d' y='%d'>%ld</text>",
                opacity > 0.7 ? "on-dark" : "ink", best * cell + cell / 2, y + cell / 2 + 4,
                lround(100 * share));
}

void write_confusion(FILE *out, const struct evaluation *evaluation)
{
    int columns = evaluation->model->room_count, rows = 0, longest = 0;
    for (int room = 0; room < evaluation->room_count; room++) {
        rows += evaluation->rooms[room].frames > 0;
        longest = MAX(longest, text_columns(evaluation->rooms[room].name));
    }
    if (!rows || !columns)
        return;
    int cell = CLAMP(MATRIX_PIXELS / columns, SMALLEST_CELL, LARGEST_CELL);
    int font = MIN(cell - 1, FONT_SIZE);
    int margin = (int)(MIN(longest, NAME_COLUMNS) * LETTER_WIDTH * 1.15 * font / FONT_SIZE) + 12;
    int width = margin + columns * cell + 1;

    html_section(out, "confusion", "Confusion",
                 "Each row is a true room, and shows the percentage of its frames that had each "
                 "column as the best room. Point at a cell for its frames.");
    fprintf(out,
            "<div class='scroll'><svg role='img' aria-label='Confusion matrix' "
            "viewBox='%d %d %d %d' style='max-width:%dpx;min-width:%dpx;font-size:%dpx'>",
            -margin, -margin, width, margin + rows * cell + 1, width, width * 3 / 4, font);
    for (int best = 0; best < columns; best++) {
        fprintf(out,
                "<path class='grid' d='M%d.5 0v%d'/>"
                "<text transform='translate(%d -6) rotate(-90)'>",
                (best + 1) * cell, rows * cell, best * cell + cell / 2 + font / 3);
        html_short_text(out, evaluation->rooms[best].name, NAME_COLUMNS);
        fputs("</text>", out);
    }
    fprintf(out, "<path class='grid' d='M.5 %dV.5h%d'/>\n", rows * cell, columns * cell);
    for (int truth = 0, y = 0; truth < evaluation->room_count; truth++) {
        if (!evaluation->rooms[truth].frames)
            continue;
        fprintf(out, "<path class='grid' d='M0 %d.5h%d'/><text class='end' x='-6' y='%d'>",
                y + cell, columns * cell, y + cell / 2 + font / 3 + 1);
        html_short_text(out, evaluation->rooms[truth].name, NAME_COLUMNS);
        fputs("</text>", out);
        for (int best = 0; best < columns; best++)
            write_cell(out, evaluation, truth, best, y, cell);
        fputc('\n', out);
        y += cell;
    }
    fputs("</svg></div></section>\n", out);
}
