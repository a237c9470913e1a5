#include "core/image/raw.h"

#include "core/base/numbers.h"
#include "core/image/formats.h"
#include "core/image/levels.h"

#include <libyuv.h>
#include <linux/videodev2.h>
#include <string.h>

static const struct pixel_format formats[] = {
    {"mono8", V4L2_PIX_FMT_GREY, PIXELS_PLANE, COLOURS_GREY, 8},
    {"8UC1", 0, PIXELS_PLANE, COLOURS_GREY, 8},
    {NULL, V4L2_PIX_FMT_Y10, PIXELS_WORDS, COLOURS_GREY, 10},
    {NULL, V4L2_PIX_FMT_Y12, PIXELS_WORDS, COLOURS_GREY, 12},
    {"mono16", V4L2_PIX_FMT_Y16, PIXELS_WORDS, COLOURS_GREY, 16},
    {"16UC1", 0, PIXELS_WORDS, COLOURS_GREY, 16},
    {NULL, V4L2_PIX_FMT_Y16_BE, PIXELS_WORDS, COLOURS_GREY, 16},

    {"yuyv", V4L2_PIX_FMT_YUYV, PIXELS_EVEN_BYTES, COLOURS_YUV, 8},
    {"yuv422_yuy2", 0, PIXELS_EVEN_BYTES, COLOURS_YUV, 8},
    {NULL, V4L2_PIX_FMT_YVYU, PIXELS_EVEN_BYTES, COLOURS_YUV, 8},
    {"uyvy", V4L2_PIX_FMT_UYVY, PIXELS_ODD_BYTES, COLOURS_YUV, 8},
    {"yuv422", 0, PIXELS_ODD_BYTES, COLOURS_YUV, 8},
    {NULL, V4L2_PIX_FMT_VYUY, PIXELS_ODD_BYTES, COLOURS_YUV, 8},
    {"nv12", V4L2_PIX_FMT_NV12, PIXELS_PLANE, COLOURS_YUV, 8},
    {"nv21", V4L2_PIX_FMT_NV21, PIXELS_PLANE, COLOURS_YUV, 8},
    {NULL, V4L2_PIX_FMT_NV16, PIXELS_PLANE, COLOURS_YUV, 8},
    {NULL, V4L2_PIX_FMT_NV61, PIXELS_PLANE, COLOURS_YUV, 8},
    {"nv24", V4L2_PIX_FMT_NV24, PIXELS_PLANE, COLOURS_YUV, 8},
    {"i420", V4L2_PIX_FMT_YUV420, PIXELS_PLANE, COLOURS_YUV, 8},
    {NULL, V4L2_PIX_FMT_YVU420, PIXELS_PLANE, COLOURS_YUV, 8},
    {NULL, V4L2_PIX_FMT_YUV422P, PIXELS_PLANE, COLOURS_YUV, 8},
    {NULL, V4L2_PIX_FMT_NV12M, PIXELS_PLANE, COLOURS_YUV, 8},
    {NULL, V4L2_PIX_FMT_NV21M, PIXELS_PLANE, COLOURS_YUV, 8},
    {NULL, V4L2_PIX_FMT_NV16M, PIXELS_PLANE, COLOURS_YUV, 8},
    {NULL, V4L2_PIX_FMT_NV61M, PIXELS_PLANE, COLOURS_YUV, 8},
    {NULL, V4L2_PIX_FMT_YUV420M, PIXELS_PLANE, COLOURS_YUV, 8},
    {NULL, V4L2_PIX_FMT_YVU420M, PIXELS_PLANE, COLOURS_YUV, 8},

    {"rgb8", V4L2_PIX_FMT_RGB24, PIXELS_RGB, COLOURS_RGB, 8},
    {"bgr8", V4L2_PIX_FMT_BGR24, PIXELS_BGR, COLOURS_RGB, 8},
    {"8UC3", 0, PIXELS_BGR, COLOURS_RGB, 8},
    {"rgba8", V4L2_PIX_FMT_RGBA32, PIXELS_RGBA, COLOURS_RGB, 8},
    {NULL, V4L2_PIX_FMT_RGBX32, PIXELS_RGBA, COLOURS_RGB, 8},
    /* V4L2 names the rest by their bits in a word, not their bytes. */
    {"bgra8", V4L2_PIX_FMT_ABGR32, PIXELS_BGRA, COLOURS_RGB, 8},
    {NULL, V4L2_PIX_FMT_XBGR32, PIXELS_BGRA, COLOURS_RGB, 8},
    {NULL, V4L2_PIX_FMT_BGR32, PIXELS_BGRA, COLOURS_RGB, 8},
    {NULL, V4L2_PIX_FMT_BGRA32, PIXELS_ABGR, COLOURS_RGB, 8},
    {NULL, V4L2_PIX_FMT_BGRX32, PIXELS_ABGR, COLOURS_RGB, 8},
    {"8UC4", 0, PIXELS_BGRA, COLOURS_RGB, 8},
    {"rgb16", 0, PIXELS_RGB, COLOURS_RGB, 16},
    {"bgr16", 0, PIXELS_BGR, COLOURS_RGB, 16},
    {"16UC3", 0, PIXELS_BGR, COLOURS_RGB, 16},
    {"rgba16", 0, PIXELS_RGBA, COLOURS_RGB, 16},
    {"bgra16", 0, PIXELS_BGRA, COLOURS_RGB, 16},
    {"16UC4", 0, PIXELS_BGRA, COLOURS_RGB, 16},

    {"bayer_rggb8", V4L2_PIX_FMT_SRGGB8, PIXELS_PLANE, COLOURS_BAYER, 8},
    {"bayer_bggr8", V4L2_PIX_FMT_SBGGR8, PIXELS_PLANE, COLOURS_BAYER, 8},
    {"bayer_gbrg8", V4L2_PIX_FMT_SGBRG8, PIXELS_PLANE, COLOURS_BAYER, 8},
    {"bayer_grbg8", V4L2_PIX_FMT_SGRBG8, PIXELS_PLANE, COLOURS_BAYER, 8},
    {NULL, V4L2_PIX_FMT_SRGGB10, PIXELS_WORDS, COLOURS_BAYER, 10},
    {NULL, V4L2_PIX_FMT_SBGGR10, PIXELS_WORDS, COLOURS_BAYER, 10},
    {NULL, V4L2_PIX_FMT_SGBRG10, PIXELS_WORDS, COLOURS_BAYER, 10},
    {NULL, V4L2_PIX_FMT_SGRBG10, PIXELS_WORDS, COLOURS_BAYER, 10},
    {NULL, V4L2_PIX_FMT_SRGGB12, PIXELS_WORDS, COLOURS_BAYER, 12},
    {NULL, V4L2_PIX_FMT_SBGGR12, PIXELS_WORDS, COLOURS_BAYER, 12},
    {NULL, V4L2_PIX_FMT_SGBRG12, PIXELS_WORDS, COLOURS_BAYER, 12},
    {NULL, V4L2_PIX_FMT_SGRBG12, PIXELS_WORDS, COLOURS_BAYER, 12},
    {"bayer_rggb16", V4L2_PIX_FMT_SRGGB16, PIXELS_WORDS, COLOURS_BAYER, 16},
    {"bayer_bggr16", V4L2_PIX_FMT_SBGGR16, PIXELS_WORDS, COLOURS_BAYER, 16},
    {"bayer_gbrg16", V4L2_PIX_FMT_SGBRG16, PIXELS_WORDS, COLOURS_BAYER, 16},
    {"bayer_grbg16", V4L2_PIX_FMT_SGRBG16, PIXELS_WORDS, COLOURS_BAYER, 16},
};

