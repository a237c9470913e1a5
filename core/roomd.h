/* libroomd: rooms and poses in your own process, with a model made by `roomctl train`.
 * Build with `pkg-config --cflags --libs roomd`. To ask a running daemon, see roomd-client.h. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Why a call failed. Each accepts NULL in its place. */
struct roomd_error {
    char message[1024];
};

/* 8-bit grey, 0 black and 255 white, of any size. It is cropped and scaled as the model asks. */
struct roomd_picture {
    const uint8_t *pixels;
    int width, height;
    int stride; /* bytes from row to row; 0 if rows are not padded */
};

/* The fields of the daemon's `room` message. Text lives as long as the recogniser, and arrays until
 * its next picture. The three rooms are NULL with a model that has none. */
struct roomd_result {
    const char *state;   /* "known", "unknown" (no taught room fits) or "blind" (nothing to see) */
    const char *room;    /* `best` when the state is known, else NULL */
    const char *best;    /* the likeliest taught room, given earlier pictures too */
    const char *raw;     /* the label of this picture alone */
    bool changed;        /* `room` differs from the previous picture's */
    float confidence;    /* the probability that `best` is right */
    const float *scores; /* each room's probability, in the order of roomd_room_name() */
    const float *embedding; /* of unit length */
    int embedding_size;
};

/* The fields of the daemon's `pose` message. */
struct roomd_pose {
    bool located;    /* if not, the robot is lost and only `fix_age` is set */
    const char *map; /* NULL for a map with no name; valid until the next picture */
    double x, y, heading;
    double covariance[9]; /* of x, y and heading, by rows */
    double fix_age;       /* seconds since the camera last confirmed a pose; NaN if it never has */
};

/* Follows one camera. One thread at a time; separate recognisers share nothing. */
struct roomd;

/* Returns NULL, with the reason, for a missing, damaged, foreign or newer model file. */
struct roomd *roomd_new(const char *model_path, struct roomd_error *error);
/* Accepts NULL. */
void roomd_free(struct roomd *roomd);

int roomd_room_count(const struct roomd *roomd);
/* UTF-8; NULL if there is no such room. */
const char *roomd_room_name(const struct roomd *roomd, int index);

/* `seconds` is the time of capture on any steady clock. Fails only for impossible arguments. */
bool roomd_recognise(struct roomd *roomd, const struct roomd_picture *picture, double seconds,
                     struct roomd_result *result, struct roomd_error *error);
/* The same for a JPEG, PNG, BMP or PNM file. */
bool roomd_recognise_file(struct roomd *roomd, const char *path, double seconds,
                          struct roomd_result *result, struct roomd_error *error);

/* The robot's pose at the last picture. Always lost with a model that was taught no poses. */
void roomd_get_pose(const struct roomd *roomd, struct roomd_pose *pose);

/* Optional, before a picture: the odometry at its capture, in metres and radians. It may reset. */
bool roomd_set_odometry(struct roomd *roomd, double x, double y, double heading,
                        struct roomd_error *error);
/* Optional: the map that the robot is in from now on, or NULL if it does not know. */
bool roomd_set_map(struct roomd *roomd, const char *name, struct roomd_error *error);

/* Forgets earlier pictures, so that the next is judged alone. */
void roomd_reset(struct roomd *roomd);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
