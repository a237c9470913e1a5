/* One taught tour on the disk: a folder of numbered JPEG files, the tour.csv that lists them, and
 * a tour.json with the tour's name. No name that a user gives is ever part of a path. */
#pragma once

#include "daemon/teaching/tour_list.h"

#include <sys/stat.h>

#define TOUR_LABEL "tour.json"

/* Consecutive frames of one room. A tour's frames are numbered from 0. */
struct stretch {
    char room[MAX_ROOM_NAME_BYTES + 1]; /* clean; empty for an unnamed drive */
    int first, last;
    double seconds; /* from the first to the last */
};

static inline int stretch_frames(const struct stretch *stretch)
{
    return stretch->last - stretch->first + 1;
}

struct taught_tour {
    char *folder;
    char label[MAX_ROOM_NAME_BYTES + 1]; /* the name in tour.json, or else the folder's */
    char name[MAX_ROOM_NAME_BYTES + 1];  /* the label, made unique by a tour_set */
    int64_t started;                     /* in seconds since 1970; 0 if not known */
    int frames, posed_frames, stretch_count;
    struct stretch *stretches;
    uint64_t revision;  /* a hash of each frame's picture name and room */
    struct error fault; /* why it cannot be read; empty if it can */

    struct stat list_status; /* when it was read */
    int64_t bytes;           /* -1 until taught_tour_bytes() */
};

/* False only for lack of memory: what is wrong with the folder goes to `fault`. */
bool taught_tour_init(struct taught_tour *tour, const char *folder, struct error *error);
void taught_tour_release(struct taught_tour *tour);

/* Reads the name again, and the list if it has changed, be it by hand. */
void taught_tour_refresh(struct taught_tour *tour);

/* Fails with the tour's fault, if it has one. */
bool taught_tour_check(const struct taught_tour *tour, struct error *error);

/* Its disk space. Counted on demand, since that takes a stat() of every picture. */
int64_t taught_tour_bytes(struct taught_tour *tour);

/* The folder's own name, which is the tour's number unless it was copied in. */
const char *taught_tour_number(const struct taught_tour *tour);

bool tour_folder_set_name(const char *folder, const char *name, int64_t started,
                          struct error *error);
