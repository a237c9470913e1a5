/* The frames that a producer pushes to the `zmq:` source.
 *
 * roomd binds a PULL socket and producers connect PUSH sockets. A frame is one message of one
 * part: this little-endian header, then the picture. In Python the header is
 * struct.pack("<4sI16sIIIIq", b"RMDF", 1, b"mono8", width, height, stride, flags, stamp).
 *
 *    0  "RMDF"
 *    4  uint32  version, 1
 *    8  char[16] encoding, padded with NULs
 *   24  uint32  width    \
 *   28  uint32  height    > all ignored for an encoded image
 *   32  uint32  stride   /  bytes from row to row of the first plane; 0 if rows are not padded
 *   36  uint32  flags
 *   40  int64   stamp: nanoseconds since the epoch, published unchanged; 0 for the time of arrival
 *
 * The encoding is "image" for the bytes of an image file. Raw pixels go by their names in
 * sensor_msgs/Image, so a bridge passes `encoding`, `step` and `data` on as they are.
 * docs/cameras.md lists both kinds. */
#pragma once

#include "core/base/error.h"

#include <stdint.h>

#define FRAME_ENCODED_IMAGE "image"

enum {
    FRAME_VERSION = 1,
    FRAME_HEADER_BYTES = 48,
    FRAME_ENCODING_BYTES = 16,
    MAX_FRAME_MESSAGE_BYTES = 64 << 20, /* a producer that sends more is disconnected */
};

enum frame_flag {
    FRAME_FULL_RANGE = 1, /* the Y of a YUV encoding spans 0 to 255, not 16 to 235 */
    FRAME_BIG_ENDIAN = 2, /* of 16-bit samples */
};

struct frame_header {
    char encoding[FRAME_ENCODING_BYTES + 1];
    uint32_t width, height, stride, flags;
    int64_t stamp;
};

void frame_header_write(const struct frame_header *header, uint8_t bytes[FRAME_HEADER_BYTES]);

/* Reads the start of a message of `size` bytes. Whether the picture fits it is not checked here. */
bool frame_header_read(struct frame_header *header, const uint8_t *message, size_t size,
                       struct error *error);
