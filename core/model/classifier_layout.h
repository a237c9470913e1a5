/* The classifier's part of a model file. */
#pragma once

#include "core/model/archive.h"
#include "core/rooms/classifier.h"

void classifier_transfer(struct archive *archive, struct classifier *classifier, int room_count,
                         int width);
