/* The parts of the evaluation report. A part with nothing to show writes nothing. Room number N
 * has the colour of the CSS class rN. */
#pragma once

#include "cli/findings.h"
#include "cli/report/page.h"

/* About the width of a letter in the drawings, in pixels. */
#define LETTER_WIDTH 7.0

enum outcome { OUTCOME_RIGHT, OUTCOME_WITHHELD, OUTCOME_WRONG, OUTCOME_UNJUDGED };

/* Of the published room. To name none is right in a room that was never taught. */
enum outcome outcome_of(const struct evaluation *evaluation, int frame);

/* A room's colour and name. */
void write_room(FILE *out, const struct evaluation *evaluation, int room);

void write_advice(FILE *out, const struct evaluation *evaluation);
void write_room_table(FILE *out, const struct evaluation *evaluation);
void write_confusion(FILE *out, const struct evaluation *evaluation);
void write_timelines(FILE *out, const struct findings *findings);
bool write_maps(FILE *out, const struct evaluation *evaluation, struct error *error);
bool write_mistakes(FILE *out, const struct evaluation *evaluation, struct error *error);
