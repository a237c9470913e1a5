/* A message pushed to the zmq: source, with raw pixels. fuzz_image.c has the encoded ones. */
#include "core/image/raw.h"
#include "tests/fuzz/fuzz.h"
#include "wire/frame.h"

#include <sys/mman.h>

/* Sanitizers do not see into libyuv, so the message ends at a page that may not be touched. */
static const uint8_t *before_a_guard(const uint8_t *bytes, size_t size)
{
    enum { SPACE = 16 << 20 };
    static uint8_t *space;
    if (!space) {
        space = mmap(NULL, (size_t)2 * SPACE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        expect(!mprotect(space, SPACE, PROT_READ | PROT_WRITE));
    }
    expect(size <= SPACE);
    return memcpy(space + SPACE - size, bytes, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct error error;
    struct frame_header header;
    if (!frame_header_read(&header, bytes, size, &error) ||
        !pixel_format_named(header.encoding, &error))
        return 0;
    struct raw_picture raw = {.format = pixel_format_named(header.encoding, &error),
                              .width = header.width,
                              .height = header.height,
                              .stride = header.stride,
                              .limited_range = !(header.flags & FRAME_FULL_RANGE),
                              .is_big_endian = header.flags & FRAME_BIG_ENDIAN,
                              .bytes = before_a_guard(bytes, size) + FRAME_HEADER_BYTES,
                              .size = size - FRAME_HEADER_BYTES};
    uint8_t pixels[16 * 12];
    struct image scratch = {0}, target = {16, 12, 16, pixels};
    if (raw_picture_check(&raw, &error))
        expect(raw_picture_fit(&raw, (double)raw.width / raw.height, header.stamp % 2 ? 1.5 : 0,
                               &target, &scratch, &error));
    image_free(&scratch);
    return 0;
}