static const int samples_per_pixel[] = {
    [PIXELS_PLANE] = 1, [PIXELS_EVEN_BYTES] = 2, [PIXELS_ODD_BYTES] = 2,
    [PIXELS_WORDS] = 1, [PIXELS_RGB] = 3,        [PIXELS_BGR] = 3,
    [PIXELS_RGBA] = 4,  [PIXELS_BGRA] = 4,       [PIXELS_ABGR] = 4,
};

typedef int grey_conversion(const uint8_t *from, int from_stride, uint8_t *to, int to_stride,
                            int width, int height);

/* Ubuntu 22.04's libyuv lacks these two. The compiler vectorises them. */
static int odd_bytes_to_grey(const uint8_t *from, int from_stride, uint8_t *to, int to_stride,
                             int width, int height)
{
    for (int y = 0; y < height; y++, from += from_stride, to += to_stride)
        for (int x = 0; x < width; x++)
            to[x] = from[2 * x + 1];
    return 0;
}

static int rgba_to_grey(const uint8_t *from, int from_stride, uint8_t *to, int to_stride, int width,
                        int height)
{
    for (int y = 0; y < height; y++, from += from_stride, to += to_stride)
        for (int x = 0; x < width; x++)
            to[x] = luma_of(from[4 * x], from[4 * x + 1], from[4 * x + 2]);
    return 0;
}

/* libyuv too names pixels by their bits in a word. */
static grey_conversion *const conversions[] = {
    [PIXELS_EVEN_BYTES] = YUY2ToY, [PIXELS_ODD_BYTES] = odd_bytes_to_grey,
    [PIXELS_RGB] = RAWToJ400,      [PIXELS_BGR] = RGB24ToJ400,
    [PIXELS_RGBA] = rgba_to_grey,  [PIXELS_BGRA] = ARGBToJ400,
    [PIXELS_ABGR] = RGBAToJ400,
};

const struct pixel_format *pixel_format_of_fourcc(uint32_t fourcc)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (fourcc && formats[i].fourcc == fourcc)
            return &formats[i];
    return NULL;
}

const struct pixel_format *pixel_format_named(const char *encoding, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].encoding && strcmp(formats[i].encoding, encoding) == 0)
            return &formats[i];
    if (!strcmp(encoding, "32FC1") || !strcmp(encoding, "64FC1"))
        fail(error, "%s is a depth image: use the camera's colour or infrared pictures", encoding);
    else
        fail(error,
             "the encoding \"%s\" is not supported: use a grey, colour or Bayer encoding of "
             "sensor_msgs/Image, such as mono8 or rgb8",
             encoding);
    return NULL;
}

