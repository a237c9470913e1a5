/* The body of a model file. One description of it serves for measuring, writing and reading. */
#pragma once

#include "core/model/archive.h"
#include "core/model/stages.h"

/* Reading fills a zeroed model, whose arrays then point into the archive's bytes. It checks every
 * size and index, so that no file can make the pipeline leave its arrays. */
bool model_transfer(struct archive *archive, struct model *model);
