/* JPEG through libjpeg-turbo, which also supplies the Huffman tables that webcams leave out. */
#include "core/base/numbers.h"
#include "core/image/codec.h"
#include "core/image/formats.h"
#include "core/image/orientation.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>
/* After jpeglib.h, whose settings decide the message codes. */
#include <jerror.h>

/* Encoders write about ten. Each costs a pass over the picture, however few bytes it has. */
enum { MAX_SCANS = 200 };

struct trap {
    struct jpeg_error_mgr manager; /* first, so that libjpeg's pointer to it is one to the trap */
    jmp_buf escape;
    struct error *error;
    bool needs_end_marker;
};

static void give_up(j_common_ptr codec)
{
    struct trap *trap = (struct trap *)codec->err;
    char message[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, message);
    if (codec->err->msg_code == JWRN_JPEG_EOF || codec->err->msg_code == JWRN_HIT_MARKER)
        fail(trap->error, "the JPEG is cut off");
    else
        fail(trap->error, "bad JPEG: %s", message);
    longjmp(trap->escape, 1);
}

/* libjpeg only warns of lost pixels, and paints them grey. */
static void judge_warning(j_common_ptr codec, int level)
{
    const struct trap *trap = (struct trap *)codec->err;
    int code = codec->err->msg_code;
    bool harmless = level >= 0 || code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                    code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL ||
                    (code == JWRN_JPEG_EOF && !trap->needs_end_marker);
    if (!harmless)
        give_up(codec);
}

static struct jpeg_error_mgr *trap_set(struct trap *trap, struct error *error)
{
    jpeg_std_error(&trap->manager);
    trap->manager.error_exit = give_up;
    trap->manager.emit_message = judge_warning;
    trap->error = error;
    trap->needs_end_marker = true;
    return &trap->manager;
}

static void limit_scans(j_common_ptr codec)
{
    struct trap *trap = (struct trap *)codec->err;
    if (((j_decompress_ptr)codec)->input_scan_number > MAX_SCANS) {
        fail(trap->error, "the JPEG is past the limit of %d scans", MAX_SCANS);
        longjmp(trap->escape, 1);
    }
}

static int find_orientation(const struct jpeg_decompress_struct *decoder)
{
    for (jpeg_saved_marker_ptr marker = decoder->marker_list; marker; marker = marker->next)
        if (marker->data_length > sizeof EXIF_SIGNATURE &&
            !memcmp(marker->data, EXIF_SIGNATURE, sizeof EXIF_SIGNATURE))
            return orientation_from_exif(marker->data, marker->data_length);
    return 0;
}

/* The largest of 1, 2, 4 and 8, the reductions with fast transforms, that still covers the target
 * after cropping. */
static int reduction_for(const struct decoding *decoding)
{
    bool swaps = orientation_swaps_sides(decoding->orientation);
    double width = swaps ? decoding->height : decoding->width;
    double height = swaps ? decoding->width : decoding->height;
    const struct framing *wanted = decoding->wanted;
    if (wanted->aspect > 0 && !image_aspects_match(width / height, wanted->aspect)) {
        width = MIN(width, height * wanted->aspect + 0.5);
        height = MIN(height, width / wanted->aspect + 0.5);
    }
    int reduction = 8;
    while (reduction > 1 &&
           (width < wanted->width * reduction || height < wanted->height * reduction))
        reduction /= 2;
    return reduction;
}

/* Print-shop files: Adobe stores the inks inverted, and libjpeg makes no grey of them. */
static void read_cmyk_row(struct jpeg_decompress_struct *decoder, JSAMPARRAY inks, uint8_t *row)
{
    jpeg_read_scanlines(decoder, inks, 1);
    const uint8_t *ink = inks[0];
    for (size_t x = 0; x < decoder->output_width; x++, ink += 4)
        row[x] = luma_of(ink[0], ink[1], ink[2]) * ink[3] / 255;
}

