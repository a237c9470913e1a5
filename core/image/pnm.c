/* PNM. stb_image reads the usual kind, a byte a sample up to 255. It refuses bitmaps and the plain
 * text kinds and misreads any other maximum, such as a machine-vision camera's 12 bits, so those
 * are read here. */
#include "core/base/numbers.h"
#include "core/image/formats.h"
#include "core/image/levels.h"

#include <ctype.h>

struct pnm {
    const uint8_t *next, *end;
    bool is_text, is_bitmap;
    int channels;
    int64_t maximum;
};

static void skip_blanks_and_comments(struct pnm *pnm)
{
    for (bool in_comment = false; pnm->next < pnm->end; pnm->next++) {
        in_comment = *pnm->next == '#' || (in_comment && *pnm->next != '\n' && *pnm->next != '\r');
        if (!in_comment && !isspace(*pnm->next))
            break;
    }
}

/* -1 if there is none. */
static int64_t read_number(struct pnm *pnm, int max_digits)
{
    skip_blanks_and_comments(pnm);
    int64_t number = -1;
    for (; max_digits && pnm->next < pnm->end && isdigit(*pnm->next); max_digits--)
        number = MAX(number, 0) * 10 + *pnm->next++ - '0';
    return number;
}

static size_t least_row_bytes(const struct pnm *pnm, size_t width)
{
    if (pnm->is_text)
        return width * pnm->channels;
    return pnm->is_bitmap ? (width + 7) / 8 : width * pnm->channels * (pnm->maximum > 255 ? 2 : 1);
}

static int64_t read_sample(struct pnm *pnm, int x, int width)
{
    if (pnm->is_text)
        return read_number(pnm, pnm->is_bitmap ? 1 : 9);
    int64_t sample = *pnm->next;
    if (pnm->is_bitmap) {
        pnm->next += x % 8 == 7 || x == width - 1;
        return sample >> (7 - x % 8) & 1;
    }
    pnm->next++;
    return pnm->maximum > 255 ? sample << 8 | *pnm->next++ : sample;
}

static bool read_pixels(struct pnm *pnm, const struct image *image, struct error *error)
{
    uint16_t *word = (uint16_t *)image->pixels;
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++) {
            unsigned samples[3] = {0}, maximum = pnm->maximum;
            for (int channel = 0; channel < pnm->channels; channel++) {
                int64_t sample = read_sample(pnm, x, image->width);
                if (sample < 0 || sample > maximum)
                    return fail(error, "the PNM image is cut off or damaged in row %d", y + 1);
                samples[channel] = sample;
            }
            unsigned grey =
                pnm->channels == 3 ? luma_of(samples[0], samples[1], samples[2]) : samples[0];
            if (maximum == UINT16_MAX)
                *word++ = grey;
            else
                image->pixels[(size_t)y * image->stride + x] =
                    pnm->is_bitmap ? 255 * !grey : (255 * grey + maximum / 2) / maximum;
        }
    /* Any other maximum is the writer's word on the range in use. */
    if (pnm->maximum == UINT16_MAX)
        levels_narrow(image->pixels, image->stride, image);
    return true;
}

bool decode_pnm(struct decoding *decoding, struct error *error)
{
    int kind = decoding->bytes[1] - '1';
    struct pnm pnm = {.next = decoding->bytes + 2,
                      .end = decoding->bytes + decoding->size,
                      .is_text = kind < 3,
                      .is_bitmap = kind % 3 == 0,
                      .channels = kind % 3 == 2 ? 3 : 1};
    int64_t width = read_number(&pnm, 9), height = read_number(&pnm, 9);
    pnm.maximum = pnm.is_bitmap ? 1 : read_number(&pnm, 9);
    if (width < 0 || height < 0 || pnm.maximum < 1 || pnm.maximum > UINT16_MAX ||
        pnm.next == pnm.end || !isspace(*pnm.next++))
        return fail(error, "bad PNM header");
    if (!decoding_set_size(decoding, width, height, error))
        return false;
    if (!decoding->wanted)
        return true;
    if (least_row_bytes(&pnm, width) * height > (size_t)(pnm.end - pnm.next))
        return fail(error, "the PNM image is cut off");
    if (!pnm.is_text && pnm.maximum == UINT8_MAX)
        return decode_with_stb(decoding, error);
    return decoding_new_deep_image(decoding, error) && read_pixels(&pnm, &decoding->image, error);
}
