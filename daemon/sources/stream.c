#include "daemon/sources/stream.h"

#include "core/base/clock.h"
#include "core/base/numbers.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WANTED_BUFFERS = 4 };

/* A driver's time may be anything, and must still fit as nanoseconds. */
#define LATEST_SECOND (INT64_C(1) << 33)

struct stream {
    const char *path;
    struct video_node node;
    struct camera_mode mode;
    struct v4l2_pix_format format; /* of the first plane, which holds the brightness */
    uint32_t buffer_count;
    struct {
        uint8_t *bytes;
        size_t size;
    } maps[VIDEO_MAX_FRAME];
};

/* A buffer as the single-planar and the multiplanar calls both take it. */
struct exchange {
    struct v4l2_buffer buffer;
    struct v4l2_plane planes[VIDEO_MAX_PLANES];
};

static bool is_multiplanar(const struct stream *stream)
{
    return V4L2_TYPE_IS_MULTIPLANAR(stream->node.buffer_type);
}

static bool ask(const struct stream *stream, unsigned long request, void *argument)
{
    return TEMP_FAILURE_RETRY(ioctl(stream->node.descriptor, request, argument)) == 0;
}

/* Leaves the answer in planes[0] for either kind of device. */
static bool ask_buffer(const struct stream *stream, unsigned long request, uint32_t index,
                       struct exchange *exchange)
{
    *exchange = (struct exchange){
        .buffer = {.index = index, .type = stream->node.buffer_type, .memory = V4L2_MEMORY_MMAP}};
    struct v4l2_buffer *buffer = &exchange->buffer;
    if (is_multiplanar(stream)) {
        buffer->m.planes = exchange->planes;
        buffer->length = VIDEO_MAX_PLANES;
    }
    if (!ask(stream, request, buffer))
        return false;
    if (!is_multiplanar(stream))
        exchange->planes[0] = (struct v4l2_plane){.bytesused = buffer->bytesused,
                                                  .length = buffer->length,
                                                  .m.mem_offset = buffer->m.offset};
    return true;
}

static struct v4l2_pix_format first_plane(const struct v4l2_format *format)
{
    if (!V4L2_TYPE_IS_MULTIPLANAR(format->type))
        return format->fmt.pix;
    const struct v4l2_pix_format_mplane *all = &format->fmt.pix_mp;
    return (struct v4l2_pix_format){
        .width = all->width,
        .height = all->height,
        .pixelformat = all->pixelformat,
        .field = all->field,
        .bytesperline = all->plane_fmt[0].bytesperline,
        .sizeimage = all->plane_fmt[0].sizeimage,
        .colorspace = all->colorspace,
        .quantization = all->quantization,
    };
}

static bool choose_mode(struct stream *stream, const struct camera_mode *wish,
                        struct camera_fault *fault)
{
    struct camera_modes modes;
    camera_modes_list(stream->node.descriptor, stream->node.buffer_type, wish, &modes);
    const struct camera_mode *best = camera_modes_choose(&modes, wish);
    if (best) {
        stream->mode = *best;
        return true;
    }
    fault->state = SOURCE_UNSUPPORTED;
    if (modes.count == 0)
        return fail(&fault->error, "%s offers no format: if it is a virtual camera, start its feed",
                    stream->path);
    struct camera_mode named = {wish->fourcc, wish->width, wish->height, 0};
    return fail(&fault->error, "%s has no mode %s: set one that 'roomctl cameras --modes' lists",
                stream->path, camera_mode_name(&named).text);
}

static bool set_format(struct stream *stream, struct camera_fault *fault)
{
    struct camera_mode *mode = &stream->mode;
    struct v4l2_format format = {.type = stream->node.buffer_type};
    /* If the camera is in this mode already, whatever else was set up with it stays. Both kinds
     * of format start with these four fields. */
    struct v4l2_pix_format *asked = &format.fmt.pix;
    if (!ask(stream, VIDIOC_G_FMT, &format) || asked->pixelformat != mode->fourcc ||
        asked->width != mode->width || asked->height != mode->height)
        format = (struct v4l2_format){
            .type = stream->node.buffer_type,
            .fmt.pix = {.width = mode->width,
                        .height = mode->height,
                        .pixelformat = mode->fourcc,
                        .field = V4L2_FIELD_NONE},
        };
    if (!ask(stream, VIDIOC_S_FMT, &format))
        return camera_fault_from_errno(fault, stream->path, "take a format");
    stream->format = first_plane(&format);
    mode->fourcc = stream->format.pixelformat;
    mode->width = stream->format.width;
    mode->height = stream->format.height;
    return true;
}

/* After the format, which may reset the rate. A camera that refuses is thinned all the same. */
static void set_rate(struct stream *stream)
{
    struct v4l2_streamparm settings = {.type = stream->node.buffer_type};
    struct v4l2_fract *interval = &settings.parm.capture.timeperframe;
    double wanted = stream->mode.fps;
    stream->mode.fps = 0;
    if (!ask(stream, VIDIOC_G_PARM, &settings))
        return;
    if (wanted > 0 && settings.parm.capture.capability & V4L2_CAP_TIMEPERFRAME) {
        struct v4l2_fract before = *interval;
        *interval = (struct v4l2_fract){1000, lround(1000 * wanted)};
        if (!ask(stream, VIDIOC_S_PARM, &settings))
            *interval = before;
    }
    if (interval->numerator)
        stream->mode.fps = (double)interval->denominator / interval->numerator;
}

