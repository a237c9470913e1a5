#include "cli/backup/archive.h"

#include "core/base/numbers.h"
#include "wire/fields.h"
#include "wire/state.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#define FIRST_ENTRY "roomd-backup.json"
#define LAST_ENTRY "roomd-backup.xxh3"

enum { FORMAT_VERSION = 1, BLOCK_BYTES = 256 << 10, CHECKSUM_BYTES = 17 };

struct backup_writer {
    struct archive *archive;
    const char *path;
    XXH3_state_t *hash;
    struct backup_totals totals;
    uint8_t block[BLOCK_BYTES];
};

static bool archive_failed(struct archive *archive, const char *path, struct error *error)
{
    const char *text = archive_error_string(archive);
    int cause = archive_errno(archive);
    return fail(error, "%s: %s", path, cause > 0 ? strerror(cause) : text ? text : "failed");
}

static void hash_name(XXH3_state_t *hash, const char *name)
{
    XXH3_64bits_update(hash, name, strlen(name) + 1);
}

static const char *checksum_text(const XXH3_state_t *hash, char text[CHECKSUM_BYTES + 1])
{
    snprintf(text, CHECKSUM_BYTES + 1, "%016" PRIx64 "\n", (uint64_t)XXH3_64bits_digest(hash));
    return text;
}

static bool write_header(struct backup_writer *writer, const char *name, int64_t size,
                         time_t modified, struct error *error)
{
    struct archive_entry *entry = archive_entry_new();
    if (!entry)
        return fail(error, "out of memory");
    archive_entry_copy_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | STATE_FILE_MODE);
    archive_entry_set_size(entry, size);
    archive_entry_set_mtime(entry, modified, 0);
    int result = archive_write_header(writer->archive, entry);
    archive_entry_free(entry);
    hash_name(writer->hash, name);
    return result == ARCHIVE_OK || archive_failed(writer->archive, writer->path, error);
}

static bool write_data(struct backup_writer *writer, const void *bytes, size_t size,
                       struct error *error)
{
    XXH3_64bits_update(writer->hash, bytes, size);
    return archive_write_data(writer->archive, bytes, size) == (la_ssize_t)size ||
           archive_failed(writer->archive, writer->path, error);
}

static bool write_text(struct backup_writer *writer, const char *name, const char *text,
                       struct error *error)
{
    return write_header(writer, name, (int64_t)strlen(text), time(NULL), error) &&
           write_data(writer, text, strlen(text), error);
}

struct backup_writer *backup_writer_new(int descriptor, const char *path, struct error *error)
{
    struct backup_writer *writer = allocate(1, sizeof *writer, error);
    if (!writer)
        return NULL;
    writer->path = path;
    writer->archive = archive_write_new();
    writer->hash = XXH3_createState();
    char format[96];
    snprintf(format, sizeof format, "{\"v\":%d,\"version\":\"" ROOMD_VERSION "\"}\n",
             FORMAT_VERSION);
    if (!writer->archive || !writer->hash || XXH3_64bits_reset(writer->hash))
        fail(error, "out of memory");
    else if (archive_write_set_format_gnutar(writer->archive) ||
             archive_write_set_bytes_per_block(writer->archive, BLOCK_BYTES) ||
             archive_write_set_bytes_in_last_block(writer->archive, 1) ||
             archive_write_open_fd(writer->archive, descriptor))
        archive_failed(writer->archive, path, error);
    else if (write_text(writer, FIRST_ENTRY, format, error))
        return writer;
    backup_writer_free(writer);
    return NULL;
}

void backup_writer_free(struct backup_writer *writer)
{
    if (!writer)
        return;
    archive_write_free(writer->archive);
    XXH3_freeState(writer->hash);
    free(writer);
}

bool backup_writer_add(struct backup_writer *writer, const char *name, int file, const char *source,
                       struct error *error)
{
    struct stat status;
    if (fstat(file, &status))
        return fail_at(source, error);
    bool ok = write_header(writer, name, status.st_size, status.st_mtime, error);
    for (off_t done = 0; ok && done < status.st_size;) {
        ssize_t got = pread(file, writer->block, MIN(BLOCK_BYTES, status.st_size - done), done);
        if (got <= 0)
            return got ? fail_at(source, error)
                       : fail(error, "%s: shrank while being read", source);
        ok = write_data(writer, writer->block, got, error);
        done += got;
    }
    writer->totals.files++;
    writer->totals.bytes += status.st_size;
    return ok;
}

bool backup_writer_finish(struct backup_writer *writer, struct backup_totals *totals,
                          struct error *error)
{
    char checksum[CHECKSUM_BYTES + 1];
    *totals = writer->totals;
    return write_text(writer, LAST_ENTRY, checksum_text(writer->hash, checksum), error) &&
           (!archive_write_close(writer->archive) ||
            archive_failed(writer->archive, writer->path, error));
}

struct reader {
    struct archive *archive;
    struct archive_entry *entry;
    const char *path, *name; /* of the archive, and of the entry */
    int file;
    size_t size;
    XXH3_state_t *hash;
};

static bool is_damaged(const struct reader *reader, struct error *error)
{
    const char *cause = archive_error_string(reader->archive);
    return fail(error, "%s: the backup is damaged or cut off%s%s", reader->path, cause ? ": " : "",
                cause ? cause : "");
}

