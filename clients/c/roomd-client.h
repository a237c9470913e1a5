/* libroomd-client: the present room and pose, and the loop-closure hints, of a running roomd; and
 * the robot's odometry, pose and map for it. Build with `pkg-config --cflags --libs roomd-client`.
 *
 * A thread of the library listens, so asking never waits and you may ask as seldom as you like. Any
 * thread may call. A client does not survive fork(). */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A NULL field is read from the environment variable named beside it. */
struct roomd_client_address {
    const char *endpoint;   /* ROOMD_PUBLISH; else the daemon that roomctl finds */
    const char *key;        /* ROOMD_KEY: the file with this client's secret key, for TCP */
    const char *server_key; /* ROOMD_SERVER_KEY: the file with the daemon's public key */
};

struct roomd_client_error {
    char message[1024];
};

struct roomd_client;

/* The daemon need not run yet, and may restart at any time. `address` and `error` may be NULL.
 * Returns NULL, with the reason, for a malformed endpoint or an unreadable key. */
struct roomd_client *roomd_client_new(const struct roomd_client_address *address,
                                      struct roomd_client_error *error);
/* Accepts NULL. */
void roomd_client_free(struct roomd_client *client);

/* One frame of the camera. */
struct roomd_frame {
    char run[32];   /* new at each start of the daemon */
    int64_t number; /* within that run */
    int64_t stamp;  /* the wall-clock time of capture, in nanoseconds since the epoch */
};

enum roomd_state {
    ROOMD_OFFLINE, /* the daemon is not running, or has been silent for 3 s */
    ROOMD_STALE,   /* it runs, but has labelled no frame for 2 s (3 frames if that is longer) */
    ROOMD_BLIND,   /* the view is dark, covered or blank */
    ROOMD_UNKNOWN, /* no taught room fits */
    ROOMD_KNOWN,
};

/* When offline or stale, only `state`, `problem`, `age` and `frame.run` are set. */
struct roomd_room {
    enum roomd_state state;
    char name[256];    /* UTF-8; empty unless the state is ROOMD_KNOWN */
    double confidence; /* the probability that the likeliest taught room is right */
    double age;        /* seconds since the frame was captured; infinite when offline or stale */
    struct roomd_frame frame;
    char problem[512]; /* why it is offline or stale; else empty */
};

/* The present room. True only if it is known, so an old room is never taken for the present one. */
bool roomd_client_room(struct roomd_client *client, struct roomd_room *room);

/* "offline", "stale", "blind", "unknown" or "known". */
const char *roomd_state_name(enum roomd_state state);

/* Metres, and radians anticlockwise from the x axis. */
struct roomd_planar_pose {
    double x, y, heading;
    double covariance[9]; /* of x, y and heading, by rows; all 0 if it is not known */
};

struct roomd_location {
    bool located;                  /* if not, `pose` and `map` are empty */
    struct roomd_planar_pose pose; /* in the frame of the taught poses */
    char map[128];                 /* UTF-8; empty for a map with no name */
    double fix_age; /* seconds from the camera's last confirmation to the frame, or infinite */
    double age;     /* seconds since the frame was captured; infinite if none is recent */
    struct roomd_frame frame;
};

/* The present pose. True only if the robot is located, so an old pose is never taken for it. */
bool roomd_client_location(struct roomd_client *client, struct roomd_location *location);

/* The camera shows a place that it has shown before. */
struct roomd_hint {
    struct roomd_frame frame, match;
    char match_room[256]; /* empty if no room was named then */
    double score;         /* the probability that both frames show one place */
    double shift;         /* the horizontal offset between the views, in image widths */
    double age;           /* seconds since `frame` was captured */
};

/* Takes the oldest waiting hint; false if there is none. The newest 256 are kept. */
bool roomd_client_next_hint(struct roomd_client *client, struct roomd_hint *hint);

struct roomd_hint_poses {
    bool has_relative, has_match_pose;
    struct roomd_planar_pose relative;   /* the frame's pose, seen from the match's */
    struct roomd_planar_pose match_pose; /* what the robot said at the match */
    char match_map[128];
};

/* The same, with the hint's poses. */
bool roomd_client_next_posed_hint(struct roomd_client *client, struct roomd_hint *hint,
                                  struct roomd_hint_poses *poses);

/* What the robot may tell roomd. `stamp` is in nanoseconds on the clock that stamps the frames, or
 * 0 for now. None waits: until a daemon is heard the latest of each is kept, and each new daemon is
 * told the map. Name the map before its poses. False, with the reason in `error` unless that is
 * NULL, for a number that is not finite, a name that is no map's, or a daemon on another machine
 * that has no TCP input. */
bool roomd_client_send_odometry(struct roomd_client *client, int64_t stamp,
                                const struct roomd_planar_pose *odometry,
                                struct roomd_client_error *error);
bool roomd_client_send_pose(struct roomd_client *client, int64_t stamp,
                            const struct roomd_planar_pose *pose, struct roomd_client_error *error);
bool roomd_client_send_map(struct roomd_client *client, int64_t stamp, const char *name,
                           struct roomd_client_error *error);

/* Descriptors for poll(), select() or epoll; do not read or close them. The first two are readable
 * while their call has something new: a frame, or a change to stale or offline. The third is
 * readable while a hint waits. */
int roomd_client_room_fd(const struct roomd_client *client);
int roomd_client_location_fd(const struct roomd_client *client);
int roomd_client_hint_fd(const struct roomd_client *client);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
