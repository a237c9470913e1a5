/* Tours: recordings with optional rooms, times and poses. One object may join several. */
#pragma once

#include "core/image/camera_setup.h"

/* Read-only once open, but for tour_set_camera(). */
struct tour {
    int frame_count, room_count;
    struct frame *frames;
    char **rooms; /* UTF-8, in natural order */
    struct camera_setup camera;
    struct tour_files *files;
    /* What the user should hear of, such as two spellings of a room that were joined. */
    char **notices;
    int notice_count;
};

/* Each name is a CSV file, a folder, a video, a Y4M file or `sim`. Recordings with times of their
 * own are thinned to about `fps`. Checks that every file is there. */
struct tour *tour_open(const char *const *names, int count, double fps, struct error *error);
void tour_free(struct tour *tour);

/* Gives every frame the mount. From then on tour_aspect() and tour_read() see the cropped part. */
void tour_set_camera(struct tour *tour, const struct camera_setup *camera);

/* The width / height that all frames share, or 0 if they are mixed. Reads every file's header, so
 * it also finds unreadable images. */
bool tour_aspect(const struct tour *tour, double *aspect, struct error *error);

/* Fits one frame to `target` as image_fit() does. Any order, from any number of threads. */
bool tour_read(const struct tour *tour, int frame, double aspect, const struct image *target,
               struct error *error);

/* Writes a frame's name for people, its path or "drive.mp4 frame 12", and returns `name`. */
const char *tour_frame_name(const struct tour *tour, int frame, char *name, size_t size);
