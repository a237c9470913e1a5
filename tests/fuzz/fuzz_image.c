#include "core/image/codec.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct error error;
    uint8_t pixels[16 * 12];
    int width, height;
    if (image_measure(bytes, size, &width, &height, &error) && width * height <= MAX_FUZZED_PIXELS)
        image_decode(bytes, size, 1.5, &(struct image){16, 12, 16, pixels}, &error);
    return 0;
}
