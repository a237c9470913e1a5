/* The public sequences KTH-IDOL2 and COLD, whose file names carry time and pose. Private. */
#pragma once

#include "core/tour/builder.h"
#include "core/tour/listing.h"

struct sequence_name {
    double seconds, x, y, heading;
    char room[16]; /* empty in COLD */
};

/* "t1138022369.798380_rPA_x6.31979_y8.54727_a-1.63046.png", with or without the _r part. */
bool sequence_name_parse(const char *name, struct sequence_name *parsed);

/* Whether a folder has images, and all are named so. */
bool is_sequence(const struct listing *images);

/* `places` is the path of COLD's list of "FILE ROOM" lines, or NULL. */
bool read_sequence(struct builder *builder, const struct listing *images, const char *places,
                   struct error *error);
