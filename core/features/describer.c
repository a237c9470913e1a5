#include "core/features/describer.h"

#include "core/base/numbers.h"
#include "core/base/random.h"
#include "core/features/crl.h"

#include <string.h>

enum { MAX_MAPS = MAX_SCALES + CRL_NEIGHBOURHOODS };

struct describer {
    struct feature_settings settings;
    const struct kernels *kernels;
    const struct vocabulary *vocabularies;
    int scale_count, map_count;
    struct sift *sifts[MAX_SCALES];
    struct word_map maps[MAX_MAPS]; /* SIFT's scales, then CRL's neighbourhoods */
    uint32_t *tallies;
    struct histogram histogram;
};

int features_scale_count(const struct feature_settings *settings)
{
    return settings->channels & CHANNEL_SIFT ? settings->scales : 0;
}

/* Channels weigh the same, and so do the maps of one channel. */
static int shape_maps(const struct feature_settings *settings, int width, int height,
                      struct word_map maps[MAX_MAPS])
{
    const struct sift_settings *sift = &settings->sift;
    double share = 1.0 / __builtin_popcount(settings->channels);
    int count = 0;
    for (int scale = 0; scale < features_scale_count(settings); scale++)
        maps[count++] = (struct word_map){.columns = sift_patches_along(sift, width >> scale),
                                          .rows = sift_patches_along(sift, height >> scale),
                                          .depth = settings->vocabulary.assignments,
                                          .word_count = settings->vocabulary.words,
                                          .spacing = sift->step * sift->cell_size << scale,
                                          .weight = share / settings->scales};
    for (int n = 0; settings->channels & CHANNEL_CRL && n < CRL_NEIGHBOURHOODS; n++) {
        maps[count] = crl_map_shaped(width, height);
        maps[count++].weight = share / CRL_NEIGHBOURHOODS;
    }
    return count;
}

int features_bin_count(const struct feature_settings *settings)
{
    int words = features_scale_count(settings) * settings->vocabulary.words;
    if (settings->channels & CHANNEL_CRL)
        words += CRL_NEIGHBOURHOODS * CRL_CODES;
    return words * pyramid_cell_count(&settings->pyramid);
}

static int columns_left_out(const struct feature_settings *settings, const struct word_map *map)
{
    return (settings->shift + map->spacing / 2) / map->spacing;
}

bool features_fit(const struct feature_settings *settings, int width, int height)
{
    struct word_map maps[MAX_MAPS];
    int count = shape_maps(settings, width, height, maps);
    for (const struct word_map *map = maps; map < maps + count; map++)
        if (map->rows < 1 || map->columns - columns_left_out(settings, map) < 1)
            return false;
    return true;
}

struct describer *describer_new(const struct feature_settings *settings, int width, int height,
                                const struct vocabulary *vocabularies,
                                const struct kernels *kernels, struct arena *arena)
{
    struct describer *describer = arena_take(arena, 1, sizeof *describer);
    if (!describer)
        return NULL;
    *describer = (struct describer){.settings = *settings,
                                    .kernels = kernels,
                                    .vocabularies = vocabularies,
                                    .scale_count = features_scale_count(settings)};
    describer->map_count = shape_maps(settings, width, height, describer->maps);
    for (int scale = 0; scale < describer->scale_count; scale++)
        describer->sifts[scale] =
            sift_new(&settings->sift, width >> scale, height >> scale, kernels, arena);
    for (int m = 0; m < describer->map_count; m++) {
        struct word_map *map = &describer->maps[m];
        ARENA_ARRAY(arena, map->words, map->rows * map->columns * map->depth);
    }
    ARENA_ARRAY(arena, describer->tallies, MAX(settings->vocabulary.words, CRL_CODES));
    ARENA_ARRAY(arena, describer->histogram.entries, features_bin_count(settings) + 1);
    return arena->failed ? NULL : describer;
}

static void look_at_scale(struct describer *describer, const struct image *frame, int scale)
{
    if (scale)
        sift_look_at_half(describer->sifts[scale], describer->sifts[scale - 1]);
    else
        sift_look(describer->sifts[0], frame);
}

void describer_look(struct describer *describer, const struct image *frame)
{
    for (int scale = 0; scale < describer->scale_count; scale++) {
        const struct word_map *map = &describer->maps[scale];
        look_at_scale(describer, frame, scale);
        for (int row = 0; row < map->rows; row++)
            vocabulary_find_words(&describer->vocabularies[scale], describer->kernels,
                                  sift_describe_row(describer->sifts[scale], row), map->columns,
                                  map->words + row * map->columns * map->depth);
    }
    for (int m = describer->scale_count; m < describer->map_count; m++)
        crl_find_codes(describer->kernels, frame, m - describer->scale_count, &describer->maps[m]);
}

const struct histogram *describer_count(struct describer *describer, enum region region)
{
    return describer_count_in(describer, region, &describer->settings.pyramid);
}

const struct histogram *describer_count_in(struct describer *describer, enum region region,
                                           const struct pyramid *pyramid)
{
    describer->histogram.size = 0;
    for (int m = 0, first_bin = 0; m < describer->map_count; m++) {
        const struct word_map *map = &describer->maps[m];
        int left_out = region == REGION_WHOLE ? 0 : columns_left_out(&describer->settings, map);
        int first = region == REGION_RIGHT ? left_out : region == REGION_CENTRE ? left_out / 2 : 0;
        pyramid_count(pyramid, map, first, map->columns - left_out, first_bin, describer->tallies,
                      &describer->histogram);
        first_bin += map->word_count * pyramid_cell_count(pyramid);
    }
    return &describer->histogram;
}

void describer_sample(struct describer *describer, const struct image *frame, int count,
                      struct random *random, uint8_t *const samples[MAX_SCALES])
{
    for (int scale = 0; scale < describer->scale_count; scale++) {
        const struct word_map *map = &describer->maps[scale];
        const uint8_t *descriptors = NULL;
        look_at_scale(describer, frame, scale);
        double offset = random_between(random, 0, 1);
        for (int s = 0, described = 0; s < count; s++) {
            int row = MIN((int)((s + offset) * map->rows / count), map->rows - 1);
            if (!descriptors || row != described)
                descriptors = sift_describe_row(describer->sifts[scale], described = row);
            memcpy(samples[scale] + s * DESCRIPTOR_SIZE,
                   descriptors + random_below(random, map->columns) * DESCRIPTOR_SIZE,
                   DESCRIPTOR_SIZE);
        }
    }
}
