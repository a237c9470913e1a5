#include "wire/frame.h"

#include <ctype.h>
#include <endian.h>
#include <string.h>

#define MAGIC "RMDF"

struct layout {
    char magic[4];
    uint32_t version;
    char encoding[FRAME_ENCODING_BYTES];
    uint32_t width, height, stride, flags;
    uint64_t stamp;
};

_Static_assert(sizeof(struct layout) == FRAME_HEADER_BYTES, "the header has no padding");

void frame_header_write(const struct frame_header *header, uint8_t bytes[FRAME_HEADER_BYTES])
{
    struct layout layout = {
        .magic = MAGIC,
        .version = htole32(FRAME_VERSION),
        .width = htole32(header->width),
        .height = htole32(header->height),
        .stride = htole32(header->stride),
        .flags = htole32(header->flags),
        .stamp = htole64((uint64_t)header->stamp),
    };
    memcpy(layout.encoding, header->encoding, strnlen(header->encoding, FRAME_ENCODING_BYTES));
    memcpy(bytes, &layout, sizeof layout);
}

bool frame_header_read(struct frame_header *header, const uint8_t *message, size_t size,
                       struct error *error)
{
    struct layout layout;
    if (size < sizeof layout || memcmp(message, MAGIC, sizeof layout.magic) != 0)
        return fail(error, "the message does not start with a frame header (\"" MAGIC "\")");
    memcpy(&layout, message, sizeof layout);
    if (le32toh(layout.version) != FRAME_VERSION)
        return fail(error, "the frame has version %u, and this roomd reads version %d",
                    le32toh(layout.version), FRAME_VERSION);

    *header = (struct frame_header){
        .width = le32toh(layout.width),
        .height = le32toh(layout.height),
        .stride = le32toh(layout.stride),
        .flags = le32toh(layout.flags),
        .stamp = (int64_t)le64toh(layout.stamp),
    };
    /* The name ends up in logs and status messages. */
    for (int i = 0; i < FRAME_ENCODING_BYTES && layout.encoding[i]; i++)
        header->encoding[i] = isprint((unsigned char)layout.encoding[i]) ? layout.encoding[i] : '?';
    if (header->flags & ~(uint32_t)(FRAME_FULL_RANGE | FRAME_BIG_ENDIAN))
        return fail(error, "the frame has unknown flags (0x%x)", header->flags);
    if (header->stamp < 0)
        return fail(error, "the frame's stamp is negative");
    return true;
}
