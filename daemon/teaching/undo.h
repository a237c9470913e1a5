/* One level of undo for changes to what was taught, kept on the disk.
 *
 * Before a tour is changed, its tour.csv and tour.json are copied to a folder of the same name in
 * the library's .undo, and the pictures that it loses move there. A removed tour moves there whole.
 * Undoing moves everything back, lists last, so after a crash it can simply be run again. */
#pragma once

#include "daemon/teaching/library.h"

/* Forgets the last change, and starts another: "the removal of room 'den'". */
bool undo_begin(struct library *library, const char *description, struct error *error);

bool undo_save_lists(struct library *library, const struct taught_tour *tour, struct error *error);
/* After the tour's list has lost the picture. */
void undo_take_picture(struct library *library, const struct taught_tour *tour,
                       const char *picture);
bool undo_take_tour(struct library *library, const struct taught_tour *tour, struct error *error);

/* That of the last change, to free(); NULL if there is none to undo. */
char *undo_description(const struct library *library);

bool undo_apply(struct library *library, struct error *error);
/* Makes the last change final. Safe during a recording. */
bool undo_forget(struct library *library, struct error *error);
