/* Every raw layout, written here byte by byte, at random sizes and strides. */
#include "core/base/numbers.h"
#include "core/base/random.h"
#include "core/image/raw.h"

#include <linux/videodev2.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* A letter a byte: R, G, B; Y for grey; l and h for the low and high bytes of grey in `bits`; and
 * a dot for anything else. A mosaic names the colours of a 2x2 tile. */
struct layout {
    uint32_t fourcc;
    int bits;
    const char *bytes, *mosaic;
};

static const struct layout layouts[] = {
    {V4L2_PIX_FMT_GREY, 8, "Y", NULL},        {V4L2_PIX_FMT_NV12, 8, "Y", NULL},
    {V4L2_PIX_FMT_YUYV, 8, "Y.", NULL},       {V4L2_PIX_FMT_UYVY, 8, ".Y", NULL},
    {V4L2_PIX_FMT_Y10, 10, "lh", NULL},       {V4L2_PIX_FMT_Y12, 12, "lh", NULL},
    {V4L2_PIX_FMT_Y16, 16, "lh", NULL},       {V4L2_PIX_FMT_Y16_BE, 16, "hl", NULL},
    {V4L2_PIX_FMT_RGB24, 8, "RGB", NULL},     {V4L2_PIX_FMT_BGR24, 8, "BGR", NULL},
    {V4L2_PIX_FMT_RGBA32, 8, "RGB.", NULL},   {V4L2_PIX_FMT_XBGR32, 8, "BGR.", NULL},
    {V4L2_PIX_FMT_BGRX32, 8, ".BGR", NULL},   {V4L2_PIX_FMT_SRGGB8, 8, "Y", "RGGB"},
    {V4L2_PIX_FMT_SGRBG8, 8, "Y", "GRBG"},    {V4L2_PIX_FMT_SBGGR10, 10, "lh", "BGGR"},
    {V4L2_PIX_FMT_SGBRG12, 12, "lh", "GBRG"}, {V4L2_PIX_FMT_SRGGB16, 16, "lh", "RGGB"},
};

/* Smooth, different in each channel, and different when flipped or sheared. */
static int channel_at(char channel, int x, int y)
{
    return channel == 'R' ? 250 - x : channel == 'G' ? 10 + x + y : 2 * y;
}

static int grey_at(const struct layout *layout, int x, int y)
{
    int red = channel_at('R', x, y), green = channel_at('G', x, y), blue = channel_at('B', x, y);
    return layout->mosaic ? (red + 2 * green + blue) / 4
                          : (299 * red + 587 * green + 114 * blue) / 1000;
}

static void write_pixel(const struct layout *layout, int x, int y, uint8_t *to)
{
    int grey = layout->mosaic ? channel_at(layout->mosaic[y % 2 * 2 + x % 2], x, y)
                              : grey_at(layout, x, y);
    /* A narrow part of 16 bits is kept at one step a grey level, about the middle grey. */
    int deep = layout->bits == 16 ? 29300 + grey : grey << (layout->bits - 8);
    for (const char *letter = layout->bytes; *letter; letter++, to++) {
        if (strchr("RGB", *letter))
            *to = channel_at(*letter, x, y);
        else if (*letter != '.')
            *to = *letter == 'h' ? deep >> 8 : deep;
    }
}

/* With noise in the padding, and not a byte after the last pixel, for the sanitizer's sake. */
static struct raw_picture draw(const struct layout *layout, struct random *random)
{
    uint32_t step = strlen(layout->bytes);
    struct raw_picture picture = {.format = pixel_format_of_fourcc(layout->fourcc),
                                  .width = 2 * (2 + random_below(random, 60)),
                                  .height = 4 + random_below(random, 90)};
    picture.stride = picture.width * step + 2 * random_below(random, 20);
    picture.size = picture.stride * (picture.height - 1) + picture.width * step;
    uint8_t *bytes = malloc(picture.size);
    for (size_t i = 0; i < picture.size; i++)
        bytes[i] = random_bits(random);
    for (uint32_t y = 0; y < picture.height; y++)
        for (uint32_t x = 0; x < picture.width; x++)
            write_pixel(layout, x, y, bytes + y * picture.stride + x * step);
    picture.bytes = bytes;
    return picture;
}

static void every_layout_gives_the_picture_and_refuses_less(void **state)
{
    (void)state;
    struct random random = random_seeded(1, 0);
    struct image scratch = {0}, target;
    struct error error;
    for (size_t round = 0; round < 20 * COUNT_OF(layouts); round++) {
        const struct layout *layout = &layouts[round % COUNT_OF(layouts)];
        struct raw_picture picture = draw(layout, &random);
        assert_true(image_new(&target, picture.width, picture.height, &error));
        assert_true(raw_picture_fit(&picture, 1, 0, &target, &scratch, &error));
        const int middle_x = target.width / 2, middle_y = target.height / 2;
        const int offset = layout->bits < 16 ? 0
                                             : target.pixels[middle_y * target.stride + middle_x] -
                                                   grey_at(layout, middle_x, middle_y);
        for (int y = 0; y < target.height; y++)
            for (int x = 0; x < target.width; x++)
                assert_in_range(
                    abs(target.pixels[y * target.stride + x] - offset - grey_at(layout, x, y)), 0,
                    layout->mosaic ? 3 : 2);
        picture.size--;
        assert_false(raw_picture_fit(&picture, 1, 0, &target, &scratch, &error));
        assert_non_null(strstr(error.message, "cut off"));
        image_free(&target);
        free((void *)picture.bytes);
    }
    image_free(&scratch);
}

static void impossible_shapes_are_refused(void **state)
{
    (void)state;
    const uint32_t shapes[][3] = {
        {0, 4, 0},          {4, 0, 0},          {4, 1, 0},          {5, 4, 0},        {4, 4, 7},
        {4, 4, UINT32_MAX}, {UINT32_MAX, 4, 0}, {4, UINT32_MAX, 0}, {1u << 31, 2, 8},
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct raw_picture picture = {pixel_format_of_fourcc(V4L2_PIX_FMT_YUYV), shapes[i][0],
                                      shapes[i][1], shapes[i][2], .size = 1 << 20};
        assert_false(raw_picture_check(&picture, &(struct error){0}));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_gives_the_picture_and_refuses_less),
        cmocka_unit_test(impossible_shapes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