static bool read_pixels(struct jpeg_decompress_struct *decoder, struct decoding *decoding,
                        struct trap *trap)
{
    bool is_cmyk = decoder->out_color_space == JCS_CMYK;
    decoder->out_color_space = is_cmyk ? JCS_CMYK : JCS_GRAYSCALE;
    decoder->scale_num = 1;
    decoder->scale_denom = reduction_for(decoding);
    /* In one Huffman-coded scan, missing data has a warning of its own. */
    trap->needs_end_marker = decoder->arith_code || jpeg_has_multiple_scans(decoder);
    jpeg_start_decompress(decoder);

    struct image *image = &decoding->image;
    if (!image_new(image, decoder->output_width, decoder->output_height, trap->error))
        return false;
    JSAMPARRAY inks = is_cmyk ? decoder->mem->alloc_sarray((j_common_ptr)decoder, JPOOL_IMAGE,
                                                           4 * image->width, 1)
                              : NULL;
    for (int y = 0; y < image->height; y++) {
        uint8_t *row = image->pixels + (size_t)y * image->stride;
        if (is_cmyk)
            read_cmyk_row(decoder, inks, row);
        else
            jpeg_read_scanlines(decoder, &row, 1);
    }
    return true;
}

static bool read_jpeg(struct jpeg_decompress_struct *decoder, struct decoding *decoding,
                      struct trap *trap, struct jpeg_progress_mgr *monitor)
{
    if (setjmp(trap->escape))
        return false;
    jpeg_create_decompress(decoder);
    decoder->progress = monitor;
    /* Cameras pad with zeros, which would decode as the missing part of a cut-off frame. */
    size_t size = decoding->size;
    while (!decoding->bytes[size - 1])
        size--;
    jpeg_mem_src(decoder, decoding->bytes, size);
    jpeg_save_markers(decoder, JPEG_APP0 + 1, UINT16_MAX);
    jpeg_read_header(decoder, TRUE);
    decoding->orientation = find_orientation(decoder);
    return decoding_set_size(decoding, decoder->image_width, decoder->image_height, trap->error) &&
           (!decoding->wanted || read_pixels(decoder, decoding, trap));
}

bool decode_jpeg(struct decoding *decoding, struct error *error)
{
    struct trap trap;
    struct jpeg_progress_mgr monitor = {.progress_monitor = limit_scans};
    struct jpeg_decompress_struct decoder = {.err = trap_set(&trap, error)};
    bool ok = read_jpeg(&decoder, decoding, &trap, &monitor);
    jpeg_destroy_decompress(&decoder);
    return ok;
}

static bool write_jpeg(struct jpeg_compress_struct *encoder, const struct image *image, int quality,
                       FILE *stream, struct trap *trap)
{
    if (setjmp(trap->escape))
        return false;
    jpeg_create_compress(encoder);
    jpeg_stdio_dest(encoder, stream);
    encoder->image_width = image->width;
    encoder->image_height = image->height;
    encoder->input_components = 1;
    encoder->in_color_space = JCS_GRAYSCALE;
    jpeg_set_defaults(encoder);
    jpeg_set_quality(encoder, quality, TRUE);
    jpeg_start_compress(encoder, TRUE);
    while (encoder->next_scanline < encoder->image_height) {
        uint8_t *row = image->pixels + (size_t)encoder->next_scanline * image->stride;
        jpeg_write_scanlines(encoder, &row, 1);
    }
    jpeg_finish_compress(encoder);
    return true;
}

uint8_t *image_encode_jpeg(const struct image *image, int quality, size_t *size,
                           struct error *error)
{
    /* Unlike jpeg_mem_dest(), a memory stream leaves a buffer that can be freed after a failure. */
    char *bytes = NULL;
    FILE *stream = open_memstream(&bytes, size);
    if (!stream) {
        fail(error, "out of memory");
        return NULL;
    }
    struct trap trap;
    struct jpeg_compress_struct encoder = {.err = trap_set(&trap, error)};
    bool ok = write_jpeg(&encoder, image, quality, stream, &trap);
    jpeg_destroy_compress(&encoder);
    fclose(stream);
    if (ok)
        return (uint8_t *)bytes;
    free(bytes);
    return NULL;
}
