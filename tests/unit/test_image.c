#include "tests/support/testing.h"

#include "core/base/numbers.h"
#include "core/base/random.h"
#include "core/image/codec.h"
#include "core/image/levels.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static struct error error;

static struct image blank(int width, int height)
{
    struct image image;
    assert_succeeds(image_new(&image, width, height, &error), error);
    return image;
}

static uint8_t *at(const struct image *image, int x, int y)
{
    return image->pixels + y * image->stride + x;
}

static void equal_sizes_are_copied(void **state)
{
    (void)state;
    struct image source = noise_image(320, 240, 1), target = blank(320, 240);
    image_fit(&source, 854.0 / 480, 16.0 / 9, &target);
    assert_memory_equal(source.pixels, target.pixels, (size_t)320 * 240);
    image_free(&source);
    image_free(&target);
}

static void another_shape_is_cropped_at_the_centre(void **state)
{
    (void)state;
    struct image source = noise_image(120, 90, 2), narrow = blank(90, 90), wide = blank(120, 60);
    image_fit(&source, 4.0 / 3, 1, &narrow);
    image_fit(&source, 4.0 / 3, 2, &wide);
    for (int y = 0; y < 60; y++) {
        assert_memory_equal(at(&narrow, 0, y), at(&source, 15, y), 90);
        assert_memory_equal(at(&wide, 0, y), at(&source, 0, y + 15), 120);
    }
    image_free(&source);
    image_free(&narrow);
    image_free(&wide);
}

/* Stripes one pixel wide must shrink to grey, whatever the other side does. */
static void shrinking_does_not_alias(void **state)
{
    (void)state;
    static const double ratios[] = {1.9, 2, 2.25, 2.7, 3, 4.5, 6, 21};
    static const double other_ratios[] = {0.6, 1, 2, 3.5};
    for (size_t i = 0; i < COUNT_OF(ratios); i++)
        for (size_t j = 0; j < 2 * COUNT_OF(other_ratios); j++) {
            bool upright = j % 2;
            int striped = (int)(64 * ratios[i]), other = (int)(64 * other_ratios[j / 2]);
            struct image source = upright ? blank(striped, other) : blank(other, striped);
            struct image target = blank(64, 64);
            for (int y = 0; y < source.height; y++)
                for (int x = 0; x < source.width; x++)
                    *at(&source, x, y) = (upright ? x : y) % 2 * 200;
            image_fit(&source, 1, 0, &target);
            for (int k = 2; k < 62; k++)
                assert_in_range(*at(&target, k, k), 100 - 40, 100 + 40);
            image_free(&source);
            image_free(&target);
        }
}

static void a_ramp_stays_a_ramp_at_any_size(void **state)
{
    (void)state;
    struct random random = random_seeded(3, 0);
    for (int round = 0; round < 60; round++) {
        struct image source =
            blank(64 + random_below(&random, 900), 64 + random_below(&random, 600));
        struct image target =
            blank(16 + random_below(&random, 300), 16 + random_below(&random, 300));
        for (int y = 0; y < source.height; y++)
            for (int x = 0; x < source.width; x++)
                *at(&source, x, y) =
                    lround(120 * ((x + 0.5) / source.width + (y + 0.5) / source.height));
        image_fit(&source, 1, 0, &target);
        int strays = 0;
        for (int y = 0; y < target.height; y++)
            for (int x = 0; x < target.width; x++) {
                double exact = 120 * ((x + 0.5) / target.width + (y + 0.5) / target.height);
                strays += fabs(*at(&target, x, y) - exact) > 4.5;
            }
        assert_int_equal(strays, 0);
        image_free(&source);
        image_free(&target);
    }
}

