/* How the reader of each kind of recording adds its frames to a tour. Private to core/tour. */
#pragma once

#include "core/tour/thinner.h"
#include "core/tour/tour.h"

/* Frames that are not files of their own. The first member of a reader's own struct. */
struct clip {
    char *name;
    double aspect;
    bool (*read)(const struct clip *clip, int64_t position, double aspect,
                 const struct image *target, struct error *error);
    void (*close)(struct clip *clip); /* may be NULL */
    struct clip *next;
};

/* Where a frame's pixels are: an image file, or a place in a clip. */
struct origin {
    char *path;
    const char *list; /* the CSV file that names it, or NULL */
    int line;
    const struct clip *clip;
    int64_t position, number; /* what the clip reads it by, and its frame number there */
};

struct tour_files {
    struct origin *origins; /* one a frame */
    struct clip *clips;
    char **texts; /* what the origins point to */
    int text_count;
    int spool; /* the temporary file of decoded videos, or -1 */
};

struct spelling {
    char *name;
    int room;
};

struct builder {
    struct tour *tour;
    double fps;
    struct spelling *spellings;
    int spelling_count;

    /* The recording being read. */
    int recording;
    int64_t offered; /* its frames so far, before thinning */
    bool after_cut;
    struct thinner thinner;
    double last_seconds, epoch; /* frames without times are spaced from `epoch` on */
    int64_t since_epoch;
    struct frame odometry; /* the last that had any since a cut, and the epoch in use */
};

void builder_begin(struct builder *builder, int recording);
/* Puts the rooms in order, and frees what only building needed. Also after a failure. */
void builder_finish(struct builder *builder);

/* Offers the next frame, with its own time or NAN. True if it is to be added. */
bool builder_offer(struct builder *builder, double seconds);
/* For the frame last offered, kept or not, since a reset may show in only one. Odometry carries
 * over neither a cut nor a reset. */
void builder_set_odometry_epoch(struct builder *builder, struct frame *frame);
/* Adds the frame last offered. Of `frame`, only the room and what the robot says are read. */
bool builder_add(struct builder *builder, struct frame frame, struct origin origin,
                 struct error *error);
/* The next frame does not continue the last. */
void builder_cut(struct builder *builder);
/* The time at which a clip that follows should start. */
double builder_now(const struct builder *builder);

/* Finds or adds the room that `text` names. `where` is the file, for a notice. */
bool builder_room(struct builder *builder, const char *text, const char *where, int *room,
                  struct error *error);

/* Hands allocated text to the tour and returns it. Passes NULL through. */
char *builder_keep(struct builder *builder, char *text, struct error *error);
/* A zeroed struct of `size` bytes that starts with a clip, owned by the tour. */
void *builder_clip(struct builder *builder, size_t size, const char *name, struct error *error);

void builder_notice(struct builder *builder, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The readers. */
bool read_csv_tour(struct builder *builder, const char *path, struct error *error);
bool read_folder_tour(struct builder *builder, const char *folder, struct error *error);
bool read_sim_tour(struct builder *builder, const char *name, struct error *error);
bool read_image_file(struct builder *builder, const char *path, int room, struct error *error);
bool read_y4m_file(struct builder *builder, const char *path, int room, struct error *error);
bool read_video_file(struct builder *builder, const char *path, int room, struct error *error);
