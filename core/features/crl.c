#include "core/features/crl.h"

struct word_map crl_map_shaped(int width, int height)
{
    return (struct word_map){.columns = width - 2 * CRL_REACH,
                             .rows = height - 2 * CRL_REACH,
                             .depth = 1,
                             .word_count = CRL_CODES,
                             .spacing = 1};
}

void crl_find_codes(const struct kernels *kernels, const struct image *frame, int neighbourhood,
                    const struct word_map *map)
{
    int right = neighbourhood / 2 + 1, down = right * frame->stride;
    const int axial[4] = {-down, right, down, -right};
    const int diagonal[4] = {right - down, right + down, down - right, -right - down};
    for (int y = 0; y < map->rows; y++)
        kernels->relate(frame->pixels + (y + CRL_REACH) * frame->stride + CRL_REACH,
                        neighbourhood % 2 ? diagonal : axial, map->columns,
                        map->words + y * map->columns);
}
