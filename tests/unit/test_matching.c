/* Matching and the inverted index against their definitions, on seeded random views. */
#include "core/base/numbers.h"
#include "core/base/random.h"
#include "core/matching/inverted_index.h"
#include "core/matching/matches.h"
#include "tests/support/testing.h"

/* Noisy copies of a few patterns, so that there are matches, rivals and ties. */
static struct keypoints draw_keypoints(struct random *random)
{
    struct keypoints keypoints = {0};
    for (int kind = 0; kind < KEYPOINT_KIND_COUNT; kind++)
        keypoints.first[kind + 1] =
            keypoints.first[kind] + random_below(random, MAX_KEYPOINTS + 1 - keypoints.first[kind]);
    for (int k = 0; k < keypoint_count(&keypoints); k++) {
        struct random pattern = random_seeded(random_below(random, 90), 0);
        for (int byte = 0; byte < DESCRIPTOR_BYTES; byte++)
            keypoints.descriptors[k].bits[byte] = random_bits(&pattern);
        for (int flips = (int)random_below(random, 60); flips > 0; flips--)
            keypoints.descriptors[k].bits[random_below(random, DESCRIPTOR_BYTES)] ^= 1 << flips % 8;
    }
    return keypoints;
}

/* The first nearest of `others` of that kind, with the two least distances; -1 if there is none. */
static int nearest(const struct descriptor *descriptor, const struct keypoints *others, int kind,
                   int least[2])
{
    int best = -1;
    least[0] = least[1] = INT_MAX;
    for (int k = others->first[kind]; k < others->first[kind + 1]; k++) {
        int distance = 0;
        for (int byte = 0; byte < DESCRIPTOR_BYTES; byte++)
            distance +=
                __builtin_popcount(descriptor->bits[byte] ^ others->descriptors[k].bits[byte]);
        best = distance < least[0] ? k : best;
        least[1] = MIN(least[1], MAX(distance, least[0]));
        least[0] = MIN(least[0], distance);
    }
    return best;
}

static void test_matches_are_mutual_and_pass_the_ratio_test(void **state)
{
    (void)state;
    struct random random = random_seeded(1, 0);
    int total = 0;
    for (int trial = 0; trial < 30; trial++) {
        const struct keypoints then = draw_keypoints(&random), now = draw_keypoints(&random);
        struct matches matches;
        matches_find(kernels_at(cpu_level_supported()).hamming, &then, &now, &matches);
        int count = 0, least[2];
        for (int kind = 0; kind < KEYPOINT_KIND_COUNT; kind++)
            for (int k = now.first[kind]; k < now.first[kind + 1]; k++) {
                const int from = nearest(&now.descriptors[k], &then, kind, least);
                if (least[0] > 70 || least[0] >= 0.9f * least[1] ||
                    nearest(&then.descriptors[from], &now, kind, least) != k)
                    continue;
                assert_int_equal(matches.then[count], from);
                assert_int_equal(matches.now[count++], k);
            }
        assert_int_equal(matches.count, count);
        total += count;
    }
    assert_true(total > 300);
}

/* Few words, so that their lists are long; each at most once in a key. */
static void test_words_vote_by_how_near_their_signatures_are(void **state)
{
    (void)state;
    enum { KEYFRAMES = 700, WORDS = 20 };
    static struct index_key keys[KEYFRAMES];
    int similarity[KEYFRAMES];
    struct error error;
    struct random random = random_seeded(2, 0);
    struct inverted_index *index = inverted_index_new(KEYFRAMES, &error);
    assert_succeeds(index, error);
    for (int k = 0; k < KEYFRAMES; k++) {
        keys[k].word_count = 1 + random_below(&random, WORDS);
        for (int w = 0; w < keys[k].word_count; w++)
            keys[k].words[w] =
                (struct visual_word){WORD_COUNT - 1 - w, random_bits(&random) & 0x83c7};
        assert_int_equal(inverted_index_add(index, &keys[k]), k);
    }
    for (const struct index_key *query = keys; query < keys + 10; query++) {
        assert_int_equal(inverted_index_compare_words(index, query, similarity), KEYFRAMES);
        for (int k = 0; k < KEYFRAMES; k++) {
            int expected = 0;
            for (int w = 0; w < MIN(query->word_count, keys[k].word_count); w++) {
                int bits =
                    __builtin_popcount(query->words[w].signature ^ keys[k].words[w].signature);
                expected += bits <= 3 ? 5 - bits : 0;
            }
            assert_int_equal(similarity[k], expected);
        }
    }
    inverted_index_free(index);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_matches_are_mutual_and_pass_the_ratio_test),
        cmocka_unit_test(test_words_vote_by_how_near_their_signatures_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
