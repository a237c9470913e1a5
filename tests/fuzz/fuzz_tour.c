/* The input as a tour's CSV file, and as each list of each data set's layout. */
#include "core/base/file.h"
#include "core/tour/names.h"
#include "core/tour/tour.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/testing.h"

#include <math.h>

static void put(const char *name, const uint8_t *bytes, size_t size)
{
    char path[PATH_MAX];
    remove(scratch_path(path, name)); /* some file systems sync a file that is overwritten */
    FILE *file = fopen(path, "wb");
    expect(file && fwrite(bytes, 1, size, file) == size && !fclose(file));
}

static void make_folders(void)
{
    char path[PATH_MAX];
    struct error error;
    expect(folder_make(scratch_path(path, "cold/std_cam"), 0700, &error));
    expect(folder_make(scratch_path(path, "cold/localization"), 0700, &error));
    put("cold/std_cam/t1_x0_y0_a0.jpeg", (const uint8_t *)"", 0);
    expect(folder_make(scratch_path(path, "tum"), 0700, &error));
    expect(folder_make(scratch_path(path, "kitti/image_0"), 0700, &error));
    put("tum/a", (const uint8_t *)"", 0);
    put("kitti/image_0/0.png", (const uint8_t *)"", 0);
    put("a", (const uint8_t *)"", 0);
}

static void open_tour(const char *name)
{
    char path[PATH_MAX];
    struct error error = {""};
    struct tour *tour = tour_open((const char *[]){scratch_path(path, name)}, 1, 5, &error);
    expect(tour ? tour->frame_count > 0 : strstr(error.message, path) != NULL);
    for (int i = 0; tour && i < tour->frame_count; i++) {
        const struct frame *frame = &tour->frames[i];
        expect(frame->room >= NO_ROOM && frame->room < tour->room_count);
        expect(isfinite(frame->seconds) && isfinite(frame->pose.x) && isfinite(frame->pose.y));
        expect(frame->follows_cut || (i && frame->seconds >= frame[-1].seconds));
    }
    for (int i = 1; tour && i < tour->room_count; i++)
        expect(natural_compare(tour->rooms[i - 1], tour->rooms[i]) < 0);
    tour_free(tour);
}

static void open_layout(const char *sound, const char *text, const char *fuzzed, const char *folder,
                        const uint8_t *bytes, size_t size)
{
    put(sound, (const uint8_t *)text, strlen(text));
    put(fuzzed, bytes, size);
    open_tour(folder);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static bool is_ready;
    if (!is_ready)
        make_folders();
    is_ready = true;
    put("tour.csv", bytes, size);
    open_tour("tour.csv");
    put("cold/localization/places.lst", bytes, size);
    open_tour("cold");
    open_layout("tum/rgb.txt", "1 a\n1.5 a\n", "tum/groundtruth.txt", "tum", bytes, size);
    open_layout("tum/groundtruth.txt", "1 0 0 0 0 0 0 1\n", "tum/rgb.txt", "tum", bytes, size);
    open_layout("kitti/times.txt", "0\n", "kitti/poses.txt", "kitti", bytes, size);
    open_layout("kitti/poses.txt", "", "kitti/times.txt", "kitti", bytes, size);
    return 0;
}
