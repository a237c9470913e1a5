#include "core/model/classifier_layout.h"

void classifier_transfer(struct archive *archive, struct classifier *classifier, int room_count,
                         int width)
{
    int support_count = 0;
    classifier->room_count = room_count;
    classifier->width = width;
    if (archive->version >= 2)
        archive_count(archive, &support_count, 0, 0, "the number of support vectors");
    archive_weights(archive, &classifier->weights, (size_t)width * pair_count(room_count));
    archive_weights(archive, &classifier->biases, pair_count(room_count));
}
