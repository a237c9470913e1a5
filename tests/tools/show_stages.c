/* show_stages MODEL TOUR: for each frame, as raw floats on standard output, the histograms of the
 * whole, left, centre and right regions, and then the live frame's embedding. */
#include "tests/support/stages.h"

#include <stdio.h>
#include <string.h>

static void show_frame(struct stages *stages, const struct image *frame, double seconds)
{
    (void)seconds;
    static float values[MAX_BINS];
    const struct model_summary *summary = &stages->model->summary;
    const int bins = stages->model->projection.bin_count;
    describer_look(stages->describer, frame);
    for (enum region region = REGION_WHOLE; region <= REGION_RIGHT; region++) {
        const struct histogram *histogram = describer_count(stages->describer, region);
        memset(values, 0, bins * sizeof *values);
        for (const struct histogram_entry *entry = histogram->entries;
             entry < histogram->entries + histogram->size; entry++)
            values[entry->bin] = entry->count * entry->unit;
        fwrite(values, sizeof *values, bins, stdout);
    }
    projector_embed(stages->projector,
                    describer_count(stages->describer, recipe_live_region(&summary->recipe)),
                    values);
    fwrite(values, sizeof *values, summary->embedding_size, stdout);
}

int main(int argc, char **argv)
{
    return !stages_visit_frames(argc, argv, show_frame);
}
