#include "tests/support/testing.h"

#include "core/base/random.h"
#include "core/tour/tour.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

void check_outcome(bool ok, const struct error *error, const char *words, const char *file,
                   int line)
{
    if (words ? !ok && strstr(error->message, words) : ok)
        return;
    print_error("expected %s, but got %s\n", words ? words : "success",
                ok ? "success" : error->message);
    _fail(file, line);
}

static char scratch[] = "/tmp/roomd-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *scratch_path(char path[PATH_MAX], const char *name)
{
    static bool made;
    if (!made) {
        assert_non_null(mkdtemp(scratch));
        atexit(remove_scratch);
        made = true;
    }
    snprintf(path, PATH_MAX, "%s/%s", scratch, name);
    return path;
}

struct image noise_image(int width, int height, uint64_t seed)
{
    struct error error;
    struct image image;
    struct random random = random_seeded(seed, 0);
    assert_succeeds(image_new(&image, width, height, &error), error);
    for (int i = 0; i < width * height; i++)
        image.pixels[i] = (uint8_t)random_bits(&random);
    return image;
}

struct image tour_image(const char *name, int frame)
{
    struct error error;
    struct image image;
    struct tour *tour = tour_open(&name, 1, 5, &error);
    assert_succeeds(tour, error);
    assert_succeeds(image_new(&image, DEFAULT_FRAMING.width, DEFAULT_FRAMING.height, &error),
                    error);
    assert_succeeds(tour_read(tour, frame, 0, &image, &error), error);
    tour_free(tour);
    return image;
}
