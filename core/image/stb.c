/* BMP and 8-bit PNM through stb_image. */
#include "core/base/numbers.h"
#include "core/image/formats.h"

#include <stb/stb_image.h>
#include <stdlib.h>
#include <string.h>

/* stb_image invents the pixels of a cut-off file, so it reads through these, which notice. */
struct input {
    const uint8_t *next, *end;
    bool overran;
};

static int read_bytes(void *context, char *bytes, int size)
{
    struct input *input = context;
    size_t count = MIN(size, input->end - input->next);
    input->overran |= size && !count;
    memcpy(bytes, input->next, count);
    input->next += count;
    return (int)count;
}

static void skip_bytes(void *context, int size)
{
    struct input *input = context;
    input->next += CLAMP(size, 0, input->end - input->next);
}

static int is_at_end(void *context)
{
    const struct input *input = context;
    return input->next == input->end;
}

bool decode_with_stb(struct decoding *decoding, struct error *error)
{
    static const stbi_io_callbacks callbacks = {read_bytes, skip_bytes, is_at_end};
    const struct input whole = {.next = decoding->bytes, .end = decoding->bytes + decoding->size};
    struct input input = whole;
    int width, height, channels;
    if (!stbi_info_from_callbacks(&callbacks, &input, &width, &height, &channels))
        return fail(error, "a damaged or compressed BMP or PNM image: save it as PNG");
    /* A BMP stored from the top has a negative height. */
    if (!decoding_set_size(decoding, width, llabs(height), error))
        return false;
    if (!decoding->wanted)
        return true;
    if ((size_t)decoding->width * decoding->height / 8 > decoding->size)
        return fail(error, "the image is cut off");

    input = whole;
    uint8_t *pixels = stbi_load_from_callbacks(&callbacks, &input, &width, &height, &channels, 1);
    if (!pixels)
        return fail(error, "bad image: %s", stbi_failure_reason());
    decoding->image = (struct image){width, height, width, pixels};
    return !input.overran || fail(error, "the image is cut off");
}
