#include "core/image/orientation.h"

#include <libexif/exif-data.h>
#include <libyuv/rotate.h>
#include <stdlib.h>
#include <string.h>

int orientation_from_exif(const uint8_t *block, size_t size)
{
    /* libexif needs the signature, which PNG leaves out and WebP may. */
    const bool is_signed =
        size >= sizeof EXIF_SIGNATURE && !memcmp(block, EXIF_SIGNATURE, sizeof EXIF_SIGNATURE);
    const size_t added = is_signed ? 0 : sizeof EXIF_SIGNATURE;
    uint8_t *copy = malloc(added + size);
    ExifData *exif = copy ? exif_data_new() : NULL;
    if (!exif) {
        free(copy);
        return 0;
    }
    memcpy(mempcpy(copy, EXIF_SIGNATURE, added), block, size);
    exif_data_unset_option(exif, EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
    exif_data_load_data(exif, copy, added + size);
    free(copy);
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    int orientation = 0;
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= sizeof(ExifShort))
        orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif));
    exif_data_unref(exif);
    return orientation <= 8 ? orientation : 0;
}

bool orientation_swaps_sides(int orientation)
{
    return orientation >= 5;
}

bool orientation_undo(struct image *image, int orientation, struct error *error)
{
    static const struct {
        bool flip_first; /* top to bottom */
        enum RotationMode turn;
    } moves[] = {
        [2] = {true, kRotate180},  [3] = {false, kRotate180}, [4] = {true, kRotate0},
        [5] = {true, kRotate90},   [6] = {false, kRotate90},  [7] = {true, kRotate270},
        [8] = {false, kRotate270},
    };
    if (orientation <= 1)
        return true;
    bool swaps = orientation_swaps_sides(orientation);
    struct image upright;
    if (!image_new(&upright, swaps ? image->height : image->width,
                   swaps ? image->width : image->height, error))
        return false;
    RotatePlane(image->pixels, image->stride, upright.pixels, upright.stride, image->width,
                moves[orientation].flip_first ? -image->height : image->height,
                moves[orientation].turn);
    image_free(image);
    *image = upright;
    return true;
}
