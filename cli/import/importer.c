#include "cli/import/importer.h"

#include "cli/import/bag_reader.h"
#include "core/base/file.h"
#include "core/base/folder.h"
#include "core/base/grow.h"
#include "core/base/limits.h"
#include "core/base/numbers.h"
#include "core/image/codec.h"
#include "core/image/raw.h"
#include "core/tour/listing.h"
#include "wire/fields.h"
#include "wire/text.h"

#include <csv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Hidden, so that an import that was interrupted is no tour. */
#define SCRATCH ".importing"
#define IMAGES "images"
#define LIST "tour.csv"

/* Raw images are shrunk to twice the usual working height, which leaves room for a crop. */
enum { MOST_ROWS = 480, JPEG_QUALITY = 92, CHECK_SIDE = 16 };

struct importer {
    const struct import *import;
    char scratch[PATH_MAX], images[PATH_MAX], list_path[PATH_MAX];
    struct bag_reader reader;
    FILE *list;
    struct image grey, converted;
    const char **extensions; /* by picture; NULL for one that was left out */
    int pictures, rows, frames, posed, with_odometry;
    struct error first_fault; /* of a picture */
    json_t *notes, *topics;
};

/* To free(). */
static uint8_t *encode_raw(struct importer *importer, const json_t *picture, size_t *size,
                           struct error *error)
{
    struct raw_picture raw = {
        .format = pixel_format_named(field_text(picture, "encoding"), error),
        .width = field_integer(picture, "width"),
        .height = field_integer(picture, "height"),
        .stride = field_integer(picture, "step"),
        .is_big_endian = field_integer(picture, "big_endian"),
        .bytes = importer->reader.bytes,
        .size = importer->reader.size,
    };
    if (!raw.format || !raw_picture_check(&raw, error))
        return NULL;
    raw.limited_range = raw.format->colours == COLOURS_YUV;
    double aspect = (double)raw.width / raw.height;
    int height = MIN(raw.height, MOST_ROWS), width = MAX((int)lround(height * aspect), 1);
    return image_resize(&importer->grey, width, height, error) &&
                   raw_picture_fit(&raw, aspect, 0, &importer->grey, &importer->converted, error)
               ? image_encode_jpeg(&importer->grey, JPEG_QUALITY, size, error)
               : NULL;
}

/* Compressed images are stored as they are, once it is clear that training can read them. */
static const char *check_compressed(struct importer *importer, struct error *error)
{
    const struct bag_reader *reader = &importer->reader;
    if (!image_resize(&importer->grey, CHECK_SIDE, CHECK_SIDE, error) ||
        !image_decode(reader->bytes, reader->size, 0, &importer->grey, error))
        return NULL;
    return reader->bytes[0] == 0xff ? "jpg" : "png"; /* decoding goes by the content */
}

static bool write_picture(const struct importer *importer, const char *extension,
                          const uint8_t *bytes, size_t size, struct error *error)
{
    char name[32], path[PATH_MAX];
    snprintf(name, sizeof name, "%06d.%s", importer->pictures, extension);
    if (!path_join(path, importer->images, name, error))
        return false;
    FILE *file = fopen(path, "wxe");
    bool written = file && fwrite(bytes, 1, size, file) == size;
    return (file && !fclose(file) && written) || fail_at(path, error);
}

static bool take_picture(struct importer *importer, const json_t *picture, struct error *error)
{
    if (importer->pictures == MAX_FRAMES)
        return fail(error, "past the limit of %d frames; lower --fps", MAX_FRAMES);
    struct error fault;
    size_t size = importer->reader.size;
    bool is_raw = json_object_get(picture, "encoding");
    uint8_t *jpeg = is_raw ? encode_raw(importer, picture, &size, &fault) : NULL;
    const char *extension = !is_raw ? check_compressed(importer, &fault) : jpeg ? "jpg" : NULL;
    if (!extension && !*importer->first_fault.message)
        importer->first_fault = fault;
    bool ok = array_grow(&importer->extensions, importer->pictures, sizeof extension, error) &&
              (!extension || write_picture(importer, extension,
                                           jpeg ? jpeg : importer->reader.bytes, size, error));
    if (ok)
        importer->extensions[importer->pictures++] = extension;
    free(jpeg);
    progress_report(&importer->import->progress, "Importing images", field_integer(picture, "done"),
                    field_integer(picture, "total"));
    return ok;
}

/* Returns whether there is one. */
static bool write_pose(FILE *list, const json_t *pose)
{
    for (int i = 0; i < 3; i++)
        if (json_is_array(pose))
            fprintf(list, ",%.4f", json_number_value(json_array_get(pose, i)));
        else
            fputc(',', list);
    return json_is_array(pose);
}

