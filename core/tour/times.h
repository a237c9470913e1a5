/* Times as people and programs write them. Private to core/tour. */
#pragma once

#include "core/tour/builder.h"
#include "core/tour/table.h"

extern const struct table_unit time_units[];

/* Reads a date and time with the year first, as in ISO 8601, or "hh:mm:ss.f" or "mm:ss.f". */
bool clock_time_parse(const char *text, double *seconds);

/* The seconds in one unit of a bare time: 1, or less for a count since 1970 too large for that. */
double time_unit_by_size(double time);

/* Fills in the seconds of the first `count` rows, or NAN for all if the column tells no time.
 * Refuses times that would silently thin the tour away. */
bool times_read(struct builder *builder, const struct table *table, int column, int count,
                double *seconds, struct error *error);
