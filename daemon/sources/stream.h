/* One run of a V4L2 camera, from opening it to its first failure, through mapped buffers. */
#pragma once

#include "devices/modes.h"
#include "devices/nodes.h"

struct stream_buffer {
    uint32_t index;
    uint8_t *bytes;
    size_t size;
    bool flagged;  /* the driver says that it is corrupt */
    int64_t stamp; /* nanoseconds on a clock of the driver's choosing */
};

enum take_result { TAKE_BUFFER, TAKE_NONE, TAKE_FAILED };

struct stream;

/* `path` must outlive the stream. */
struct stream *stream_open(const char *path, const struct camera_mode *wish,
                           struct camera_fault *fault);
void stream_free(struct stream *stream);

/* To poll for a filled buffer. */
int stream_descriptor(const struct stream *stream);

/* What the driver really gives, whatever was asked for. */
const struct camera_mode *stream_mode(const struct stream *stream);
const struct v4l2_pix_format *stream_format(const struct stream *stream);

/* The oldest filled buffer, which is the caller's until it gives it back. Never blocks. */
enum take_result stream_take(struct stream *stream, struct stream_buffer *buffer,
                             struct camera_fault *fault);
bool stream_give_back(struct stream *stream, uint32_t index, struct camera_fault *fault);
