/* TIFF through libtiff: the first page. Its RGBA interface reads every usual kind, but keeps only
 * the high byte of 16 bits, so those are read as rows and narrowed here. */
#include "core/base/numbers.h"
#include "core/image/formats.h"
#include "core/image/levels.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <tiffio.h>

enum { MAX_TILE_BYTES = 1 << 30 };

static tmsize_t read_bytes(thandle_t file, void *bytes, tmsize_t size)
{
    return fread(bytes, 1, size, file);
}

static toff_t seek(thandle_t file, toff_t offset, int whence)
{
    return fseeko(file, offset, whence) ? -1 : ftello(file);
}

static toff_t size_of(thandle_t file)
{
    const off_t position = ftello(file);
    const toff_t size = seek(file, 0, SEEK_END);
    seek(file, position, SEEK_SET);
    return size;
}

static int leave_open(thandle_t file)
{
    (void)file;
    return 0;
}

/* libtiff would print its complaints. Before 4.5, its handlers are the whole process's. */
static void silence_library(void)
{
    TIFFSetErrorHandler(NULL);
    TIFFSetWarningHandler(NULL);
}

static int field(TIFF *tiff, uint32_t tag)
{
    uint16_t value = 0;
    TIFFGetFieldDefaulted(tiff, tag, &value);
    return value;
}

static bool read_as_rgba(TIFF *tiff, const struct image *image, struct error *error)
{
    uint32_t *colour = allocate((size_t)image->width * image->height, sizeof *colour, error);
    /* Asking for the stored orientation leaves the turning to codec.c. */
    const bool ok = colour && TIFFReadRGBAImageOriented(tiff, image->width, image->height, colour,
                                                        field(tiff, TIFFTAG_ORIENTATION), true);
    for (size_t i = 0; ok && i < (size_t)image->width * image->height; i++)
        image->pixels[i] = luma_of(TIFFGetR(colour[i]), TIFFGetG(colour[i]), TIFFGetB(colour[i]));
    free(colour);
    return ok;
}

/* A strip is a tile as wide as the picture. Of separate colour planes, green stands for grey. */
static bool read_16_bits(TIFF *tiff, const struct image *image, struct error *error)
{
    const bool is_tiled = TIFFIsTiled(tiff);
    const bool is_planar = field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    const bool is_rgb = field(tiff, TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_RGB;
    const size_t step = is_planar ? 1 : field(tiff, TIFFTAG_SAMPLESPERPIXEL);
    const size_t width = image->width, height = image->height;
    uint32_t across = width, down = height;
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &across);
    TIFFGetField(tiff, is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, &down);
    const tmsize_t size = is_tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
    if (size <= 0 || size > MAX_TILE_BYTES || !down || (!is_tiled && across != width))
        return false;
    uint16_t *tile = allocate(size, 1, error);
    uint16_t *grey = tile ? allocate(width * height, sizeof *grey, error) : NULL;
    bool ok = grey;
    for (size_t top = 0; ok && top < height; top += down)
        for (size_t left = 0; ok && left < width; left += across) {
            const int plane = is_planar && is_rgb;
            ok = (is_tiled ? TIFFReadTile(tiff, tile, left, top, 0, plane)
                           : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), tile,
                                                  size)) > 0;
            for (size_t y = 0; ok && y < MIN(down, height - top); y++)
                for (size_t x = 0; x < MIN(across, width - left); x++) {
                    const uint16_t *pixel = tile + (y * across + x) * step;
                    grey[(top + y) * width + left + x] =
                        is_rgb && step >= 3 ? luma_of(pixel[0], pixel[1], pixel[2]) : pixel[0];
                }
        }
    if (ok)
        levels_narrow(grey, width * sizeof *grey, image);
    free(grey);
    free(tile);
    return ok;
}

static bool read_page(TIFF *tiff, struct decoding *decoding, struct error *error)
{
    uint32_t width = 0, height = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    decoding->orientation = MIN(field(tiff, TIFFTAG_ORIENTATION), ORIENTATION_LEFTBOT);
    if (field(tiff, TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP)
        return fail(error, "a TIFF of floating-point numbers, such as a depth image: use pictures "
                           "of 8 or 16 bits");
    if (!decoding_set_size(decoding, width, height, error))
        return false;
    const int colours = field(tiff, TIFFTAG_PHOTOMETRIC);
    const bool is_deep = field(tiff, TIFFTAG_BITSPERSAMPLE) == 16 &&
                         (colours == PHOTOMETRIC_MINISBLACK || colours == PHOTOMETRIC_RGB);
    return !decoding->wanted ||
           (image_new(&decoding->image, width, height, error) &&
            (is_deep ? read_16_bits : read_as_rgba)(tiff, &decoding->image, error));
}

bool decode_tiff(struct decoding *decoding, struct error *error)
{
    FILE *file = fmemopen((void *)decoding->bytes, decoding->size, "r");
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, silence_library);
    TIFF *tiff = file ? TIFFClientOpen("", "r", file, read_bytes, read_bytes, seek, leave_open,
                                       size_of, NULL, NULL)
                      : NULL;
    /* Unless a step has a better cause. */
    fail(error, "the TIFF is cut off, damaged or of a rare kind: save it as PNG");
    const bool ok = tiff && read_page(tiff, decoding, error);
    if (tiff)
        TIFFClose(tiff);
    if (file)
        fclose(file);
    return ok;
}
