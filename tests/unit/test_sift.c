/* Our dense SIFT against VLFeat's. They differ by design in one thing: VLFeat splits a gradient
 * between two orientations by its angle, and we by its components. */
#include "core/base/numbers.h"
#include "core/base/vectors.h"
#include "core/features/sift.h"
#include "tests/support/testing.h"

#include <math.h>
#include <vl/dsift.h>

static VlDsiftFilter *reference_for(const struct image *frame, const struct sift_settings *settings)
{
    static float pixels[320 * 240];
    for (int i = 0; i < frame->width * frame->height; i++)
        pixels[i] = frame->pixels[i];
    VlDsiftFilter *reference = vl_dsift_new_basic(
        frame->width, frame->height, settings->step * settings->cell_size, settings->cell_size);
    vl_dsift_set_flat_window(reference, true);
    vl_dsift_set_window_size(reference, 1e6); /* every cell of a patch weighs the same */
    vl_dsift_process(reference, pixels);
    return reference;
}

static void compare_with_vlfeat(const struct image *frame, struct sift_settings settings)
{
    struct arena arena = {0};
    struct kernels kernels = kernels_at(cpu_level_supported());
    struct sift *sift = sift_new(&settings, frame->width, frame->height, &kernels, &arena);
    VlDsiftFilter *reference = reference_for(frame, &settings);
    const int columns = sift_patches_along(&settings, frame->width);
    const int rows = sift_patches_along(&settings, frame->height);
    assert_int_equal(columns * rows, vl_dsift_get_keypoint_num(reference));

    sift_look(sift, frame);
    const float *theirs = vl_dsift_get_descriptors(reference);
    double length = 0, total = 0, worst = 1;
    for (int row = 0; row < rows; row++) {
        const uint8_t *bytes = sift_describe_row(sift, row);
        for (int p = 0; p < columns; p++, theirs += DESCRIPTOR_SIZE) {
            float ours[DESCRIPTOR_SIZE];
            for (int i = 0; i < DESCRIPTOR_SIZE; i++)
                ours[i] = (float)*bytes++ / DESCRIPTOR_NORM;
            length += sqrtf(vector_dot(ours, ours, DESCRIPTOR_SIZE));
            vector_normalise(ours, DESCRIPTOR_SIZE);
            double cosine = vector_dot(ours, theirs, DESCRIPTOR_SIZE);
            /* At the frame's edge VLFeat's one-sided gradient is twice ours. */
            if (row > 0 && row < rows - 1 && p > 0 && p < columns - 1) {
                total += cosine;
                worst = MIN(worst, cosine);
            }
        }
    }
    assert_float_equal(length / (rows * columns), 1, 0.005);
    assert_true(total / ((rows - 2) * (columns - 2)) > 0.999);
    assert_true(worst > 0.95);
    vl_dsift_delete(reference);
    arena_free(&arena);
}

static void test_descriptors_match_vlfeat(void **state)
{
    (void)state;
    struct image frames[] = {tour_image("sim", 0), tour_image("sim", 200), noise_image(131, 77, 1)};
    for (size_t f = 0; f < COUNT_OF(frames); f++) {
        for (int cell = 3; cell <= MAX_CELL_SIZE; cell++)
            compare_with_vlfeat(&frames[f], (struct sift_settings){cell, 1 + cell % 2, 0, 0});
        image_free(&frames[f]);
    }
}

static const uint8_t *third_row(const struct image *frame, int root, struct arena *arena)
{
    static struct kernels kernels;
    kernels = kernels_at(cpu_level_supported());
    struct sift_settings settings = {MAX_CELL_SIZE, 1, 0, root};
    struct sift *sift = sift_new(&settings, frame->width, frame->height, &kernels, arena);
    sift_look(sift, frame);
    return sift_describe_row(sift, 2);
}

/* No element of a descriptor of noise is large enough for SIFT to cut it. */
static void test_root_sift_is_the_root_of_the_shares(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct image frame = noise_image(64, 64, 2);
    const int inner = 2 * DESCRIPTOR_SIZE; /* clear of the edges */
    const uint8_t *plain = third_row(&frame, 0, &arena) + inner;
    const uint8_t *root = third_row(&frame, 1, &arena) + inner;
    double sum = 0;
    for (int i = 0; i < DESCRIPTOR_SIZE; i++)
        sum += plain[i];
    for (int i = 0; i < DESCRIPTOR_SIZE; i++)
        assert_float_equal(root[i], DESCRIPTOR_NORM * sqrt(plain[i] / sum), 2);
    image_free(&frame);
    arena_free(&arena);
}

static void test_a_flat_patch_gives_zeros(void **state)
{
    (void)state;
    static uint8_t pixels[64 * 64], zeros[DESCRIPTOR_SIZE];
    struct arena arena = {0};
    memset(pixels, 200, sizeof pixels);
    for (int root = 0; root < 2; root++)
        assert_memory_equal(third_row(&(struct image){64, 64, 64, pixels}, root, &arena), zeros,
                            DESCRIPTOR_SIZE);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_descriptors_match_vlfeat),
        cmocka_unit_test(test_root_sift_is_the_root_of_the_shares),
        cmocka_unit_test(test_a_flat_patch_gives_zeros),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
