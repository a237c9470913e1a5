/* Splitting CSV text into rows with libcsv, keeping count of lines. */
#pragma once

#include "core/base/error.h"

enum { MAX_CSV_CELLS = 1024 };

struct csv_row {
    int line, count; /* `count` leaves out empty cells at the end */
    const char *cells[MAX_CSV_CELLS];
};

struct csv_scan {
    char separator;
    /* Gets each row that is not empty. False stops the scan. */
    bool (*visit)(void *context, const struct csv_row *row);
    void *context;

    /* Results. */
    int line;            /* the last that was read */
    int open_quote_line; /* where a row starts whose quote is never closed, or 0 */
};

/* False, with a message that lacks the file and line, if the text is no table at all. */
bool csv_scan(struct csv_scan *scan, const char *text, struct error *error);

/* A file's text as UTF-8 without a BOM, to free(). */
char *csv_read_text(const char *path, struct error *error);

/* For lists that are no tables: the next line of such text that is neither blank nor a # comment,
 * trimmed, or NULL. Advances `text`, and counts lines in `number`. */
char *list_next_line(char **text, int *number);
