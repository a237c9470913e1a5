/* A stream is a line "YUV4MPEG2 W320 H240 F5:1 ...", then for each frame a line "FRAME" and the
 * planes, luma first. Nothing is read ahead, so pixels go straight from the kernel to the frame. */
#include "core/image/y4m.h"

#include "core/base/numbers.h"
#include "core/image/levels.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libyuv/planar_functions.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINE_BYTES = 4096, DISCARD_BYTES = 64 << 10, PIPE_BYTES = 1 << 20 };

struct colour_space {
    const char *name;
    int chroma_planes, chroma_width_divisor, chroma_height_divisor, alpha_planes;
};

struct y4m {
    int file, stop;
    char *name;
    bool is_regular;
    struct y4m_format format;
    int bits;
    bool has_video_levels;
    size_t luma_bytes, other_bytes;
    int64_t offset, position, frame_count;
    uint8_t *luma;
    uint8_t discarded[DISCARD_BYTES];
};

struct y4m *y4m_new(int file, int stop, const char *name, struct error *error)
{
    struct y4m *y4m = allocate(1, sizeof *y4m + strlen(name) + 1, error);
    if (!y4m)
        return NULL;
    struct stat status;
    y4m->file = file;
    y4m->stop = stop;
    y4m->name = memcpy(y4m + 1, name, strlen(name));
    y4m->is_regular = !fstat(file, &status) && S_ISREG(status.st_mode);
    if (y4m->is_regular)
        y4m->offset = lseek(file, 0, SEEK_CUR);
    else
        fcntl(file, F_SETPIPE_SZ, PIPE_BYTES); /* fewer wake-ups a frame, where it is allowed */
    return y4m;
}

void y4m_free(struct y4m *y4m)
{
    if (y4m)
        free(y4m->luma);
    free(y4m);
}

const struct y4m_format *y4m_format(const struct y4m *y4m)
{
    return &y4m->format;
}

int64_t y4m_position(const struct y4m *y4m)
{
    return y4m->position;
}

/* Y4M_END if there was not one byte, Y4M_CUT_OFF if too few. Advances `offset`. */
static enum y4m_result read_exactly(const struct y4m *y4m, void *bytes, size_t size,
                                    int64_t *offset, struct error *error)
{
    for (size_t done = 0; done < size;) {
        struct pollfd waits[] = {{.fd = y4m->file, .events = POLLIN},
                                 {.fd = y4m->stop, .events = POLLIN}};
        ssize_t got = -1;
        if (y4m->is_regular)
            got = pread(y4m->file, (char *)bytes + done, size - done, *offset);
        else if (poll(waits, COUNT_OF(waits), -1) > 0 && !waits[1].revents)
            got = read(y4m->file, (char *)bytes + done, size - done);
        if (waits[1].revents)
            return Y4M_STOPPED;
        if (!got)
            return done ? Y4M_CUT_OFF : Y4M_END;
        if (got < 0 && errno != EINTR && errno != EAGAIN) {
            fail(error, "%s", strerror(errno));
            return Y4M_FAILED;
        }
        done += MAX(got, 0);
        *offset += MAX(got, 0);
    }
    return Y4M_OK;
}

/* For the middle of a line or frame, where the stream may not end. */
static enum y4m_result read_more(struct y4m *y4m, void *bytes, size_t size, struct error *error)
{
    enum y4m_result result = read_exactly(y4m, bytes, size, &y4m->offset, error);
    return result == Y4M_END ? Y4M_CUT_OFF : result;
}

static enum y4m_result discard(struct y4m *y4m, size_t size, struct error *error)
{
    if (y4m->is_regular && size) {
        y4m->offset += size - 1;
        size = 1; /* shows that the rest is there */
    }
    enum y4m_result result = Y4M_OK;
    for (size_t part; size && result == Y4M_OK; size -= part)
        result = read_more(y4m, y4m->discarded, part = MIN(size, DISCARD_BYTES), error);
    return result;
}