static uint64_t row_bytes(const struct raw_picture *picture)
{
    const struct pixel_format *format = picture->format;
    return (uint64_t)picture->width * samples_per_pixel[format->layout] *
           (format->bits > 8 ? 2 : 1);
}

static uint64_t stride_of(const struct raw_picture *picture)
{
    return picture->stride ? picture->stride : row_bytes(picture);
}

bool raw_picture_check(const struct raw_picture *picture, struct error *error)
{
    uint32_t width = picture->width, height = picture->height;
    if (!image_check_size(width, height, error))
        return false;
    if (MIN(width, height) < 2)
        return fail(error, "a picture of %ux%u is too small", width, height);
    if (stride_of(picture) < row_bytes(picture))
        return fail(error, "a stride of %u bytes is too short for a row of %u pixels",
                    picture->stride, width);
    if ((picture->format->layout == PIXELS_EVEN_BYTES ||
         picture->format->layout == PIXELS_ODD_BYTES) &&
        width % 2)
        return fail(error, "packed YUV needs an even width, not %u", width);
    uint64_t needed = stride_of(picture) * (height - 1) + row_bytes(picture);
    if (picture->size < needed)
        return fail(error, "the picture is cut off: %zu bytes where %ux%u needs %llu",
                    picture->size, width, height, (unsigned long long)needed);
    return true;
}

/* Any 2x2 window of a Bayer mosaic holds a red, two greens and a blue, so its mean is a grey. */
static struct image blend_mosaic(const struct image *mosaic, const struct image *scratch)
{
    enum { HALFWAY = 128 };
    struct image grey = {mosaic->width - 1, mosaic->height - 1, scratch->stride, scratch->pixels};
    InterpolatePlane(mosaic->pixels, mosaic->stride, mosaic->pixels + mosaic->stride,
                     mosaic->stride, grey.pixels, grey.stride, mosaic->width, grey.height, HALFWAY);
    InterpolatePlane(grey.pixels, grey.stride, grey.pixels + 1, grey.stride, grey.pixels,
                     grey.stride, grey.width, grey.height, HALFWAY);
    return grey;
}

static bool is_big_endian(const struct raw_picture *picture)
{
    return picture->is_big_endian || picture->format->fourcc == V4L2_PIX_FMT_Y16_BE;
}

/* Colour or big-endian samples of 16 bits become little-endian grey ones. */
static void gather_words(const struct raw_picture *picture, const struct image *words)
{
    const enum pixel_layout layout = picture->format->layout;
    const int step = samples_per_pixel[layout], high = !is_big_endian(picture);
    const int red = layout == PIXELS_RGB || layout == PIXELS_RGBA ? 0 : 2;
    for (size_t y = 0; y < picture->height; y++) {
        const uint8_t *from = picture->bytes + y * stride_of(picture);
        uint16_t *to = (uint16_t *)(words->pixels + y * words->stride);
        for (size_t x = 0; x < picture->width; x++) {
            unsigned samples[4] = {0};
            for (int i = 0; i < step; i++, from += 2)
                samples[i] = from[high] << 8 | from[!high];
            to[x] = step == 1 ? samples[0] : luma_of(samples[red], samples[1], samples[2 - red]);
        }
    }
}

bool raw_picture_fit(const struct raw_picture *picture, double picture_aspect, double aspect,
                     const struct image *target, struct image *scratch, struct error *error)
{
    if (!raw_picture_check(picture, error))
        return false;
    const struct pixel_format *format = picture->format;
    struct image grey = {picture->width, picture->height, stride_of(picture),
                         (uint8_t *)picture->bytes};
    const bool gathers =
        format->bits == 16 && (format->layout != PIXELS_WORDS || is_big_endian(picture));
    if ((format->layout != PIXELS_PLANE || format->colours == COLOURS_BAYER) &&
        !image_resize(scratch, grey.width * (gathers ? 2 : 1), grey.height, error))
        return false;
    const struct image converted = {grey.width, grey.height, scratch->stride, scratch->pixels};

    if (gathers) {
        gather_words(picture, scratch);
        levels_narrow(scratch->pixels, scratch->stride, &converted);
    } else if (format->bits == 16) {
        levels_narrow(grey.pixels, grey.stride, &converted);
    } else if (format->layout == PIXELS_WORDS) {
        Convert16To8Plane((const uint16_t *)grey.pixels, grey.stride / 2, scratch->pixels,
                          scratch->stride, 1 << (24 - format->bits), grey.width, grey.height);
    } else if (format->layout != PIXELS_PLANE) {
        conversions[format->layout](grey.pixels, grey.stride, scratch->pixels, scratch->stride,
                                    grey.width, grey.height);
    }
    if (format->layout != PIXELS_PLANE)
        grey = converted;
    if (format->colours == COLOURS_BAYER)
        grey = blend_mosaic(&grey, scratch);

    image_fit(&grey, picture_aspect, aspect, target);
    if (picture->limited_range)
        levels_expand_video(target);
    return true;
}
