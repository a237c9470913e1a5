/* Rooms from polygons: labels a tour's frames by where their poses lie on a floor plan. */
#pragma once

#include "core/tour/tour.h"

// clang-format off
#define ROOMS_OPTION_SPEC(destination) \
    {"rooms", "FILE", "label frames that have poses by the named polygons of this GeoJSON file", \
     .text = (destination)}
// clang-format on

/* A posed frame gets the room whose outline holds it, or none; other frames keep their labels.
 * Notes go to standard error. A NULL `path` does nothing. */
bool floor_plan_label(const char *path, struct tour *tour, struct error *error);