/* Reads a line that must start with `keyword`, and leaves it without its newline. */
static enum y4m_result read_line(struct y4m *y4m, const char *keyword, char line[MAX_LINE_BYTES],
                                 struct error *error)
{
    size_t length = strlen(keyword);
    enum y4m_result result = read_exactly(y4m, line, length + 1, &y4m->offset, error);
    if (result == Y4M_OK && memcmp(line, keyword, length) != 0) {
        fail(error, "not Y4M video: expected \"%s\"", keyword);
        return Y4M_FAILED;
    }
    while (result == Y4M_OK && line[length] != '\n') {
        if (++length == MAX_LINE_BYTES) {
            fail(error, "a \"%s\" line is longer than %d bytes", keyword, MAX_LINE_BYTES);
            return Y4M_FAILED;
        }
        result = read_more(y4m, line + length, 1, error);
    }
    line[length] = '\0';
    return result;
}

/* "30000:1001". Leaves 0 for "0:0", which means unknown. */
static bool parse_ratio(const char *text, double *ratio)
{
    char *end;
    long numerator = strtol(text, &end, 10), denominator = -1;
    if (*end == ':')
        denominator = strtol(end + 1, &end, 10);
    *ratio = denominator > 0 ? (double)numerator / denominator : 0;
    return !*end && numerator >= 0 && denominator >= 0 &&
           (*ratio == 0 || (*ratio >= 1e-4 && *ratio <= 1e6));
}

static bool parse_side(const char *text, long *side)
{
    char *end;
    *side = strtol(text, &end, 10);
    return !*end && *side > 0;
}

/* A sampling, then a siting (420jpeg) or a depth (420p10, mono16). NULL if unknown. */
static const struct colour_space *parse_colour_space(const char *text, int *bits)
{
    static const struct colour_space spaces[] = {
        {"420", 2, 2, 2, 0}, {"422", 2, 2, 1, 0}, {"444alpha", 2, 1, 1, 1}, {"444", 2, 1, 1, 0},
        {"411", 2, 4, 1, 0}, {"440", 2, 1, 2, 0}, {"mono", 0, 1, 1, 0},
    };
    for (const struct colour_space *space = spaces; space < spaces + COUNT_OF(spaces); space++) {
        if (strncmp(text, space->name, strlen(space->name)) != 0)
            continue;
        const char *rest = text + strlen(space->name);
        long depth = 8;
        bool is_plain =
            !*rest || !strcmp(rest, "jpeg") || !strcmp(rest, "mpeg2") || !strcmp(rest, "paldv");
        if (!is_plain && (!parse_side(rest + (*rest == 'p'), &depth) || depth < 8 || depth > 16))
            return NULL;
        *bits = (int)depth;
        return space;
    }
    return NULL;
}

static void lay_out_planes(struct y4m *y4m, const struct colour_space *space)
{
    size_t width = y4m->format.width, height = y4m->format.height;
    size_t sample_bytes = y4m->bits > 8 ? 2 : 1;
    size_t chroma_width = (width + space->chroma_width_divisor - 1) / space->chroma_width_divisor;
    size_t chroma_height =
        (height + space->chroma_height_divisor - 1) / space->chroma_height_divisor;
    y4m->luma_bytes = width * height * sample_bytes;
    y4m->other_bytes = space->chroma_planes * chroma_width * chroma_height * sample_bytes +
                       space->alpha_planes * y4m->luma_bytes;
}

static bool parse_header(struct y4m *y4m, char *line, struct error *error)
{
    const struct colour_space *space = parse_colour_space("420", &y4m->bits);
    const char *range = NULL;
    long width = 0, height = 0;
    double pixel_aspect = 0;
    char *rest;
    strtok_r(line, " ", &rest);
    for (const char *tag; (tag = strtok_r(NULL, " \r", &rest));) {
        if ((*tag == 'W' && !parse_side(tag + 1, &width)) ||
            (*tag == 'H' && !parse_side(tag + 1, &height)) ||
            (*tag == 'F' && !parse_ratio(tag + 1, &y4m->format.fps)) ||
            (*tag == 'A' && !parse_ratio(tag + 1, &pixel_aspect)) ||
            (*tag == 'C' && !(space = parse_colour_space(tag + 1, &y4m->bits))))
            return fail(error, "the Y4M header has a bad or unsupported %c field", *tag);
        if (!strcmp(tag, "XCOLORRANGE=FULL") || !strcmp(tag, "XCOLORRANGE=LIMITED"))
            range = strchr(tag, '=') + 1;
    }
    if (!width || !height)
        return fail(error, "the Y4M header gives no width or no height");
    if (!image_check_size(width, height, error))
        return false;
    y4m->format.width = (int)width;
    y4m->format.height = (int)height;
    y4m->format.aspect = (pixel_aspect > 0 ? pixel_aspect : 1) * width / height;
    /* Unless told, as ffmpeg takes them: colour video has video levels and grey has not. */
    y4m->has_video_levels = range ? !strcmp(range, "LIMITED") : space->chroma_planes > 0;
    lay_out_planes(y4m, space);
    return true;
}

