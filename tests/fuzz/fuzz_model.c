/* The input as a model file whose size and checksum are made right, as a careful forger's would
 * be. A model that is accepted must also be safe to run. */
#include "core/localiser/recogniser.h"
#include "tests/fuzz/fuzz.h"

#include <xxhash.h>

enum { SIZE_AT = 16, CHECKSUM_AT = 24, HEADER_BYTES = 32 };

static void run(const struct model *model)
{
    const struct model_summary *summary = model_summary(model);
    struct error error;
    struct image frame;
    if (summary->framing.width * summary->framing.height > MAX_FUZZED_PIXELS)
        return;
    struct recogniser *recogniser = recogniser_new(model, &error);
    expect(recogniser &&
           image_new(&frame, summary->framing.width, summary->framing.height, &error));
    for (int step = 0; step < 2; step++) {
        for (int i = 0; i < frame.width * frame.height; i++)
            frame.pixels[i] = (i / (5 + step) * 37 + i / frame.width / 7 * 91) % 251;
        struct perception perception;
        recogniser_step(recogniser, NULL, &frame, &(struct frame){.seconds = 0.2 * step},
                        &perception, NULL, NULL);
        const struct recognition result = perception.recognition;
        expect(result.raw >= -1 && result.raw < summary->room_count);
        expect(result.best >= -1 && result.best < summary->room_count);
        expect(result.confidence >= 0 && result.confidence <= 1);
    }
    model_trained_on(model, &frame);
    image_free(&frame);
    recogniser_free(recogniser);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    uint8_t *file = memcpy(malloc(size + !size), bytes, size);
    if (size >= HEADER_BYTES) {
        uint64_t checksum = XXH3_64bits(file + HEADER_BYTES, size - HEADER_BYTES);
        memcpy(file + SIZE_AT, &(uint64_t){size}, sizeof(uint64_t));
        memcpy(file + CHECKSUM_AT, &checksum, sizeof checksum);
    }
    struct error error;
    /* Mending must leave a sound file alone, or the header has changed and nothing is fuzzed. */
    struct model *model = model_parse(bytes, size, &error);
    expect(!model || !memcmp(file, bytes, size));
    if (!model)
        model = model_parse(file, size, &error);
    if (model)
        run(model);
    model_free(model);
    free(file);
    return 0;
}
