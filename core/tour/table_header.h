/* Finding a table's separator and header row. Private to table.c. */
#pragma once

#include "core/tour/csv_scan.h"
#include "core/tour/table.h"

enum { MAX_TABLE_NOTE_BYTES = 256 };

struct table_header {
    char separator;
    int line, width;
    int positions[MAX_TABLE_COLUMNS];  /* of each wanted column among the cells, or -1 */
    double factors[MAX_TABLE_COLUMNS]; /* of the unit that each names, or 0 */
    char ignored[MAX_TABLE_NOTE_BYTES], renamed[MAX_TABLE_NOTE_BYTES];
};

bool table_header_find(struct table_header *header, const char *text, const char *path,
                       const struct table_column *columns, int count, struct error *error);

/* Whether a row repeats the header, as where files were joined. */
bool table_header_repeats(const struct table_header *header, const struct table_column *columns,
                          int count, const struct csv_row *row);
