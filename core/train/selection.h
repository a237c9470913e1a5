/* Choosing which frames keep a label, and which stand for the rest when not all can be used. */
#pragma once

#include "core/base/random.h"
#include "core/tour/tour.h"

/* As a room in the arrays below: the frame takes no part at all. */
enum { LEFT_OUT = NO_ROOM - 1 };

/* Sets all but a random share `fraction` of each room's entries, at least one, to NO_ROOM. */
void keep_label_fraction(int *rooms, int count, double fraction, struct random *random);

/* Writes the indices of at most `budget` entries, in rising order, and returns how many. Each room,
 * and NO_ROOM, gives an equal number at even steps, or all that it has if that is less, and never
 * more than `room_limit`. */
int choose_evenly(const int *rooms, int count, int budget, int room_limit, int *chosen);
