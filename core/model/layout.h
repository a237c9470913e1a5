/* The body of a model file. One description of it serves for measuring, writing and reading. */
#pragma once

#include "core/model/stages.h"

struct archive {
    enum { ARCHIVE_MEASURE, ARCHIVE_WRITE, ARCHIVE_READ } mode;
    uint8_t *bytes; /* aligned to ARENA_ALIGNMENT */
    size_t size, position;
    bool failed;
    struct error *error;
};

/* Reading fills a zeroed model, whose arrays then point into the archive's bytes. It checks every
 * size and index, so that no file can make the pipeline leave its arrays. */
bool model_transfer(struct archive *archive, struct model *model);
