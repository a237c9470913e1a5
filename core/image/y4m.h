/* Reading YUV4MPEG2 video from a file or a pipe. Only the luma is kept. */
#pragma once

#include "core/image/image.h"

struct y4m_format {
    int width, height;
    double aspect; /* width / height as displayed, with the pixel aspect */
    double fps;    /* 0 if the stream does not say */
};

enum y4m_result {
    Y4M_OK,
    Y4M_END,     /* the stream ended between two frames */
    Y4M_CUT_OFF, /* it ended within a frame, as when its writer is killed; the error is set */
    Y4M_STOPPED, /* `stop` became readable */
    Y4M_FAILED,  /* the error is set */
};

struct y4m;

/* Reads nothing yet, and never closes `file`. Waiting for a pipe ends when the descriptor `stop`
 * is readable; -1 for none. Errors start with `name`. After any result but Y4M_OK, only
 * y4m_format() and y4m_free() are of use. */
struct y4m *y4m_new(int file, int stop, const char *name, struct error *error);
void y4m_free(struct y4m *y4m);

/* First of all. An empty stream fails. */
enum y4m_result y4m_read_header(struct y4m *y4m, struct error *error);
const struct y4m_format *y4m_format(const struct y4m *y4m);

/* Takes the next frame into the reader's own buffer. */
enum y4m_result y4m_read_frame(struct y4m *y4m, struct error *error);
/* Passes over it; in a file, without reading its pixels. */
enum y4m_result y4m_skip_frame(struct y4m *y4m, struct error *error);

/* Fits the frame last read to `target` as image_fit() does, with black at 0 and white at 255. */
void y4m_fit(const struct y4m *y4m, double aspect, const struct image *target);

/* In a regular file: where the frame last read or skipped is, and the frame at such a position.
 * Any number of threads may call y4m_load(). */
int64_t y4m_position(const struct y4m *y4m);
bool y4m_load(const struct y4m *y4m, int64_t position, double aspect, const struct image *target,
              struct error *error);
