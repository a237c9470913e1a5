/* PNG through libpng. Gamma and transparency are ignored, so that a picture gives the same grey
 * as a PNG and as a JPEG. */
#include "core/image/codec.h"
#include "core/image/formats.h"
#include "core/image/levels.h"
#include "core/image/orientation.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

struct input {
    const uint8_t *next, *end;
};

static void give_up(png_structp png, const char *message)
{
    fail(png_get_error_ptr(png), "bad PNG: %s", message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, const char *message)
{
    (void)png;
    (void)message;
}

static void read_bytes(png_structp png, uint8_t *bytes, size_t size)
{
    struct input *input = png_get_io_ptr(png);
    if (size > (size_t)(input->end - input->next)) {
        fail(png_get_error_ptr(png), "the PNG is cut off");
        png_longjmp(png, 1);
    }
    memcpy(bytes, input->next, size);
    input->next += size;
}

static int find_orientation(png_structp png, png_infop info)
{
    uint8_t *exif;
    png_uint_32 size;
    return png_get_eXIf_1(png, info, &size, &exif) ? orientation_from_exif(exif, size) : 0;
}

static bool read_pixels(png_structp png, png_infop info, struct decoding *decoding,
                        struct error *error)
{
    png_set_expand(png);
    png_set_swap(png);
    png_set_strip_alpha(png);
    if (png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR)
        png_set_rgb_to_gray_fixed(png, PNG_ERROR_ACTION_NONE, 29900, 58700);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    struct image *image = &decoding->image;
    const bool is_deep = png_get_bit_depth(png, info) == 16;
    if (!(is_deep ? decoding_new_deep_image(decoding, error)
                  : image_new(image, decoding->width, decoding->height, error)))
        return false;
    while (passes--)
        for (int y = 0; y < image->height; y++)
            png_read_row(png, image->pixels + (size_t)y * image->stride, NULL);
    if (is_deep)
        levels_narrow(image->pixels, image->stride, image);
    return true;
}

static bool read_png(png_structp png, png_infop info, struct decoding *decoding,
                     struct error *error)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (const uint8_t *)"eXIf", 1);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* ours have a clearer message */
    png_read_info(png, info);
    decoding->orientation = find_orientation(png, info);
    return decoding_set_size(decoding, png_get_image_width(png, info),
                             png_get_image_height(png, info), error) &&
           (!decoding->wanted || read_pixels(png, info, decoding, error));
}

bool decode_png(struct decoding *decoding, struct error *error)
{
    struct input input = {decoding->bytes, decoding->bytes + decoding->size};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, give_up, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &input, read_bytes);
    bool ok = info ? read_png(png, info, decoding, error) : fail(error, "out of memory");
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

uint8_t *image_encode_png(const struct image *image, size_t *size, struct error *error)
{
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image->width,
                     .height = image->height,
                     .format = PNG_FORMAT_GRAY};
    *size = PNG_IMAGE_PNG_SIZE_MAX(png);
    uint8_t *bytes = allocate(*size, 1, error);
    if (!bytes ||
        png_image_write_to_memory(&png, bytes, size, 0, image->pixels, image->stride, NULL))
        return bytes;
    fail(error, "cannot encode a PNG: %s", png.message);
    free(bytes);
    return NULL;
}
