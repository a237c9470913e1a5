#include "devices/modes.h"

#include "core/base/limits.h"
#include "core/base/numbers.h"
#include "core/image/raw.h"

#include <ctype.h>
#include <linux/videodev2.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

/* A slower camera lengthens its exposure, which blurs a moving view, and hands frames over late.
 * The spare frames are never converted. */
#define BRISK_FPS 15.0
/* Modes slower than this are for still photographs. */
#define VIDEO_FPS 5.0

static bool parse_size(const char *word, struct camera_mode *wish)
{
    int width, height;
    const char *end = size_parse(word, &width, &height);
    if (!end || *end || MIN(width, height) < 2 || MAX(width, height) > MAX_IMAGE_SIDE)
        return false;
    wish->width = width;
    wish->height = height;
    return true;
}

static bool parse_fourcc(const char *word, struct camera_mode *wish)
{
    if (strcasecmp(word, "MJPEG") == 0)
        word = "MJPG";
    size_t length = strlen(word);
    if (length < 3 || length > 4 || strspn(word, "0123456789xX") == length)
        return false;
    wish->fourcc = v4l2_fourcc(word[0], word[1], word[2], length == 4 ? word[3] : ' ');
    return true;
}

bool camera_mode_parse(const char *text, struct camera_mode *wish, struct error *error)
{
    *wish = (struct camera_mode){0};
    char word[32];
    int length;
    for (const char *rest = text; rest && sscanf(rest, "%31s%n", word, &length) == 1;
         rest += length)
        if ((wish->width || !parse_size(word, wish)) && (wish->fourcc || !parse_fourcc(word, wish)))
            return fail(error,
                        "camera mode \"%s\": give a size, a four-letter format or both, as in "
                        "\"640x480 MJPG\"",
                        text);
    return true;
}

struct camera_mode_name camera_mode_name(const struct camera_mode *mode)
{
    char size[24] = "", code[5] = "", rate[24] = "";
    if (mode->width)
        snprintf(size, sizeof size, "%ux%u%s", mode->width, mode->height, mode->fourcc ? " " : "");
    for (int i = 0; i < 4 && isgraph(mode->fourcc >> 8 * i & 0x7f); i++)
        code[i] = (char)(mode->fourcc >> 8 * i & 0x7f);
    if (mode->fps > 0)
        snprintf(rate, sizeof rate, " at %.4g fps", mode->fps);
    struct camera_mode_name name;
    snprintf(name.text, sizeof name.text, "%s%s%s", size, code, rate);
    return name;
}

bool fourcc_is_jpeg(uint32_t fourcc)
{
    return fourcc == V4L2_PIX_FMT_MJPEG || fourcc == V4L2_PIX_FMT_JPEG;
}

static bool reaches(double fps, double wanted)
{
    return fps >= 0.98 * wanted; /* 29.97 is 30 */
}

static double rate_of(struct v4l2_fract interval)
{
    return interval.numerator ? (double)interval.denominator / interval.numerator : 0;
}

/* The slowest rate that is brisk, or else the fastest. */
static double best_rate(int device, const struct camera_mode *mode, double fps)
{
    double wanted = MAX(fps, BRISK_FPS), best = 0;
    struct v4l2_frmivalenum offer = {
        .pixel_format = mode->fourcc, .width = mode->width, .height = mode->height};
    for (; ioctl(device, VIDIOC_ENUM_FRAMEINTERVALS, &offer) == 0; offer.index++) {
        if (offer.type != V4L2_FRMIVAL_TYPE_DISCRETE)
            return CLAMP(wanted, rate_of(offer.stepwise.max), rate_of(offer.stepwise.min));
        double rate = rate_of(offer.discrete);
        if (reaches(best, wanted) ? reaches(rate, wanted) && rate < best : rate > best)
            best = rate;
    }
    return best;
}

struct survey {
    int device;
    const struct camera_mode *wish;
    struct camera_modes *modes;
    uint32_t fourcc;
};

static void add_size(const struct survey *survey, uint32_t width, uint32_t height)
{
    if (survey->modes->count == MAX_CAMERA_MODES || !width || !height)
        return;
    struct camera_mode mode = {survey->fourcc, width, height, 0};
    mode.fps = best_rate(survey->device, &mode, survey->wish->fps);
    survey->modes->items[survey->modes->count++] = mode;
}

static uint32_t step_up(double wanted, uint32_t least, uint32_t most, uint32_t step)
{
    step = MAX(step, 1);
    return MIN(least + ceil(MAX(wanted - least, 0) / step) * step, most);
}