/* Rows come in the order of their pictures. */
static void take_row(struct importer *importer, const json_t *row)
{
    int picture = importer->rows++;
    if (picture >= importer->pictures || !importer->extensions[picture])
        return;
    const char *map = importer->import->map;
    lldiv_t time = lldiv(MAX(field_integer(row, "stamp"), 0), 1000000000);
    fprintf(importer->list, IMAGES "/%06d.%s,%lld.%09lld", picture, importer->extensions[picture],
            time.quot, time.rem);
    importer->frames++;
    importer->posed += write_pose(importer->list, json_object_get(row, "pose"));
    importer->with_odometry += write_pose(importer->list, json_object_get(row, "odometry"));
    if (*map) {
        fputc(',', importer->list);
        csv_fwrite(importer->list, map, strlen(map));
    }
    fputc('\n', importer->list);
}

static bool take_records(struct importer *importer, struct error *error)
{
    bool ok = true;
    while (ok && !importer->topics) {
        json_t *record = bag_reader_next(&importer->reader, error), *value;
        ok = record != NULL;
        if ((value = json_object_get(record, "picture")))
            ok = take_picture(importer, value, error);
        else if ((value = json_object_get(record, "row")))
            take_row(importer, value);
        else if ((value = json_object_get(record, "note")))
            json_array_append(importer->notes, value);
        importer->topics = json_incref(json_object_get(record, "topics"));
        json_decref(record);
    }
    return ok;
}

static bool check_frames(struct importer *importer, struct error *error)
{
    const char *topic = field_text(importer->topics, "image");
    const char *fault = importer->first_fault.message;
    if (!importer->frames)
        return fail(error, "%s: %s", topic, *fault ? fault : "no image can be read");
    if (*fault) {
        struct error text;
        fail(&text, "%s: images left out: %d; the first: %s", topic,
             importer->pictures - importer->frames, fault);
        json_array_append_new(importer->notes, json_text(text.message));
    }
    return true;
}

static bool begin(struct importer *importer, struct error *error)
{
    const struct import *import = importer->import;
    if (!folder_delete(importer->scratch, error) ||
        !path_join(importer->images, importer->scratch, IMAGES, error) ||
        !path_join(importer->list_path, importer->scratch, LIST, error) ||
        !folder_make(importer->images, 0777, error))
        return false;
    if (!(importer->list = fopen(importer->list_path, "wxe")))
        return fail_at(importer->list_path, error);
    fprintf(importer->list, "path,time,x,y,heading,odom_x,odom_y,odom_heading%s\n",
            *import->map ? ",map" : "");
    return bag_reader_start(&importer->reader, import->bags, import->options, importer->scratch,
                            error);
}

/* The list moves last, and only when every picture is on the disk. */
static bool finish(struct importer *importer, char list[PATH_MAX], struct error *error)
{
    const char *folder = importer->import->folder;
    char images[PATH_MAX];
    return path_join(images, folder, IMAGES, error) && path_join(list, folder, LIST, error) &&
           ((!fflush(importer->list) && !ferror(importer->list) &&
             !syncfs(fileno(importer->list)) && !rename(importer->images, images) &&
             !rename(importer->list_path, list)) ||
            fail_at(folder, error));
}

static bool check_is_free(const char *folder, struct error *error)
{
    struct listing listing;
    bool ok = listing_read(&listing, folder, error) &&
              (!listing.count || fail(error, "%s: is not empty; name a new folder", folder));
    listing_free(&listing);
    return ok;
}

json_t *import_bag(const struct import *import, struct error *error)
{
    struct importer importer = {.import = import};
    bool existed = !access(import->folder, F_OK);
    if ((existed && !check_is_free(import->folder, error)) ||
        !path_join(importer.scratch, import->folder, SCRATCH, error))
        return NULL;
    importer.notes = json_array();
    char list[PATH_MAX];
    json_t *result = NULL;
    if (begin(&importer, error) && take_records(&importer, error) &&
        check_frames(&importer, error) && finish(&importer, list, error))
        result = json_pack("{sosisisisOsO}", "tour", json_text(list), "frames", importer.frames,
                           "posed", importer.posed, "with_odometry", importer.with_odometry,
                           "topics", importer.topics, "notes", importer.notes);
    else if (json_array_size(importer.notes))
        fail(error, "%s (%s)", error->message,
             json_string_value(json_array_get(importer.notes, 0)));

    bag_reader_stop(&importer.reader);
    if (importer.list)
        fclose(importer.list);
    folder_delete(importer.scratch, &(struct error){0});
    if (!result && !existed)
        rmdir(import->folder);
    image_free(&importer.grey);
    image_free(&importer.converted);
    free(importer.extensions);
    json_decref(importer.notes);
    json_decref(importer.topics);
    return result;
}
