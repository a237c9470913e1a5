/* The map's part of a model file, from format 2 on. */
#pragma once

#include "core/map/site_map.h"
#include "core/model/archive.h"

void embedding_table_transfer(struct archive *archive, struct embedding_table *table, int count,
                              int width);

void site_map_transfer(struct archive *archive, struct site_map *map, int room_count, int width);