/* Sanitizers do not see into libyuv, so the pictures end at a page that may not be touched. */
static void fitting_stays_inside_both_pictures(void **state)
{
    (void)state;
    size_t size = 1 << 20, page = sysconf(_SC_PAGESIZE);
    uint8_t *ends[2];
    for (int i = 0; i < 2; i++) {
        uint8_t *map = mmap(NULL, size + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        assert_int_equal(mprotect(map, size, PROT_READ | PROT_WRITE), 0);
        ends[i] = map + size;
    }
    memset(ends[0] - size, 200, size);
    struct random random = random_seeded(4, 0);
    for (int round = 0; round < 4000; round++) {
        struct image images[2];
        for (int i = 0; i < 2; i++) {
            int width = (int)exp(random_between(&random, 0, i ? 5.8 : 7.2));
            int height = (int)exp(random_between(&random, 0, i ? 5.5 : 6.5));
            images[i] = (struct image){width, height, width, ends[i] - width * height};
        }
        image_fit(&images[0], 1.5, round % 2 ? random_between(&random, 0.2, 5) : 0, &images[1]);
        assert_in_range(images[1].pixels[0], 197, 200);
        assert_in_range(ends[1][-1], 197, 200);
    }
    munmap(ends[0] - size, size + page);
    munmap(ends[1] - size, size + page);
}

static void video_levels_are_stretched(void **state)
{
    (void)state;
    struct image levels = blank(256, 1);
    for (int i = 0; i < 256; i++)
        levels.pixels[i] = i;
    levels_expand_video(&levels);
    for (int i = 0; i < 256; i++)
        assert_float_equal(levels.pixels[i], CLAMP((i - 16) * 255.0 / 219, 0, 255), 0.6);
    image_free(&levels);
}

static void encoded_pictures_come_back(void **state)
{
    (void)state;
    struct image whole = tour_image("sim", 40), back = blank(300, 200);
    struct image part = {300, 200, whole.stride, whole.pixels};
    for (int is_png = 0; is_png < 2; is_png++) {
        size_t size;
        uint8_t *bytes = is_png ? image_encode_png(&part, &size, &error)
                                : image_encode_jpeg(&part, 100, &size, &error);
        assert_succeeds(bytes && image_decode(bytes, size, 0, &back, &error), error);
        for (int y = 0; y < part.height; y++)
            for (int x = 0; x < part.width; x++)
                assert_in_range(abs(*at(&back, x, y) - *at(&part, x, y)), 0, is_png ? 0 : 2);
        free(bytes);
    }
    image_free(&whole);
    image_free(&back);
}

static void a_cut_off_frame_fails_even_if_padded(void **state)
{
    (void)state;
    struct image frame = noise_image(64, 48, 5);
    size_t size;
    uint8_t *jpeg = image_encode_jpeg(&frame, 80, &size, &error), *padded = malloc(2 * size);
    for (size_t kept = 0; kept < size - 4; kept += 7) {
        memset(padded, 0, 2 * size);
        memcpy(padded, jpeg, kept);
        assert_false(image_decode(jpeg, kept, 0, &frame, &error));
        assert_false(image_decode(padded, 2 * size, 0, &frame, &error));
        memcpy(padded + kept, jpeg + size - 2, 2);
        assert_false(image_decode(padded, kept + 2, 0, &frame, &error));
    }
    assert_fails_with(image_decode(jpeg, size / 2, 0, &frame, &error), error, "cut off");
    free(jpeg);
    free(padded);
    image_free(&frame);
}

static void stray_bytes_and_a_missing_end_marker_are_harmless(void **state)
{
    (void)state;
    struct image frame = noise_image(64, 48, 6), back = blank(64, 48);
    size_t size;
    uint8_t *jpeg = image_encode_jpeg(&frame, 80, &size, &error), *odd = calloc(1, size + 40);
    assert_succeeds(image_decode(jpeg, size, 0, &frame, &error), error);

    assert_succeeds(image_decode(jpeg, size - 2, 0, &back, &error), error);
    assert_memory_equal(back.pixels, frame.pixels, (size_t)64 * 48);

    memset(odd, 0x55, size + 20);
    memcpy(odd, jpeg, 2);
    memcpy(odd + 5, jpeg + 2, size - 4);
    memcpy(odd + size + 10, jpeg + size - 2, 2);
    assert_succeeds(image_decode(odd, size + 40, 0, &back, &error), error);
    assert_memory_equal(back.pixels, frame.pixels, (size_t)64 * 48);
    free(jpeg);
    free(odd);
    image_free(&frame);
    image_free(&back);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_sizes_are_copied),
        cmocka_unit_test(another_shape_is_cropped_at_the_centre),
        cmocka_unit_test(shrinking_does_not_alias),
        cmocka_unit_test(a_ramp_stays_a_ramp_at_any_size),
        cmocka_unit_test(fitting_stays_inside_both_pictures),
        cmocka_unit_test(video_levels_are_stretched),
        cmocka_unit_test(encoded_pictures_come_back),
        cmocka_unit_test(a_cut_off_frame_fails_even_if_padded),
        cmocka_unit_test(stray_bytes_and_a_missing_end_marker_are_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
