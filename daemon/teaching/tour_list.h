/* The tour.csv of a taught tour: one row a picture. */
#pragma once

#include "core/base/error.h"
#include "core/frame/frame.h"
#include "wire/state.h"

#include <limits.h>
#include <stdio.h>

struct tour_list {
    char path[PATH_MAX];
    struct table *table;
    int row_count; /* without a last row that a power failure cut off */
};

/* Close it after a failure too. It must not move while it is open. */
bool tour_list_open(struct tour_list *list, const char *folder, struct error *error);
void tour_list_close(struct tour_list *list);

const char *tour_list_picture(const struct tour_list *list, int row);
/* As it was typed; empty for a frame of an unnamed drive. */
const char *tour_list_room(const struct tour_list *list, int row);
bool tour_list_has_pose(const struct tour_list *list, int row);
bool tour_list_seconds(const struct tour_list *list, int row, double *seconds, struct error *error);

/* The list's text, to free(), with rooms[row] as each row's room, and without the rows where that
 * is NULL. Refuses a list that has columns which it would lose. */
char *tour_list_relabel(const struct tour_list *list, const char *const *rooms,
                        struct error *error);

void tour_list_write_header(FILE *out);
/* Takes the pose, the odometry and the map from `frame`. */
void tour_list_write_row(FILE *out, const char *picture, const char *room,
                         const struct frame *frame, double seconds);