static bool map_buffers(struct stream *stream, struct camera_fault *fault)
{
    struct v4l2_requestbuffers request = {
        .count = WANTED_BUFFERS, .type = stream->node.buffer_type, .memory = V4L2_MEMORY_MMAP};
    if (!ask(stream, VIDIOC_REQBUFS, &request))
        return camera_fault_from_errno(fault, stream->path, "give buffers");
    for (uint32_t i = 0; i < MIN(request.count, VIDEO_MAX_FRAME); i++) {
        struct exchange exchange;
        if (!ask_buffer(stream, VIDIOC_QUERYBUF, i, &exchange))
            return camera_fault_from_errno(fault, stream->path, "give buffers");
        /* Writable because libv4lconvert unpacks some formats in place. */
        void *bytes = mmap(NULL, exchange.planes[0].length, PROT_READ | PROT_WRITE, MAP_SHARED,
                           stream->node.descriptor, exchange.planes[0].m.mem_offset);
        if (bytes == MAP_FAILED)
            return camera_fault_from_errno(fault, stream->path, "map its buffers");
        stream->maps[i].bytes = bytes;
        stream->maps[i].size = exchange.planes[0].length;
        stream->buffer_count++;
        if (!stream_give_back(stream, i, fault))
            return false;
    }
    return true;
}

static bool start(struct stream *stream, struct camera_fault *fault)
{
    if (ask(stream, VIDIOC_STREAMON, &stream->node.buffer_type))
        return true;
    if (!stream->node.needs_pipeline || (errno != EINVAL && errno != EPIPE && errno != ENOLINK))
        return camera_fault_from_errno(fault, stream->path, "start streaming");
    fault->state = SOURCE_UNSUPPORTED;
    return fail(&fault->error,
                "%s streams only through libcamera, like a Raspberry Pi camera: pipe its frames "
                "as Y4M into 'roomd --source -', or push them to a zmq: source",
                stream->path);
}

struct stream *stream_open(const char *path, const struct camera_mode *wish,
                           struct camera_fault *fault)
{
    fault->state = SOURCE_FAULTY;
    struct stream *stream = allocate(1, sizeof *stream, &fault->error);
    if (!stream)
        return NULL;
    stream->path = path;
    if (video_node_open(&stream->node, path, fault) && choose_mode(stream, wish, fault) &&
        set_format(stream, fault)) {
        set_rate(stream);
        if (map_buffers(stream, fault) && start(stream, fault))
            return stream;
    }
    stream_free(stream);
    return NULL;
}

void stream_free(struct stream *stream)
{
    if (!stream)
        return;
    /* With the last mapping and the descriptor gone, the kernel stops the stream. */
    for (uint32_t i = 0; i < stream->buffer_count; i++)
        munmap(stream->maps[i].bytes, stream->maps[i].size);
    if (stream->node.descriptor >= 0)
        close(stream->node.descriptor);
    free(stream);
}

int stream_descriptor(const struct stream *stream)
{
    return stream->node.descriptor;
}

const struct camera_mode *stream_mode(const struct stream *stream)
{
    return &stream->mode;
}

const struct v4l2_pix_format *stream_format(const struct stream *stream)
{
    return &stream->format;
}

enum take_result stream_take(struct stream *stream, struct stream_buffer *buffer,
                             struct camera_fault *fault)
{
    struct exchange exchange;
    bool taken = ask_buffer(stream, VIDIOC_DQBUF, 0, &exchange);
    if (!taken && errno == EAGAIN)
        return TAKE_NONE;
    uint32_t index = exchange.buffer.index;
    if (!taken || index >= stream->buffer_count) {
        errno = taken ? ERANGE : errno;
        camera_fault_from_errno(fault, stream->path, "deliver a frame");
        return TAKE_FAILED;
    }
    size_t end = MIN(exchange.planes[0].bytesused, stream->maps[index].size);
    size_t offset = MIN(exchange.planes[0].data_offset, end);
    struct timeval time = exchange.buffer.timestamp;
    *buffer = (struct stream_buffer){
        .index = index,
        .bytes = stream->maps[index].bytes + offset,
        .size = end - offset,
        .flagged = exchange.buffer.flags & V4L2_BUF_FLAG_ERROR,
        .stamp =
            CLAMP(time.tv_sec, 0, LATEST_SECOND) * NANOSECONDS_PER_SECOND + time.tv_usec * 1000,
    };
    return TAKE_BUFFER;
}

bool stream_give_back(struct stream *stream, uint32_t index, struct camera_fault *fault)
{
    struct exchange exchange;
    return ask_buffer(stream, VIDIOC_QBUF, index, &exchange) ||
           camera_fault_from_errno(fault, stream->path, "take a buffer back");
}
