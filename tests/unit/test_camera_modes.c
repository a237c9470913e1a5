/* The choice of mode, on lists shaped like those of common cameras. */
#include "core/base/numbers.h"
#include "devices/modes.h"
#include "devices/nodes.h"

#include <linux/videodev2.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define YUYV V4L2_PIX_FMT_YUYV
#define MJPG V4L2_PIX_FMT_MJPEG
#define MODES(...) ((const struct camera_mode[]){__VA_ARGS__, {0}})

static const struct camera_mode wide_webcam[] = {
    {YUYV, 160, 90, 15},  {YUYV, 320, 180, 15},  {YUYV, 320, 240, 15},   {YUYV, 432, 240, 15},
    {YUYV, 640, 480, 15}, {YUYV, 1280, 720, 10}, {YUYV, 1920, 1080, 5},  {YUYV, 2304, 1536, 2},
    {MJPG, 320, 240, 15}, {MJPG, 432, 240, 15},  {MJPG, 1920, 1080, 15}, {0},
};

/* The choice must not depend on the order in which a driver lists its modes. */
static void expect(const struct camera_mode *offers, const char *wish_text, double fps,
                   const char *expected)
{
    struct camera_mode wish;
    assert_true(camera_mode_parse(wish_text, &wish, &(struct error){0}));
    wish.fps = fps;
    struct camera_modes modes = {0};
    while (offers[modes.count].fourcc)
        modes.count++;
    for (int first = 0; first < modes.count; first++) {
        for (int i = 0; i < modes.count; i++)
            modes.items[i] = offers[(first + i) % modes.count];
        const struct camera_mode *chosen = camera_modes_choose(&modes, &wish);
        assert_string_equal(chosen ? camera_mode_name(chosen).text : "none", expected);
    }
}

static void the_smallest_mode_with_the_whole_view_wins(void **state)
{
    (void)state;
    expect(wide_webcam, NULL, 5, "432x240 YUYV at 15 fps");
    expect(wide_webcam, NULL, 1, "432x240 YUYV at 15 fps");
    expect(MODES({YUYV, 160, 120, 15}, {YUYV, 320, 240, 15}, {YUYV, 640, 360, 15},
                 {YUYV, 640, 480, 15}),
           NULL, 5, "320x240 YUYV at 15 fps");
}

static void a_camera_with_only_small_modes_gives_its_largest(void **state)
{
    (void)state;
    expect(MODES({YUYV, 80, 60, 0}, {YUYV, 160, 120, 0}), NULL, 5, "160x120 YUYV");
}

static void jpeg_is_used_when_raw_is_too_slow(void **state)
{
    (void)state;
    const struct camera_mode *offers = MODES({YUYV, 1920, 1080, 5}, {MJPG, 1920, 1080, 30});
    expect(offers, NULL, 5, "1920x1080 YUYV at 5 fps");
    expect(offers, NULL, 10, "1920x1080 MJPG at 30 fps");
}

static void rare_formats_are_a_last_resort(void **state)
{
    (void)state;
    expect(MODES({V4L2_PIX_FMT_H264, 432, 240, 30}, {MJPG, 1920, 1080, 30}), NULL, 5,
           "1920x1080 MJPG at 30 fps");
    expect(MODES({V4L2_PIX_FMT_SGRBG8, 640, 480, 30}, {YUYV, 640, 480, 30}), NULL, 5,
           "640x480 YUYV at 30 fps");
}

static void a_wish_narrows_the_choice(void **state)
{
    (void)state;
    expect(wide_webcam, "640x480", 5, "640x480 YUYV at 15 fps");
    expect(wide_webcam, "mjpeg", 5, "432x240 MJPG at 15 fps");
    expect(wide_webcam, " mjpg  1920X1080 ", 5, "1920x1080 MJPG at 15 fps");
    expect(wide_webcam, "640x480 MJPG", 5, "none");
}

static void a_bad_wish_is_refused_by_name(void **state)
{
    (void)state;
    const char *wishes[] = {"640x",        "0x0 YUYV", "YUYV MJPG", "640x480 320x240",
                            "99999x99999", "640",      "fastest",   "640 x 480"};
    for (size_t i = 0; i < COUNT_OF(wishes); i++) {
        struct error error;
        assert_false(camera_mode_parse(wishes[i], &(struct camera_mode){0}, &error));
        assert_non_null(strstr(error.message, wishes[i]));
    }
}

static void an_image_processor_is_no_camera(void **state)
{
    (void)state;
    const uint32_t can = V4L2_CAP_VIDEO_CAPTURE_MPLANE | V4L2_CAP_STREAMING;
    struct video_node processor = {
        .capability = {"pispbe", .capabilities = can | V4L2_CAP_DEVICE_CAPS, .device_caps = can}};
    struct video_node camera = {
        .capability = {"vivid", .capabilities = can | V4L2_CAP_DEVICE_CAPS, .device_caps = can}};
    struct camera_fault fault;
    assert_true(video_node_classify(&camera, "/dev/video0", &fault));
    assert_false(video_node_classify(&processor, "/dev/video20", &fault));
    assert_int_equal(fault.state, SOURCE_UNSUPPORTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_image_processor_is_no_camera),
        cmocka_unit_test(the_smallest_mode_with_the_whole_view_wins),
        cmocka_unit_test(a_camera_with_only_small_modes_gives_its_largest),
        cmocka_unit_test(jpeg_is_used_when_raw_is_too_slow),
        cmocka_unit_test(rare_formats_are_a_last_resort),
        cmocka_unit_test(a_wish_narrows_the_choice),
        cmocka_unit_test(a_bad_wish_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
