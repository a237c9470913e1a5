#include "core/model/classifier_layout.h"

#include "core/model/recipe.h"

_Static_assert((int)MAX_DIMENSIONS <= MAX_CLASSIFIER_WIDTH, "any embedding can be judged");

enum { MAX_SUPPORT_VECTORS = 1 << 16 };

static void transfer_support(struct archive *archive, struct support_vectors *support,
                             int room_count, int width)
{
    if (!ARCHIVE_ARRAY(archive, support->starts, room_count + 1))
        return;
    bool rising = support->starts[0] == 0 && support->starts[room_count] == support->count;
    for (int room = 0; room < room_count; room++)
        rising = rising && support->starts[room] <= support->starts[room + 1];
    archive_require(archive, rising && room_count >= SHORTLIST, "a room's support vectors");
    ARCHIVE_ARRAY(archive, support->vectors, (size_t)support->count * width);
    archive_weights(archive, &support->coefficients, (size_t)support->count * room_count);
    archive_weights(archive, &support->room_weights, (size_t)width * room_count);
    archive_weights(archive, &support->room_biases, room_count);
}

void classifier_transfer(struct archive *archive, struct classifier *classifier, int room_count,
                         int width)
{
    struct support_vectors *support = &classifier->support;
    classifier->room_count = room_count;
    classifier->width = width;
    if (archive->version >= 2)
        archive_count(archive, &support->count, 0, MAX_SUPPORT_VECTORS,
                      "the number of support vectors");
    if (support->count)
        transfer_support(archive, support, room_count, width);
    else
        archive_weights(archive, &classifier->weights, (size_t)width * pair_count(room_count));
    archive_weights(archive, &classifier->biases, pair_count(room_count));
}
