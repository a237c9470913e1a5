#include "daemon/sources/pixels.h"

#include "core/base/numbers.h"

#include <libyuv.h>
#include <linux/videodev2.h>
#include <string.h>

static const struct pixel_format formats[] = {
    {"mono8", V4L2_PIX_FMT_GREY, PIXELS_PLANE, COLOURS_GREY, 8},
    {"8UC1", 0, PIXELS_PLANE, COLOURS_GREY, 8},
    {NULL, V4L2_PIX_FMT_Y10, PIXELS_WORDS, COLOURS_GREY, 10},
    {NULL, V4L2_PIX_FMT_Y12, PIXELS_WORDS, COLOURS_GREY, 12},
    {"mono16", V4L2_PIX_FMT_Y16, PIXELS_ODD_BYTES, COLOURS_GREY, 16},
    {NULL, V4L2_PIX_FMT_Y16_BE, PIXELS_EVEN_BYTES, COLOURS_GREY, 16},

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
    {NULL, V4L2_PIX_FMT_SRGGB16, PIXELS_ODD_BYTES, COLOURS_BAYER, 16},
    {NULL, V4L2_PIX_FMT_SBGGR16, PIXELS_ODD_BYTES, COLOURS_BAYER, 16},
    {NULL, V4L2_PIX_FMT_SGBRG16, PIXELS_ODD_BYTES, COLOURS_BAYER, 16},
    {NULL, V4L2_PIX_FMT_SGRBG16, PIXELS_ODD_BYTES, COLOURS_BAYER, 16},
};

static const int bytes_per_pixel[] = {
    [PIXELS_PLANE] = 1, [PIXELS_EVEN_BYTES] = 2, [PIXELS_ODD_BYTES] = 2,
    [PIXELS_WORDS] = 2, [PIXELS_RGB] = 3,        [PIXELS_BGR] = 3,
    [PIXELS_RGBA] = 4,  [PIXELS_BGRA] = 4,       [PIXELS_ABGR] = 4,
};

typedef int grey_conversion(const uint8_t *from, int from_stride, uint8_t *to, int to_stride,
                            int width, int height);

/* libyuv too names pixels by their bits in a word. */
static grey_conversion *const conversions[] = {
    [PIXELS_EVEN_BYTES] = YUY2ToY, [PIXELS_ODD_BYTES] = UYVYToY, [PIXELS_RGB] = RAWToJ400,
    [PIXELS_BGR] = RGB24ToJ400,    [PIXELS_RGBA] = ABGRToJ400,   [PIXELS_BGRA] = ARGBToJ400,
    [PIXELS_ABGR] = RGBAToJ400,
};

const struct pixel_format *pixel_format_of_fourcc(uint32_t fourcc)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (fourcc && formats[i].fourcc == fourcc)
            return &formats[i];
    return NULL;
}

const struct pixel_format *pixel_format_named(const char *encoding)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].encoding && strcmp(formats[i].encoding, encoding) == 0)
            return &formats[i];
    return NULL;
}

static uint64_t row_bytes(const struct raw_picture *picture)
{
    return (uint64_t)picture->width * bytes_per_pixel[picture->format->layout];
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
        picture->format->colours == COLOURS_YUV && width % 2)
        return fail(error, "packed YUV needs an even width, not %u", width);
    uint64_t needed = stride_of(picture) * (height - 1) + row_bytes(picture);
    if (picture->size < needed)
        return fail(error, "the picture is cut off: %zu bytes where %ux%u needs %llu",
                    picture->size, width, height, (unsigned long long)needed);
    return true;
}

bool scratch_resize(struct image *scratch, int width, int height, struct error *error)
{
    if (scratch->width == width && scratch->height == height)
        return true;
    image_free(scratch);
    return image_new(scratch, width, height, error);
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

bool raw_picture_fit(const struct raw_picture *picture, double picture_aspect, double aspect,
                     const struct image *target, struct image *scratch, struct error *error)
{
    if (!raw_picture_check(picture, error))
        return false;
    const struct pixel_format *format = picture->format;
    struct image grey = {picture->width, picture->height, stride_of(picture),
                         (uint8_t *)picture->bytes};
    if ((format->layout != PIXELS_PLANE || format->colours == COLOURS_BAYER) &&
        !scratch_resize(scratch, grey.width, grey.height, error))
        return false;

    if (format->layout == PIXELS_WORDS)
        Convert16To8Plane((const uint16_t *)grey.pixels, grey.stride / 2, scratch->pixels,
                          scratch->stride, 1 << (24 - format->bits), grey.width, grey.height);
    else if (format->layout != PIXELS_PLANE)
        conversions[format->layout](grey.pixels, grey.stride, scratch->pixels, scratch->stride,
                                    grey.width, grey.height);
    if (format->layout != PIXELS_PLANE)
        grey = *scratch;
    if (format->colours == COLOURS_BAYER)
        grey = blend_mosaic(&grey, scratch);

    image_fit(&grey, picture_aspect, aspect, target);
    if (picture->limited_range)
        image_expand_levels(target);
    return true;
}
