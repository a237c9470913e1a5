/* WebP through libwebp. Of an animation, the first picture. */
#include "core/image/formats.h"
#include "core/image/orientation.h"

#include <libyuv/convert_from_argb.h>
#include <webp/demux.h>

static bool fail_on(VP8StatusCode status, struct error *error)
{
    return fail(error, status == VP8_STATUS_NOT_ENOUGH_DATA ? "the WebP image is cut off"
                       : status == VP8_STATUS_OUT_OF_MEMORY ? "out of memory"
                                                            : "bad WebP image");
}

static bool read_pixels(const WebPData *picture, struct decoding *decoding, struct error *error)
{
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return fail(error, "libwebp is of another version");
    config.output.colorspace = MODE_BGRA;
    const VP8StatusCode status = WebPDecode(picture->bytes, picture->size, &config);
    const WebPRGBABuffer *colour = &config.output.u.RGBA;
    struct image *image = &decoding->image;
    const bool ok = status == VP8_STATUS_OK
                        ? image_new(image, config.output.width, config.output.height, error)
                        : fail_on(status, error);
    if (ok)
        ARGBToJ400(colour->rgba, colour->stride, image->pixels, image->stride, image->width,
                   image->height);
    WebPFreeDecBuffer(&config.output);
    return ok;
}

bool decode_webp(struct decoding *decoding, struct error *error)
{
    WebPDemuxer *file = WebPDemux(&(WebPData){decoding->bytes, decoding->size});
    WebPIterator first;
    WebPChunkIterator exif;
    bool ok = file && WebPDemuxGetFrame(file, 1, &first);
    if (!ok) {
        WebPDemuxDelete(file);
        return fail(error, "the WebP image is cut off or damaged");
    }
    if (WebPDemuxGetChunk(file, "EXIF", 1, &exif))
        decoding->orientation = orientation_from_exif(exif.chunk.bytes, exif.chunk.size);
    ok = decoding_set_size(decoding, first.width, first.height, error) &&
         (!decoding->wanted || read_pixels(&first.fragment, decoding, error));
    WebPDemuxDelete(file);
    return ok;
}