enum y4m_result y4m_read_header(struct y4m *y4m, struct error *error)
{
    char line[MAX_LINE_BYTES];
    enum y4m_result result = read_line(y4m, "YUV4MPEG2", line, error);
    if (result == Y4M_STOPPED || (result == Y4M_OK && parse_header(y4m, line, error)))
        return result;
    if (result == Y4M_END || result == Y4M_CUT_OFF)
        fail(error, result == Y4M_END ? "empty, not Y4M video" : "ends within the Y4M header");
    fail(error, "%s: %s", y4m->name, error->message);
    return Y4M_FAILED;
}

/* Little-endian samples of more than 8 bits become bytes, in place. */
static void narrow(const struct y4m *y4m, uint8_t *luma)
{
    const int width = y4m->format.width, height = y4m->format.height;
    if (y4m->bits == 16 && !y4m->other_bytes) /* grey: a sensor's own range, not video's */
        levels_narrow(luma, 2 * (size_t)width, &(struct image){width, height, width, luma});
    else if (y4m->bits > 8)
        Convert16To8Plane((const uint16_t *)luma, 0, luma, 0, 1 << (24 - y4m->bits), width * height,
                          1);
}

static enum y4m_result next_frame(struct y4m *y4m, bool wanted, struct error *error)
{
    char line[MAX_LINE_BYTES];
    enum y4m_result result = read_line(y4m, "FRAME", line, error);
    y4m->position = y4m->offset;
    if (result == Y4M_OK && wanted && !y4m->luma &&
        !(y4m->luma = allocate(y4m->luma_bytes, 1, error)))
        result = Y4M_FAILED;
    if (result == Y4M_OK && wanted)
        result = read_more(y4m, y4m->luma, y4m->luma_bytes, error);
    if (result == Y4M_OK)
        result = discard(y4m, y4m->other_bytes + (wanted ? 0 : y4m->luma_bytes), error);
    if (result == Y4M_OK && wanted)
        narrow(y4m, y4m->luma);
    if (result == Y4M_CUT_OFF || result == Y4M_FAILED)
        fail(error, "%s: frame %" PRId64 ": %s", y4m->name, y4m->frame_count,
             result == Y4M_CUT_OFF ? "cut off" : error->message);
    y4m->frame_count++;
    return result;
}

enum y4m_result y4m_read_frame(struct y4m *y4m, struct error *error)
{
    return next_frame(y4m, true, error);
}

enum y4m_result y4m_skip_frame(struct y4m *y4m, struct error *error)
{
    return next_frame(y4m, false, error);
}

static void fit(const struct y4m *y4m, uint8_t *luma, double aspect, const struct image *target)
{
    const struct y4m_format *format = &y4m->format;
    struct image frame = {format->width, format->height, format->width, luma};
    image_fit(&frame, format->aspect, aspect, target);
    if (y4m->has_video_levels)
        levels_expand_video(target);
}

void y4m_fit(const struct y4m *y4m, double aspect, const struct image *target)
{
    fit(y4m, y4m->luma, aspect, target);
}

bool y4m_load(const struct y4m *y4m, int64_t position, double aspect, const struct image *target,
              struct error *error)
{
    uint8_t *luma = allocate(y4m->luma_bytes, 1, error);
    enum y4m_result result =
        luma ? read_exactly(y4m, luma, y4m->luma_bytes, &position, error) : Y4M_FAILED;
    if (result == Y4M_OK) {
        narrow(y4m, luma);
        fit(y4m, luma, aspect, target);
    } else {
        fail(error, "%s: %s", y4m->name,
             result == Y4M_FAILED ? error->message : "it shrank while being read");
    }
    free(luma);
    return result == Y4M_OK;
}
