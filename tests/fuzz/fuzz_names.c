/* The input as each kind of name: of a sequence's image, the simulator, a room, a crop and an
 * endpoint. */
#include "core/image/crop.h"
#include "core/sim/sim.h"
#include "core/tour/names.h"
#include "core/tour/sequence.h"
#include "tests/fuzz/fuzz.h"
#include "wire/endpoint.h"

static void check_room(const char *text)
{
    struct error error;
    char once[MAX_ROOM_NAME_BYTES + 1], twice[MAX_ROOM_NAME_BYTES + 1];
    if (!room_name_clean(text, once, &error))
        return;
    expect(room_name_clean(once, twice, &error) && !strcmp(once, twice));
    expect(!strpbrk(once, "\t\r\n\033"));
    expect(room_names_match(once, "Küche") == room_names_match("KÜCHE", once));
}

static void check_crop(const char *text)
{
    struct error error;
    struct crop crop;
    if (!crop_parse(text, &crop, &error))
        return;
    uint8_t white = 255, pixels[7 * 5] = {0};
    expect(crop_fit(&(struct image){1, 1, 1, &white}, 1, &crop, 1.5,
                    &(struct image){7, 5, 7, pixels}, &error));
    expect(pixels[0] && pixels[sizeof pixels - 1]);
    /* A model stores it as text. */
    expect(crop_parse(crop_format(&crop, (char[CROP_TEXT_BYTES]){0}), &crop, &error));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct error error;
    char *text = text_of(bytes, size);
    sequence_name_parse(text, &(struct sequence_name){0});
    sim_parse(text, &(struct sim_settings){0}, &error);
    endpoint_parse(&(struct endpoint){0}, text, &error);
    entry_kind_of(text);
    check_room(text);
    check_crop(text);
    const char *half = text + strlen(text) / 2;
    expect((natural_compare(text, half) < 0) == (natural_compare(half, text) > 0));
    free(text);
    return 0;
}