static bool next_entry(struct reader *reader)
{
    return archive_read_next_header(reader->archive, &reader->entry) == ARCHIVE_OK &&
           (reader->name = archive_entry_pathname(reader->entry));
}

static void reader_close(struct reader *reader)
{
    archive_read_free(reader->archive);
    XXH3_freeState(reader->hash);
    if (reader->file >= 0)
        close(reader->file);
}

/* Close it after a failure too. */
static bool reader_open(struct reader *reader, const char *path, struct error *error)
{
    *reader =
        (struct reader){.archive = archive_read_new(), .path = path, .hash = XXH3_createState()};
    if ((reader->file = file_open_regular(path, &reader->size, error)) < 0)
        return false;
    if (!reader->archive || !reader->hash || XXH3_64bits_reset(reader->hash))
        return fail(error, "out of memory");
    return (!archive_read_support_format_tar(reader->archive) &&
            !archive_read_support_filter_gzip(reader->archive) &&
            !archive_read_support_filter_xz(reader->archive) &&
            !archive_read_support_filter_zstd(reader->archive) &&
            !archive_read_open_fd(reader->archive, reader->file, BLOCK_BYTES) &&
            next_entry(reader) && !strcmp(reader->name, FIRST_ENTRY)) ||
           fail(error, "%s: not a backup made by 'roomctl backup'", path);
}

bool backup_is_one(const char *path)
{
    struct reader reader;
    bool is_one = reader_open(&reader, path, &(struct error){0});
    reader_close(&reader);
    return is_one;
}

static bool check_format(struct reader *reader, struct error *error)
{
    char text[1024];
    la_ssize_t size = archive_read_data(reader->archive, text, sizeof text);
    json_t *format = size > 0 ? json_loadb(text, size, 0, NULL) : NULL;
    int64_t version = field_integer(format, "v");
    json_decref(format);
    if (version < 1)
        return is_damaged(reader, error);
    hash_name(reader->hash, FIRST_ENTRY);
    XXH3_64bits_update(reader->hash, text, size);
    return version <= FORMAT_VERSION ||
           fail(error, "%s: made by a newer release of roomd", reader->path);
}

/* Links are never made, so a name without ".." cannot lead out of the folder. */
static bool belongs_in_state(const struct reader *reader)
{
    struct archive_entry *entry = reader->entry;
    const char *name = reader->name;
    bool is_plain = archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry) &&
                    !archive_entry_sparse_count(entry);
    bool is_taught = !strncmp(name, STATE_TOURS "/", strlen(STATE_TOURS "/")) &&
                     !strstr(name, "/../") && strcmp(strrchr(name, '/'), "/..") != 0;
    return is_plain &&
           (is_taught || !strcmp(name, STATE_MODEL) || !strcmp(name, STATE_PREVIOUS_MODEL) ||
            !strcmp(name, STATE_PLACES) || !strcmp(name, STDIN_PLACES));
}

/* To fclose(). */
static FILE *create_file(const char *folder, const char *name, struct error *error)
{
    char path[PATH_MAX], parent[PATH_MAX];
    if (!path_join(path, folder, name, error) ||
        !folder_make(dirname(memcpy(parent, path, sizeof path)), STATE_FOLDER_MODE, error))
        return NULL;
    FILE *file = fopen(path, "wxe");
    if (!file)
        fail_at(path, error);
    return file;
}

static bool read_entry(struct reader *reader, const char *folder, struct error *error)
{
    if (!belongs_in_state(reader))
        return fail(error, "%s: has an entry that no backup has: %s", reader->path, reader->name);
    FILE *file = folder ? create_file(folder, reader->name, error) : NULL;
    if (folder && !file)
        return false;
    hash_name(reader->hash, reader->name);
    const void *block;
    size_t size;
    int result = ARCHIVE_OK;
    bool written = true;
    while (written &&
           !(result = archive_read_data_block(reader->archive, &block, &size, &(la_int64_t){0}))) {
        XXH3_64bits_update(reader->hash, block, size);
        written = !file || fwrite(block, 1, size, file) == size;
    }
    if ((file && fclose(file)) || !written)
        return fail_at(folder, error);
    return result == ARCHIVE_EOF || is_damaged(reader, error);
}

static bool check_sum(struct reader *reader, struct error *error)
{
    char stored[CHECKSUM_BYTES + 1] = "", found[CHECKSUM_BYTES + 1];
    archive_read_data(reader->archive, stored, CHECKSUM_BYTES);
    return !strcmp(stored, checksum_text(reader->hash, found)) || is_damaged(reader, error);
}

bool backup_unpack(const char *path, const char *folder, struct backup_totals *totals,
                   struct error *error)
{
    struct reader reader;
    *totals = (struct backup_totals){0};
    bool ok = reader_open(&reader, path, error) && check_format(&reader, error);
    while (ok && (ok = next_entry(&reader) || is_damaged(&reader, error)) &&
           strcmp(reader.name, LAST_ENTRY) != 0) {
        ok = read_entry(&reader, folder, error);
        totals->files++;
        totals->bytes += archive_entry_size(reader.entry);
    }
    ok = ok && check_sum(&reader, error);
    reader_close(&reader);
    return ok;
}
