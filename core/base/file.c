#include "core/base/file.h"

#include "core/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool path_join(char path[PATH_MAX], const char *folder, const char *name, struct error *error)
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX ||
           fail(error, "%.100s...: %s", folder, strerror(ENAMETOOLONG));
}

int file_open_regular(const char *path, size_t *size, struct error *error)
{
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (file < 0 || fstat(file, &status)) {
        fail_at(path, error);
    } else if (!S_ISREG(status.st_mode)) {
        fail(error, "%s: %s", path, S_ISDIR(status.st_mode) ? "is a folder" : "not a regular file");
    } else {
        *size = status.st_size;
        return file;
    }
    if (file >= 0)
        close(file);
    return -1;
}

bool file_read_start(int file, void *bytes, size_t size, struct error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(file, (uint8_t *)bytes + done, size - done, done);
        if (got <= 0)
            return fail(error, "%s", got ? strerror(errno) : "it shrank while being read");
        done += got;
    }
    return true;
}

uint8_t *file_read(const char *path, size_t limit, size_t *size, struct error *error)
{
    int file = file_open_regular(path, size, error);
    if (file < 0)
        return NULL;
    uint8_t *bytes = NULL;
    if (*size > limit)
        fail(error, "larger than the limit of %zu KiB", limit >> 10);
    else
        bytes = allocate(*size + 1, 1, error);
    if (!bytes || !file_read_start(file, bytes, *size, error)) {
        fail(error, "%s: %s", path, error->message);
        free(bytes);
        bytes = NULL;
    }
    close(file);
    return bytes;
}

static const char *parent_of(const char *path, char buffer[PATH_MAX])
{
    snprintf(buffer, PATH_MAX, "%s", path);
    return dirname(buffer);
}

bool file_sync_parent(const char *path, struct error *error)
{
    char buffer[PATH_MAX];
    int folder = open(parent_of(path, buffer), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool ok = (folder >= 0 && !fsync(folder)) || fail_at(path, error);
    if (folder >= 0)
        close(folder);
    return ok;
}

static bool write_all(int file, const uint8_t *bytes, size_t size)
{
    for (ssize_t written; size; bytes += written, size -= written)
        if ((written = write(file, bytes, size)) < 0)
            return false;
    return true;
}

static bool write_through(const char *path, const void *bytes, size_t size, struct error *error)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    bool ok = (file >= 0 && write_all(file, bytes, size)) || fail_at(path, error);
    if (file >= 0)
        close(file);
    return ok;
}

bool file_replace(const char *path, const void *bytes, size_t size, mode_t mode,
                  struct error *error)
{
    struct stat status;
    if (!stat(path, &status) && !S_ISREG(status.st_mode))
        return write_through(path, bytes, size, error);

    char resolved[PATH_MAX], temporary[PATH_MAX + 32];
    const char *target = realpath(path, resolved) ? resolved : path;
    snprintf(temporary, sizeof temporary, "%s.%" PRIx64 ".part", target,
             (uint64_t)clock_nanoseconds(CLOCK_REALTIME));
    int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0)
        return fail_at(path, error);
    bool ok = (write_all(file, bytes, size) && !fsync(file) && !rename(temporary, target)) ||
              fail_at(path, error);
    close(file);
    if (!ok)
        unlink(temporary);
    return ok && file_sync_parent(target, error);
}

bool file_check_writable(const char *path, struct error *error)
{
    char buffer[PATH_MAX];
    struct stat status;
    bool exists = !stat(path, &status);
    if (!exists && errno != ENOENT)
        return fail_at(path, error);
    if (exists && S_ISDIR(status.st_mode))
        return fail(error, "%s: is a folder", path);
    const char *written = exists && !S_ISREG(status.st_mode) ? path : parent_of(path, buffer);
    return !access(written, W_OK) || fail_at(path, error);
}

bool folder_make(const char *path, mode_t mode, struct error *error)
{
    char buffer[PATH_MAX];
    struct stat status;
    if (!stat(path, &status))
        return S_ISDIR(status.st_mode) || fail(error, "%s: not a folder", path);
    if (errno != ENOENT)
        return fail_at(path, error);
    if (!folder_make(parent_of(path, buffer), mode, error))
        return false;
    return !mkdir(path, mode) || errno == EEXIST || fail_at(path, error);
}
