/* One taught tour on the disk: a folder of numbered JPEG files, the tour.csv that lists them, and
 * a tour.json with the tour's name. No name that a user gives is ever part of a path. */
#pragma once

#include "core/base/error.h"

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

#define TOUR_LIST "tour.csv"
#define TOUR_LIST_HEADER "path,room,time\n"

/* The time comes last, so that a row cut off by a power failure shows as one. */
void tour_row_write(FILE *out, const char *image, const char *room, double seconds);

/* `started` is in seconds since 1970. */
bool tour_folder_set_name(const char *folder, const char *name, int64_t started,
                          struct error *error);

/* A new object with name, started, frames, bytes, file and rooms; and `error`, if the tour cannot
 * be read. */
json_t *tour_folder_describe(const char *folder);

/* Gives the frames of `room` the name `to`, or removes them if that is NULL. */
bool tour_folder_relabel(const char *folder, const char *room, const char *to, struct error *error);

/* Also one that is half made or half deleted. A missing folder is no failure. */
bool tour_folder_delete(const char *folder, struct error *error);

/* Adds `frames` to the entry of that room in an array of {"name", "frames"}, and returns it. */
json_t *room_tally(json_t *rooms, const char *name, json_int_t frames);
/* The entry, in any letter case, or NULL. */
json_t *entry_named(const json_t *entries, const char *name);
