/* Finding a table's separator and header row. Private to table.c. */
#pragma once

#include "core/tour/csv_scan.h"
#include "core/tour/table.h"

struct table_header {
    char separator;
    int line, width;
    int places[MAX_TABLE_COLUMNS]; /* of each wanted column among the cells, or -1 */
    char ignored[256];
};

bool table_header_find(struct table_header *header, const char *text, const char *path,
                       const struct table_column *columns, int count, struct error *error);

/* Whether a row repeats the header, as where files were joined. */
bool table_header_repeats(const struct table_header *header, const struct table_column *columns,
                          int count, const struct csv_row *row);
