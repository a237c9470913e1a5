/* The report's thumbnails of the worst mistakes. */
#include "cli/report/sections.h"
#include "core/base/numbers.h"
#include "core/image/codec.h"
#include "core/score/mistakes.h"

#include <limits.h>
#include <resolv.h>
#include <stdlib.h>

enum { MISTAKES_SHOWN = 12, THUMBNAIL_WIDTH = 288, JPEG_QUALITY = 70 };

static bool write_jpeg(FILE *out, const struct image *image, struct error *error)
{
    size_t size = 0;
    uint8_t *jpeg = image_encode_jpeg(image, JPEG_QUALITY, &size, error);
    size_t capacity = (size + 2) / 3 * 4 + 1;
    char *base64 = jpeg ? allocate(capacity, 1, error) : NULL;
    bool ok = base64;
    if (ok) {
        b64_ntop(jpeg, size, base64, capacity);
        fprintf(out, "<img alt='The frame' src='data:image/jpeg;base64,%s'>", base64);
    }
    free(base64);
    free(jpeg);
    return ok;
}

/* What the model saw, but not stretched to its working size. */
static bool write_thumbnail(FILE *out, const struct evaluation *evaluation, int frame,
                            struct error *error)
{
    const struct framing *framing = &evaluation->model->framing;
    double aspect = framing->aspect ? framing->aspect : (double)framing->width / framing->height;
    struct image image = {0};
    bool ok =
        image_new(&image, THUMBNAIL_WIDTH, (int)(THUMBNAIL_WIDTH / CLAMP(aspect, 0.5, 4)), error) &&
        tour_read(evaluation->tour, frame, framing->aspect, &image, error) &&
        write_jpeg(out, &image, error);
    image_free(&image);
    return ok;
}

static void write_caption(FILE *out, const struct evaluation *evaluation,
                          const struct mistake *mistake)
{
    const struct verdict *verdict = &evaluation->verdicts[mistake->surest];
    fputs("<figcaption>", out);
    write_room(out, evaluation, verdict->truth);
    fputs(" taken for ", out);
    write_room(out, evaluation, verdict->best);
    fprintf(out, "<small>%d frame%s, %d published, confidence up to %.2f</small><small>",
            mistake->span.count, mistake->span.count == 1 ? "" : "s", mistake->published,
            verdict->confidence);
    char name[PATH_MAX];
    html_path(out, tour_frame_name(evaluation->tour, mistake->surest, name, sizeof name));
    fputs("</small></figcaption>", out);
}

bool write_mistakes(FILE *out, const struct evaluation *evaluation, struct error *error)
{
    struct mistake worst[MISTAKES_SHOWN];
    int count = mistakes_worst(evaluation->verdicts, evaluation->spans, evaluation->recording_count,
                               evaluation->model->room_count, worst, MISTAKES_SHOWN);
    if (!count)
        return true;
    html_section(out, "mistakes", "Worst mistakes",
                 "The longest runs of one wrong best room, one for each pair of "
                 "rooms. Check the label first: it may be the tour that is wrong.");
    fputs("<div class='gallery'>\n", out);
    for (int i = 0; i < count; i++) {
        fputs("<figure>", out);
        if (!write_thumbnail(out, evaluation, worst[i].surest, error))
            return false;
        write_caption(out, evaluation, &worst[i]);
        fputs("</figure>\n", out);
    }
    fputs("</div></section>\n", out);
    return true;
}
