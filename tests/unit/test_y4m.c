/* Pipes and bad streams. tests/system/test_tour_videos.py reads what ffmpeg writes. */
#include "tests/support/testing.h"

#include "core/base/numbers.h"
#include "core/image/y4m.h"

#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#define HEADER "YUV4MPEG2 W2 H2 F30000:1001 A4:3 C420jpeg XCOLORRANGE=FULL\n"
#define STREAM HEADER "FRAME\nabcdUVFRAME Ip\nefghUVFRAME\nijklUV"

static struct error error;

static int holding(const char *text, size_t size, bool is_pipe)
{
    int ends[2];
    if (is_pipe)
        assert_int_equal(pipe(ends), 0);
    else
        ends[1] = dup(ends[0] = memfd_create("y4m", 0));
    assert_int_equal(write(ends[1], text, size), size);
    lseek(ends[1], 0, SEEK_SET);
    close(ends[1]);
    return ends[0];
}

static void frames_are_read_or_skipped(void **state)
{
    (void)state;
    for (int is_pipe = 0; is_pipe < 2; is_pipe++) {
        int file = holding(STREAM, strlen(STREAM), is_pipe);
        struct y4m *y4m = y4m_new(file, -1, "in", &error);
        assert_int_equal(y4m_read_header(y4m, &error), Y4M_OK);
        assert_float_equal(y4m_format(y4m)->fps, 29.97, 1e-3);
        assert_float_equal(y4m_format(y4m)->aspect, 4.0 / 3, 1e-6);
        uint8_t pixels[4];
        assert_int_equal(y4m_skip_frame(y4m, &error), Y4M_OK);
        assert_int_equal(y4m_read_frame(y4m, &error), Y4M_OK);
        y4m_fit(y4m, 0, &(struct image){2, 2, 2, pixels});
        assert_memory_equal(pixels, "efgh", 4);
        assert_int_equal(y4m_skip_frame(y4m, &error), Y4M_OK);
        assert_int_equal(y4m_read_frame(y4m, &error), Y4M_END);
        y4m_free(y4m);
        close(file);
    }
}

static void a_stream_cut_anywhere_gives_only_whole_frames(void **state)
{
    (void)state;
    const size_t ends[] = {strlen(HEADER), strlen(HEADER) + 12, strlen(HEADER) + 27};
    for (size_t size = 0; size < strlen(STREAM); size++)
        for (int way = 0; way < 4; way++) {
            int file = holding(STREAM, size, way % 2), frames = -1;
            struct y4m *y4m = y4m_new(file, -1, "in", &error);
            enum y4m_result result = y4m_read_header(y4m, &error);
            for (; result == Y4M_OK; frames++)
                result = (way / 2 ? y4m_read_frame : y4m_skip_frame)(y4m, &error);
            assert_int_equal(frames, (size >= ends[0]) + (size >= ends[1]) + (size >= ends[2]) - 1);
            assert_int_equal(result, frames < 0             ? Y4M_FAILED
                                     : size == ends[frames] ? Y4M_END
                                                            : Y4M_CUT_OFF);
            y4m_free(y4m);
            close(file);
        }
}

static void a_silent_pipe_can_be_stopped(void **state)
{
    (void)state;
    int ends[2], stop = eventfd(0, 0);
    assert_int_equal(pipe(ends), 0);
    assert_true(write(ends[1], STREAM, strlen(HEADER) + 8) > 0);
    struct y4m *y4m = y4m_new(ends[0], stop, "in", &error);
    assert_int_equal(y4m_read_header(y4m, &error), Y4M_OK);
    eventfd_write(stop, 1);
    assert_int_equal(y4m_read_frame(y4m, &error), Y4M_STOPPED);
    y4m_free(y4m);
    close(ends[0]);
    close(ends[1]);
    close(stop);
}

static void bad_headers_are_explained(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "in: empty"},
        {"RIFF....AVI LIST", "in: not Y4M"},
        {"YUV4MPEG2 W2\n", "no height"},
        {"YUV4MPEG2 W-2 H2\n", "W field"},
        {"YUV4MPEG2 W2 H2 F30\n", "F field"},
        {"YUV4MPEG2 W2 H2 A-1:1\n", "A field"},
        {"YUV4MPEG2 W2 H2 Crgb\n", "C field"},
        {"YUV4MPEG2 W2 H2 C420p32\n", "C field"},
        {"YUV4MPEG2 W99999999999999999999 H2\n", "limit"},
        {"YUV4MPEG2 W30000 H30000\n", "limit"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int file = holding(cases[i][0], strlen(cases[i][0]), true);
        struct y4m *y4m = y4m_new(file, -1, "in", &error);
        assert_fails_with(y4m_read_header(y4m, &error) != Y4M_FAILED, error, cases[i][1]);
        y4m_free(y4m);
        close(file);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_are_read_or_skipped),
        cmocka_unit_test(a_stream_cut_anywhere_gives_only_whole_frames),
        cmocka_unit_test(a_silent_pipe_can_be_stopped),
        cmocka_unit_test(bad_headers_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
