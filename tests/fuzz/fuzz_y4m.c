#include "core/image/y4m.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

static void read_frames(struct y4m *y4m, struct error *error)
{
    uint8_t streamed[16 * 12], loaded[16 * 12];
    do {
        if (y4m_read_frame(y4m, error) != Y4M_OK)
            return;
        y4m_fit(y4m, 1.5, &(struct image){16, 12, 16, streamed});
        expect(y4m_load(y4m, y4m_position(y4m), 1.5, &(struct image){16, 12, 16, loaded}, error));
        expect(!memcmp(streamed, loaded, sizeof loaded));
    } while (y4m_skip_frame(y4m, error) == Y4M_OK);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct error error;
    int file = memfd_create("fuzz", 0);
    expect(pwrite(file, bytes, size, 0) == (ssize_t)size);
    struct y4m *y4m = y4m_new(file, -1, "fuzz", &error);
    const struct y4m_format *format = y4m_format(y4m);
    if (y4m_read_header(y4m, &error) == Y4M_OK) {
        expect(format->aspect > 0 && format->fps >= 0);
        if (format->width * format->height <= MAX_FUZZED_PIXELS)
            read_frames(y4m, &error);
    }
    y4m_free(y4m);
    close(file);
    return 0;
}
