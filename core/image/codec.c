/* Picks the reader for an encoded picture, and takes its result to the working size. */
#include "core/image/codec.h"

#include "core/base/file.h"
#include "core/image/formats.h"
#include "core/image/orientation.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_IMAGE_FILE_BYTES = 1 << 30, USUAL_HEADER_BYTES = 96 << 10 };

static bool starts_with(const struct decoding *decoding, const char *signature)
{
    size_t length = strlen(signature);
    return decoding->size >= length && !memcmp(decoding->bytes, signature, length);
}

static bool decode(struct decoding *decoding, struct error *error)
{
    if (!decoding->size)
        return fail(error, "empty, not an image");
    if (starts_with(decoding, "\xff\xd8"))
        return decode_jpeg(decoding, error);
    if (starts_with(decoding, "\x89PNG"))
        return decode_png(decoding, error);
    if (starts_with(decoding, "RIFF") && decoding->size >= 12 &&
        !memcmp(decoding->bytes + 8, "WEBP", 4))
        return decode_webp(decoding, error);
    if (starts_with(decoding, "II") || starts_with(decoding, "MM"))
        return decode_tiff(decoding, error);
    if (starts_with(decoding, "BM"))
        return decode_with_stb(decoding, error);
    if (decoding->size > 2 && starts_with(decoding, "P") && decoding->bytes[1] >= '1' &&
        decoding->bytes[1] <= '6')
        return decode_pnm(decoding, error);
    return fail(error, "not a JPEG, PNG, WebP, TIFF, BMP or PNM image");
}

static void upright_size(const struct decoding *decoding, int *width, int *height)
{
    bool swaps = orientation_swaps_sides(decoding->orientation);
    *width = swaps ? decoding->height : decoding->width;
    *height = swaps ? decoding->width : decoding->height;
}

bool image_decode(const uint8_t *bytes, size_t size, double aspect, const struct image *target,
                  struct error *error)
{
    struct framing wanted = {target->width, target->height, aspect};
    struct decoding decoding = {.bytes = bytes, .size = size, .wanted = &wanted};
    bool ok =
        decode(&decoding, error) && orientation_undo(&decoding.image, decoding.orientation, error);
    if (ok) {
        int width, height;
        upright_size(&decoding, &width, &height);
        image_fit(&decoding.image, (double)width / height, aspect, target);
    }
    image_free(&decoding.image);
    return ok;
}

bool image_measure(const uint8_t *bytes, size_t size, int *width, int *height, struct error *error)
{
    struct decoding decoding = {.bytes = bytes, .size = size};
    if (!decode(&decoding, error))
        return false;
    upright_size(&decoding, width, height);
    return true;
}

bool image_load(const char *path, double aspect, const struct image *target, struct error *error)
{
    size_t size;
    uint8_t *bytes = file_read(path, MAX_IMAGE_FILE_BYTES, &size, error);
    bool ok = bytes && (image_decode(bytes, size, aspect, target, error) ||
                        fail(error, "%s: %s", path, error->message));
    free(bytes);
    return ok;
}

static bool measure_from_start(const char *path, int *width, int *height)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    struct error ignored;
    uint8_t *start = malloc(USUAL_HEADER_BYTES);
    ssize_t size = start ? pread(file, start, USUAL_HEADER_BYTES, 0) : -1;
    bool ok = size > 0 && image_measure(start, size, width, height, &ignored);
    free(start);
    close(file);
    return ok;
}

bool image_measure_file(const char *path, int *width, int *height, struct error *error)
{
    if (measure_from_start(path, width, height))
        return true;
    size_t size;
    uint8_t *bytes = file_read(path, MAX_IMAGE_FILE_BYTES, &size, error);
    bool ok = bytes && (image_measure(bytes, size, width, height, error) ||
                        fail(error, "%s: %s", path, error->message));
    free(bytes);
    return ok;
}
