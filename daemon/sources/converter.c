#include "daemon/sources/converter.h"

#include "core/image/codec.h"
#include "core/image/raw.h"
#include "devices/modes.h"

#include <libv4lconvert.h>
#include <stdlib.h>
#include <string.h>

struct converter {
    struct v4l2_format format;
    uint8_t *bytes; /* of the frame; NULL once libv4lconvert, which may alter them, has run */
    size_t size;
    struct raw_picture picture; /* without a format for JPEG */
    struct image scratch;
    struct v4lconvert_data *library;
    uint8_t *rgb; /* the library's output */
};

static bool has_limited_range(const struct v4l2_pix_format *format, enum pixel_colours colours)
{
    if (format->quantization != V4L2_QUANTIZATION_DEFAULT)
        return format->quantization == V4L2_QUANTIZATION_LIM_RANGE;
    /* V4L2's own default has grey limited like YUV, but grey sensors use the whole range. */
    return colours == COLOURS_YUV && format->colorspace != V4L2_COLORSPACE_JPEG;
}

static bool start_library(struct converter *converter, int device, struct error *error)
{
    struct raw_picture *picture = &converter->picture;
    /* The library says whether it knows a format only by converting to one of its own. */
    struct v4l2_format wanted = converter->format;
    wanted.fmt.pix.pixelformat = V4L2_PIX_FMT_RGB24;
    converter->library = v4lconvert_create(device);
    if (!converter->library || v4lconvert_try_format(converter->library, &wanted, NULL) < 0 ||
        wanted.fmt.pix.pixelformat != V4L2_PIX_FMT_RGB24) {
        struct camera_mode mode = {.fourcc = converter->format.fmt.pix.pixelformat};
        return fail(error, "its format, %s, cannot be read", camera_mode_name(&mode).text);
    }
    picture->format = pixel_format_of_fourcc(V4L2_PIX_FMT_RGB24);
    picture->stride = 0;
    picture->size = (size_t)picture->width * picture->height * 3;
    picture->bytes = converter->rgb = allocate(picture->size, 1, error);
    return converter->rgb;
}

struct converter *converter_new(int device, const struct v4l2_pix_format *format,
                                struct error *error)
{
    if (!image_check_size(format->width, format->height, error))
        return NULL;
    struct converter *converter = allocate(1, sizeof *converter, error);
    if (!converter)
        return NULL;
    converter->format = (struct v4l2_format){V4L2_BUF_TYPE_VIDEO_CAPTURE, .fmt.pix = *format};
    struct raw_picture *picture = &converter->picture;
    *picture = (struct raw_picture){
        .format = pixel_format_of_fourcc(format->pixelformat),
        .width = format->width,
        .height = format->height,
        .stride = format->bytesperline,
    };
    if (picture->format) {
        picture->limited_range = has_limited_range(format, picture->format->colours);
        /* Of two fields stored one after the other, the first is a whole picture. */
        picture->height /= V4L2_FIELD_IS_SEQUENTIAL(format->field) ? 2 : 1;
    } else if (!fourcc_is_jpeg(format->pixelformat) && !start_library(converter, device, error)) {
        converter_free(converter);
        return NULL;
    }
    return converter;
}

void converter_free(struct converter *converter)
{
    if (!converter)
        return;
    v4lconvert_destroy(converter->library);
    image_free(&converter->scratch);
    free(converter->rgb);
    free(converter);
}

double converter_aspect(const struct converter *converter)
{
    const struct v4l2_pix_format *format = &converter->format.fmt.pix;
    return (double)format->width / format->height / (V4L2_FIELD_HAS_T_OR_B(format->field) ? 2 : 1);
}

void converter_load(struct converter *converter, uint8_t *bytes, size_t size)
{
    converter->bytes = bytes;
    converter->size = size;
    if (!converter->library) {
        converter->picture.bytes = bytes;
        converter->picture.size = size;
    }
}

static bool run_library(struct converter *converter, struct error *error)
{
    struct v4l2_format rgb = converter->format;
    rgb.fmt.pix.pixelformat = V4L2_PIX_FMT_RGB24;
    v4lconvert_fixup_fmt(&rgb);
    if (v4lconvert_convert(converter->library, &converter->format, &rgb, converter->bytes,
                           converter->size, converter->rgb, converter->picture.size) < 0) {
        const char *cause = v4lconvert_get_error_message(converter->library);
        return fail(error, "%.*s", (int)strcspn(cause, "\n"), cause);
    }
    converter->bytes = NULL;
    return true;
}

bool converter_fit(struct converter *converter, double aspect, const struct image *target,
                   struct error *error)
{
    if (!converter->picture.format)
        return image_decode(converter->bytes, converter->size, aspect, target, error);
    if (converter->library && converter->bytes && !run_library(converter, error))
        return false;
    return raw_picture_fit(&converter->picture, converter_aspect(converter), aspect, target,
                           &converter->scratch, error);
}
