/* Videos in a tour. Training reads frames in any order from many threads. A Y4M file allows that
 * as it is. Any other video is decoded once, and the frames that thinning keeps are spooled as
 * JPEG to a temporary file that has no name, so that it goes however the program ends. */
#include "core/base/file.h"
#include "core/base/grow.h"
#include "core/image/codec.h"
#include "core/image/y4m.h"
#include "core/tour/builder.h"
#include "core/tour/ffmpeg.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { SPOOL_QUALITY = 95 };

struct video {
    struct clip clip;
    int file;             /* the Y4M file, or the tour's spool */
    struct y4m *y4m;      /* kept only for a Y4M file */
    double stored_aspect; /* of the spooled pixels, which need not be square */
};

/* Notes where the frame just read or skipped can be found again. */
typedef bool frame_keeper(struct video *video, struct y4m *y4m, int64_t *position,
                          struct error *error);

static bool add_frames(struct builder *builder, struct video *video, struct y4m *y4m, int room,
                       frame_keeper *keep, struct error *error)
{
    if (y4m_read_header(y4m, error) != Y4M_OK)
        return false;
    const struct y4m_format *format = y4m_format(y4m);
    video->clip.aspect = format->aspect;
    video->stored_aspect = (double)format->width / format->height;
    builder_cut(builder);
    double start = builder_now(builder);
    for (struct origin origin = {.clip = &video->clip};; origin.number++) {
        /* Thinning is asked first, to skip unwanted pixels, and forgets if there is no frame. */
        struct builder before = *builder;
        bool wanted =
            builder_offer(builder, format->fps > 0 ? start + origin.number / format->fps : NAN);
        enum y4m_result result =
            wanted && !video->y4m ? y4m_read_frame(y4m, error) : y4m_skip_frame(y4m, error);
        if (result != Y4M_OK) {
            *builder = before;
            builder_cut(builder);
            if (result == Y4M_CUT_OFF)
                builder_notice(builder, "%s, and left out", error->message);
            return result != Y4M_FAILED &&
                   (origin.number || fail(error, "%s: has no frames", video->clip.name));
        }
        if (wanted && (!keep(video, y4m, &origin.position, error) ||
                       !builder_add(builder, (struct frame){.room = room}, origin, error)))
            return false;
    }
}

static bool keep_in_place(struct video *video, struct y4m *y4m, int64_t *position,
                          struct error *error)
{
    (void)video;
    (void)error;
    *position = y4m_position(y4m);
    return true;
}

static bool read_in_place(const struct clip *clip, int64_t position, double aspect,
                          const struct image *target, struct error *error)
{
    return y4m_load(((const struct video *)clip)->y4m, position, aspect, target, error);
}

static void close_y4m_file(struct clip *clip)
{
    struct video *video = (struct video *)clip;
    y4m_free(video->y4m);
    close(video->file);
}

bool read_y4m_file(struct builder *builder, const char *path, int room, struct error *error)
{
    struct video *video = builder_clip(builder, sizeof *video, path, error);
    if (!video || (video->file = file_open_regular(path, &(size_t){0}, error)) < 0)
        return false;
    video->clip.read = read_in_place;
    video->clip.close = close_y4m_file;
    return (video->y4m = y4m_new(video->file, -1, path, error)) &&
           add_frames(builder, video, video->y4m, room, keep_in_place, error);
}

/* Not /tmp, which is often memory. */
static const char *spool_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/var/tmp";
}

static bool fail_to_spool(const char *path, const char *cause, struct error *error)
{
    return fail(error, "%s: cannot keep its frames in %s (set TMPDIR to change that): %s", path,
                spool_folder(), cause);
}

static bool open_spool(struct tour_files *files, const char *path, struct error *error)
{
    if (files->spool >= 0)
        return true;
    char *name = text_format(error, "%s/roomd-XXXXXX", spool_folder());
    if (name && (files->spool = mkostemp(name, O_CLOEXEC)) >= 0)
        unlink(name);
    else
        fail_to_spool(path, strerror(errno), error);
    free(name);
    return files->spool >= 0;
}

/* A spooled frame is its size and then its JPEG. */
static bool keep_in_spool(struct video *video, struct y4m *y4m, int64_t *position,
                          struct error *error)
{
    struct image frame;
    if (!image_new(&frame, y4m_format(y4m)->width, y4m_format(y4m)->height, error))
        return false;
    y4m_fit(y4m, 0, &frame);
    size_t size;
    uint8_t *jpeg = image_encode_jpeg(&frame, SPOOL_QUALITY, &size, error);
    image_free(&frame);
    if (!jpeg)
        return false;
    *position = lseek(video->file, 0, SEEK_CUR);
    ssize_t written = writev(video->file, (struct iovec[]){{&size, sizeof size}, {jpeg, size}}, 2);
    bool ok = written == (ssize_t)(sizeof size + size) ||
              fail_to_spool(video->clip.name, strerror(written < 0 ? errno : ENOSPC), error);
    free(jpeg);
    return ok;
}

static bool read_from_spool(const struct clip *clip, int64_t position, double aspect,
                            const struct image *target, struct error *error)
{
    const struct video *video = (const struct video *)clip;
    size_t size;
    uint8_t *jpeg = NULL;
    bool ok = (pread(video->file, &size, sizeof size, position) == sizeof size &&
               (jpeg = allocate(size, 1, error)) &&
               pread(video->file, jpeg, size, position + sizeof size) == (ssize_t)size) ||
              fail_to_spool(clip->name, strerror(errno), error);
    ok =
        ok && image_decode(jpeg, size, aspect * video->stored_aspect / clip->aspect, target, error);
    free(jpeg);
    return ok;
}

bool read_video_file(struct builder *builder, const char *path, int room, struct error *error)
{
    struct video *video = builder_clip(builder, sizeof *video, path, error);
    int file = video ? file_open_regular(path, &(size_t){0}, error) : -1;
    struct ffmpeg ffmpeg;
    if (file < 0 || close(file) || !open_spool(builder->tour->files, path, error) ||
        !ffmpeg_start(&ffmpeg, path, error))
        return false;
    video->file = builder->tour->files->spool;
    video->clip.read = read_from_spool;
    struct y4m *y4m = y4m_new(ffmpeg.output, -1, path, error);
    bool ok = y4m && add_frames(builder, video, y4m, room, keep_in_spool, error);
    bool has_header = y4m && y4m_format(y4m)->width;
    y4m_free(y4m);

    struct error complaint;
    bool succeeded = ffmpeg_finish(&ffmpeg, &complaint);
    /* When we stop reading early ffmpeg fails too, but ours is the cause to report. */
    if (!succeeded && (ok || !has_header))
        return fail(error, "%s: ffmpeg cannot read it: %s", path,
                    *complaint.message ? complaint.message : "it stopped without a message");
    if (ok && *complaint.message)
        builder_notice(builder, "%s: damaged, so frames may be missing: %s", path,
                       complaint.message);
    return ok;
}