static void add_range(const struct survey *survey, const struct v4l2_frmsize_stepwise *range)
{
    double width = survey->wish->width, height = survey->wish->height;
    double aspect = (double)range->max_width / MAX(range->max_height, 1);
    /* A square limit is a scaler's, and says nothing of the sensor's shape. */
    bool is_sensor = aspect > 1.2 && aspect < 2;
    if (!width) {
        struct framing least = DEFAULT_FRAMING;
        width = is_sensor ? MAX(least.width, round(least.height * aspect)) : least.width;
        width = 2 * ceil(width / 2);
        height = is_sensor ? round(width / aspect) : least.height;
    }
    add_size(survey, step_up(width, range->min_width, range->max_width, range->step_width),
             step_up(height, range->min_height, range->max_height, range->step_height));
    if (is_sensor)
        add_size(survey, range->max_width, range->max_height);
}

static void add_sizes(const struct survey *survey)
{
    struct v4l2_frmsizeenum size = {.pixel_format = survey->fourcc};
    for (; ioctl(survey->device, VIDIOC_ENUM_FRAMESIZES, &size) == 0; size.index++) {
        if (size.type != V4L2_FRMSIZE_TYPE_DISCRETE) {
            add_range(survey, &size.stepwise);
            return;
        }
        add_size(survey, size.discrete.width, size.discrete.height);
    }
    /* A driver that lists no sizes answers a request with the nearest that it has. */
    if (size.index == 0)
        add_range(survey, &(struct v4l2_frmsize_stepwise){.max_width = MAX_IMAGE_SIDE,
                                                          .max_height = MAX_IMAGE_SIDE});
}

void camera_modes_list(int device, uint32_t buffer_type, const struct camera_mode *wish,
                       struct camera_modes *modes)
{
    modes->count = 0;
    struct v4l2_fmtdesc format = {.type = buffer_type};
    for (; ioctl(device, VIDIOC_ENUM_FMT, &format) == 0; format.index++)
        add_sizes(&(struct survey){device, wish, modes, format.pixelformat});
}

static double pixels_of(const struct camera_mode *mode)
{
    return (double)mode->width * mode->height;
}

/* A camera gets its other shapes by cropping that of its largest video mode. */
static double sensor_aspect(const struct camera_modes *modes)
{
    const struct camera_mode *largest = NULL;
    for (const struct camera_mode *mode = modes->items; mode < modes->items + modes->count; mode++)
        if ((mode->fps == 0 || reaches(mode->fps, VIDEO_FPS)) &&
            (!largest || pixels_of(mode) > pixels_of(largest)))
            largest = mode;
    return largest ? (double)largest->width / largest->height : 0;
}

/* Roughly the work of one pixel. JPEG also arrives cut off at times, and Bayer has had no
 * exposure or gamma. */
static double format_cost(uint32_t fourcc)
{
    static const double costs[] = {
        [COLOURS_YUV] = 1, [COLOURS_GREY] = 1.1, [COLOURS_RGB] = 2, [COLOURS_BAYER] = 50};
    const struct pixel_format *format = pixel_format_of_fourcc(fourcc);
    if (format)
        return costs[format->colours] * (format->bits > 8 ? 1.5 : 1);
    return fourcc_is_jpeg(fourcc) ? 10 : 1e12;
}

static double mode_cost(const struct camera_mode *mode, double aspect, double fps)
{
    struct framing least = DEFAULT_FRAMING;
    double cost = pixels_of(mode) * format_cost(mode->fourcc);
    double shortfall = MAX((double)least.width / mode->width, (double)least.height / mode->height);
    if (shortfall > 1)
        cost *= 1000 * pow(shortfall, 4);
    if (aspect > 0 && fabs(mode->width / aspect / mode->height - 1) > 0.03)
        cost *= 30;
    if (mode->fps > 0 && !reaches(mode->fps, fps))
        cost *= 1000 * pow(fps / mode->fps, 4);
    return cost;
}

static bool same_code(uint32_t a, uint32_t b)
{
    return strncasecmp((const char *)&a, (const char *)&b, sizeof a) == 0;
}

const struct camera_mode *camera_modes_choose(const struct camera_modes *modes,
                                              const struct camera_mode *wish)
{
    double aspect = sensor_aspect(modes), least_cost = INFINITY;
    const struct camera_mode *best = NULL;
    for (int i = 0; i < modes->count; i++) {
        const struct camera_mode *mode = &modes->items[i];
        if ((wish->fourcc && !same_code(mode->fourcc, wish->fourcc)) ||
            (wish->width && (mode->width != wish->width || mode->height != wish->height)))
            continue;
        double cost = mode_cost(mode, aspect, wish->fps);
        if (cost < least_cost) {
            least_cost = cost;
            best = mode;
        }
    }
    return best;
}
