#include "daemon/teaching/tour_writer.h"

#include "core/base/file.h"
#include "core/base/folder.h"
#include "core/base/numbers.h"
#include "core/image/codec.h"
#include "daemon/teaching/tour_folder.h"
#include "wire/state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { JPEG_QUALITY = 92, DISK_BLOCK = 4096, IMAGE_NAME_BYTES = 16 };

struct tour_writer {
    char hidden[PATH_MAX], visible[PATH_MAX];
    bool is_visible;
    int folder, list; /* descriptors */
    off_t list_size;  /* at the last commit */
    int added, committed;
    int64_t bytes;
    FILE *rows; /* those to commit, in memory */
    char *row_text;
    size_t row_size;
};

static bool fail_writing(const struct tour_writer *writer, struct error *error)
{
    return fail_at(writer->visible, error);
}

static bool write_at(int file, const void *bytes, size_t size, off_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(file, (const char *)bytes + done, size - done, offset + done);
        if (written < 0)
            return false;
        done += written;
    }
    return true;
}

static int create_file(const struct tour_writer *writer, const char *name)
{
    return openat(writer->folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, STATE_FILE_MODE);
}

static bool open_files(struct tour_writer *writer)
{
    if (mkdir(writer->hidden, STATE_FOLDER_MODE))
        return false;
    writer->folder = open(writer->hidden, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (writer->folder < 0)
        return false;
    writer->list = create_file(writer, STATE_TOUR_LIST);
    if (writer->list < 0)
        return false;
    writer->rows = open_memstream(&writer->row_text, &writer->row_size);
    if (writer->rows)
        tour_list_write_header(writer->rows);
    return writer->rows != NULL;
}

struct tour_writer *tour_writer_new(const char *hidden, const char *folder, const char *name,
                                    struct error *error)
{
    struct tour_writer *writer = allocate(1, sizeof *writer, error);
    if (!writer)
        return NULL;
    writer->folder = writer->list = -1;
    snprintf(writer->hidden, sizeof writer->hidden, "%s", hidden);
    snprintf(writer->visible, sizeof writer->visible, "%s", folder);
    if ((open_files(writer) || fail_writing(writer, error)) &&
        tour_folder_set_name(hidden, name, time(NULL), error))
        return writer;
    tour_writer_free(writer);
    return NULL;
}

static const char *image_name(int number, char name[IMAGE_NAME_BYTES])
{
    snprintf(name, IMAGE_NAME_BYTES, "%06d.jpg", number);
    return name;
}

void tour_writer_free(struct tour_writer *writer)
{
    if (!writer)
        return;
    char name[IMAGE_NAME_BYTES];
    for (int number = writer->committed; number <= writer->added; number++)
        unlinkat(writer->folder, image_name(number, name), 0);
    if (writer->rows)
        fclose(writer->rows);
    if (writer->list >= 0)
        close(writer->list);
    if (writer->folder >= 0)
        close(writer->folder);
    if (!writer->is_visible)
        folder_delete(writer->hidden, &(struct error){0});
    free(writer->row_text);
    free(writer);
}

bool tour_writer_add(struct tour_writer *writer, const struct image *image,
                     const struct frame *frame, const char *room, double seconds,
                     struct error *error)
{
    size_t size;
    uint8_t *jpeg = image_encode_jpeg(image, JPEG_QUALITY, &size, error);
    if (!jpeg)
        return false;
    char name[IMAGE_NAME_BYTES];
    int file = create_file(writer, image_name(writer->added, name));
    bool ok = (file >= 0 && write_at(file, jpeg, size, 0)) || fail_writing(writer, error);
    if (ok) {
        /* Starts write-back now, so that the commit's fsync() calls seldom have to wait. */
        sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE);
        tour_list_write_row(writer->rows, name, room, frame, seconds);
        writer->bytes += ROUND_UP(size, DISK_BLOCK);
        writer->added++;
    } else {
        unlinkat(writer->folder, name, 0); /* its space may be what the list needs */
    }
    if (file >= 0)
        close(file);
    free(jpeg);
    return ok;
}

static bool sync_images(const struct tour_writer *writer, struct error *error)
{
    for (int number = writer->committed; number < writer->added; number++) {
        char name[IMAGE_NAME_BYTES];
        int file = openat(writer->folder, image_name(number, name), O_RDONLY | O_CLOEXEC);
        bool ok = (file >= 0 && !fsync(file)) || fail_writing(writer, error);
        if (file >= 0)
            close(file);
        if (!ok)
            return false;
    }
    return !fsync(writer->folder) || fail_writing(writer, error);
}

static bool append_rows(struct tour_writer *writer, struct error *error)
{
    if (fflush(writer->rows) ||
        !write_at(writer->list, writer->row_text, writer->row_size, writer->list_size) ||
        fdatasync(writer->list)) {
        fail_writing(writer, error);
        if (ftruncate(writer->list, writer->list_size))
            writer->committed = writer->added; /* rows may remain, so their images must */
        return false;
    }
    writer->list_size += (off_t)writer->row_size;
    writer->committed = writer->added;
    return !fseek(writer->rows, 0, SEEK_SET) || fail_writing(writer, error);
}

bool tour_writer_commit(struct tour_writer *writer, struct error *error)
{
    if (writer->committed == writer->added)
        return true;
    if (!sync_images(writer, error) || !append_rows(writer, error))
        return false;
    if (writer->is_visible)
        return true;
    writer->is_visible = !rename(writer->hidden, writer->visible);
    return writer->is_visible ? file_sync_parent(writer->visible, error)
                              : fail_writing(writer, error);
}

int tour_writer_uncommitted(const struct tour_writer *writer)
{
    return writer->added - writer->committed;
}

int64_t tour_writer_bytes(const struct tour_writer *writer)
{
    return writer->bytes;
}
