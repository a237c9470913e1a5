/* Writes one tour as it is taught. Whenever the process or the power fails, the tour lists only
 * whole images, and all those of the last commit. */
#pragma once

#include "core/frame/frame.h"
#include "core/image/image.h"

#include <stdint.h>

struct tour_writer;

/* Works in `hidden`, which the first commit renames to `folder`. */
struct tour_writer *tour_writer_new(const char *hidden, const char *folder, const char *name,
                                    struct error *error);
/* Deletes what was not committed. */
void tour_writer_free(struct tour_writer *writer);

/* After a failure, the frames before it can still be committed. */
bool tour_writer_add(struct tour_writer *writer, const struct image *image,
                     const struct frame *frame, const char *room, double seconds,
                     struct error *error);
/* After a failure, only tour_writer_free() is of use. */
bool tour_writer_commit(struct tour_writer *writer, struct error *error);

int tour_writer_uncommitted(const struct tour_writer *writer);
/* The disk space of its images. */
int64_t tour_writer_bytes(const struct tour_writer *writer);
