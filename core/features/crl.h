/* Local relational strings (chaînes de relations locales, CRL): each pixel compared with four
 * neighbours gives one of 3^4 codes. Only the order of grey levels counts, so no strictly rising
 * change of brightness alters a code. */
#pragma once

#include "core/features/pyramid.h"
#include "core/image/image.h"
#include "core/kernels/kernels.h"

enum {
    CRL_CODES = 81,
    CRL_REACH = 3,                     /* pixels this near the edge have no code */
    CRL_NEIGHBOURHOODS = 2 * CRL_REACH /* axial and diagonal, at each distance */
};

/* The shape of one neighbourhood's map, with no weight or words yet. */
struct word_map crl_map_shaped(int width, int height);

void crl_find_codes(const struct kernels *kernels, const struct image *frame, int neighbourhood,
                    const struct word_map *map);
