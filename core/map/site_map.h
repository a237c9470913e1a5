/* The map in a model: the taught keyframes, their landmarks, and the route that was driven. */
#pragma once

#include "core/features/embedding_table.h"
#include "core/frame/frame.h"
#include "core/pose/resection.h"

enum { MAX_MAP_KEYFRAMES = 60000, MAX_MAP_NAMES = 256 };

/* In driving order. The model file holds these three structs as they are. */
struct map_keyframe {
    struct pose pose;
    int16_t room;          /* or NO_ROOM */
    int16_t map;           /* an index into `names` */
    uint16_t has_pose;     /* and landmarks */
    uint16_t is_matchable; /* the next keyframe was verified against it */
};

struct route_point {
    double x, y;
    float heading;
    int16_t room;
    uint8_t map;
    uint8_t is_end; /* the first or last of an unbroken stretch */
};

/* An inverse depth and its standard deviation, in 1 / DEPTH_STEPS per metre. */
struct packed_depth {
    uint16_t mean, sigma;
};

/* How well the tours' poses and pictures agree. */
struct map_quality {
    int offered, rejected; /* keyframes that came with a pose; those whose pose was left out */
    int landmarks;
    float epipolar_error; /* the median, in pixels of the view; NAN if calibration failed */
    /* The standard deviations of a fix against the given poses, where the tours pass twice. */
    float position_sigma, heading_sigma;
};

struct site_map {
    int keyframe_count, posed_count, route_count, name_count;
    struct map_keyframe *keyframes;
    struct keypoints *keypoints;
    struct packed_depth (*depths)[MAX_KEYPOINTS]; /* none unless some keyframe has a pose */
    struct embedding_table embeddings;
    struct route_point *route;
    const char *names[MAX_MAP_NAMES]; /* of the robot's maps; "" for one with no name */
    struct camera_model camera;
    struct map_quality quality;
};

struct packed_depth depth_pack(struct inverse_depth depth);
struct inverse_depth depth_unpack(struct packed_depth packed);

/* Matches `now` with a keyframe that has a pose, and adds its landmarks to the resection. */
void site_map_add_landmarks(const struct site_map *map, int keyframe, const struct keypoints *now,
                            const struct matches *matches, struct resection *resection);

/* `name` is one of the map's. */
int site_map_name_index(const struct site_map *map, const char *name);

/* How far a view from `pose` is from a keyframe's: 1 for a metre, or for 30 degrees. */
double site_map_view_distance(const struct site_map *map, int keyframe, struct pose pose);
