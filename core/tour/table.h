/* CSV files as spreadsheets and people save them: any usual separator, a BOM, quotes, decimal
 * commas, empty rows, a title above the header, and header names in any case and order. */
#pragma once

#include "core/base/error.h"

enum { MAX_TABLE_COLUMNS = 16 };

/* Names are in lower case. Lists of them have single spaces between. */
struct table_unit {
    const char *names;
    double factor; /* to the unit that table_number() gives */
};

struct table_column {
    const char *name;
    bool required;
    const char *aliases; /* other names, which count where the header lacks `name` */
    /* What may follow the name, as in "time (ms)" or "time_ms". Ends with a zeroed one. */
    const struct table_unit *units;
};

struct table;

/* `path` and `columns` must outlive the table. A `column` below is an index into `columns`. */
struct table *table_open(const char *path, const struct table_column *columns, int count,
                         struct error *error);
void table_free(struct table *table);

const char *table_path(const struct table *table);
int table_row_count(const struct table *table);
bool table_has_column(const struct table *table, int column);
bool table_has_unit(const struct table *table, int column);
/* "label as room" for each alias in use, joined by commas; "" if there are none. */
const char *table_renamed_columns(const struct table *table);
/* The header's other names, joined by commas; "" if there are none. */
const char *table_ignored_columns(const struct table *table);

/* The line of the file on which a row starts, from 1. */
int table_line(const struct table *table, int row);
/* The last line if no newline ends it, as when its writer was interrupted; else 0. */
int table_unended_line(const struct table *table);
/* Whether that line stopped inside quotes. It is then no row. */
bool table_ends_in_quotes(const struct table *table);

/* Trimmed; "" for an empty or missing cell. */
const char *table_text(const struct table *table, int row, int column);
/* NAN for an empty cell. The error names the file, the line and the column. */
bool table_number(const struct table *table, int row, int column, double *number,
                  struct error *error);

/* Puts the file and a row's line before the error's message, and returns false. */
bool table_blame(const struct table *table, int row, struct error *error);
