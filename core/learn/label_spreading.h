/* Spreading a few labels over a graph of frames that follow or resemble each other. */
#pragma once

#include "core/base/error.h"

struct graph_edge {
    int from, to;
    float weight;
};

/* Gives each negative entry of `rooms` the room whose labels a random walk from that node most
 * likely meets first. It stays negative if the walk is unlikely to meet any. `sprinkled` says that
 * the labels are a fair sample of all the nodes: they then reach far, and give each room its share.
 */
bool labels_spread(int *rooms, int node_count, int room_count, const struct graph_edge *edges,
                   size_t edge_count, bool sprinkled, struct error *error);
