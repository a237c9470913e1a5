#include "core/tour/table.h"

#include "core/base/grow.h"
#include "core/base/limits.h"
#include "core/base/numbers.h"
#include "core/tour/table_header.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* Room for a tour at 30 frames a second that thins to the most frames allowed. */
enum { MAX_ROWS = 6 * MAX_FRAMES, MAX_NUMBER_BYTES = 64 };

struct row {
    int line;
    const char *cells[MAX_TABLE_COLUMNS];
};

/* What a column's cells say about the meaning of a comma in a number. */
struct marks {
    bool has_point, has_decimal_comma;
};

struct table {
    const char *path;
    const struct table_column *columns;
    int column_count, row_count, unended_line;
    bool ends_in_quotes;
    struct table_header header;
    struct marks marks[MAX_TABLE_COLUMNS];
    struct row *rows;
    char *cells, *cells_end;
};

struct filling {
    struct table *table;
    struct error *error;
    bool ok;
};

/* "1,234" might be a thousand and more; "0,234" and "1,23" cannot. */
static bool might_group_thousands(const char *text)
{
    text += *text == '-' || *text == '+';
    size_t digits = strspn(text, "0123456789");
    return *text != '0' && digits >= 1 && digits <= 3 && strlen(text + digits) == 4;
}

static bool add_row(struct table *table, const struct csv_row *from, struct error *error)
{
    if (from->count > table->header.width)
        return fail(error,
                    "%d cells, but the header has %d: put quotes round a cell that holds a '%c'",
                    from->count, table->header.width, table->header.separator);
    if (table->row_count == MAX_ROWS)
        return fail(error, "past the limit of %d rows", MAX_ROWS);
    if (!array_grow(&table->rows, table->row_count, sizeof *table->rows, error))
        return false;
    struct row *row = &table->rows[table->row_count++];
    row->line = from->line;
    for (int column = 0; column < table->column_count; column++) {
        int position = table->header.positions[column];
        row->cells[column] = "";
        if (position < 0 || position >= from->count)
            continue;
        const char *cell = from->cells[position];
        row->cells[column] = table->cells_end;
        table->cells_end = mempcpy(table->cells_end, cell, strlen(cell) + 1);
        table->marks[column].has_point |= strchr(cell, '.') != NULL;
        table->marks[column].has_decimal_comma |= strchr(cell, ',') && !might_group_thousands(cell);
    }
    return true;
}

static bool visit_row(void *context, const struct csv_row *row)
{
    struct filling *filling = context;
    struct table *table = filling->table;
    if (row->line > table->header.line &&
        !table_header_repeats(&table->header, table->columns, table->column_count, row))
        filling->ok = add_row(table, row, filling->error);
    return filling->ok;
}

static bool fill(struct table *table, const char *text, struct error *error)
{
    size_t size = strlen(text);
    /* No cell grows, and each gives up a separator or a newline for its NUL. */
    if (!(table->cells = table->cells_end = allocate(size + 1, 1, error)) ||
        !table_header_find(&table->header, text, table->path, table->columns, table->column_count,
                           error))
        return false;
    struct filling filling = {table, error, true};
    struct csv_scan scan = {table->header.separator, visit_row, .context = &filling};
    if (!csv_scan(&scan, text, error) || !filling.ok)
        return fail(error, "%s:%d: %s", table->path, scan.line, error->message);
    table->unended_line = strchr("\r\n", text[size - 1]) ? 0 : scan.line;
    table->ends_in_quotes = scan.open_quote_line;
    return !scan.open_quote_line || scan.open_quote_line == table->unended_line ||
           fail(error, "%s:%d: a quote is never closed", table->path, scan.open_quote_line);
}

struct table *table_open(const char *path, const struct table_column *columns, int count,
                         struct error *error)
{
    char *text = csv_read_text(path, error);
    struct table *table = text ? allocate(1, sizeof *table, error) : NULL;
    if (table) {
        *table = (struct table){.path = path, .columns = columns, .column_count = count};
        if (!fill(table, text, error)) {
            table_free(table);
            table = NULL;
        }
    }
    free(text);
    return table;
}

void table_free(struct table *table)
{
    if (!table)
        return;
    free(table->rows);
    free(table->cells);
    free(table);
}

const char *table_path(const struct table *table)
{
    return table->path;
}

int table_row_count(const struct table *table)
{
    return table->row_count;
}

bool table_has_column(const struct table *table, int column)
{
    return table->header.positions[column] >= 0;
}

bool table_has_unit(const struct table *table, int column)
{
    return table->header.factors[column];
}

const char *table_renamed_columns(const struct table *table)
{
    return table->header.renamed;
}

const char *table_ignored_columns(const struct table *table)
{
    return table->header.ignored;
}

int table_line(const struct table *table, int row)
{
    return table->rows[row].line;
}

int table_unended_line(const struct table *table)
{
    return table->unended_line;
}

bool table_ends_in_quotes(const struct table *table)
{
    return table->ends_in_quotes;
}

const char *table_text(const struct table *table, int row, int column)
{
    return table->rows[row].cells[column];
}

bool table_blame(const struct table *table, int row, struct error *error)
{
    for (int column = 0; column < table->column_count; column++)
        if (utf8proc_decompose((const uint8_t *)table_text(table, row, column), 0, NULL, 0,
                               UTF8PROC_NULLTERM) < 0)
            return fail(error,
                        "%s:%d: the %s is not UTF-8 text, but perhaps Windows-1252: save the file "
                        "as \"CSV UTF-8\", or convert it with 'iconv -f cp1252 -t utf-8'",
                        table->path, table_line(table, row), table->columns[column].name);
    return fail(error, "%s:%d: %s", table->path, table_line(table, row), error->message);
}

static bool is_unambiguous(const struct table *table, int column, const char *text)
{
    const struct marks *marks = &table->marks[column];
    if (!strchr(text, ','))
        return !marks->has_decimal_comma || !strchr(text, '.') || !might_group_thousands(text);
    return !might_group_thousands(text) ||
           (!marks->has_point && (marks->has_decimal_comma || table->header.separator == ';'));
}

bool table_number(const struct table *table, int row, int column, double *number,
                  struct error *error)
{
    static const char minus_sign[] = "\xe2\x88\x92";
    const char *text = table_text(table, row, column);
    *number = NAN;
    if (!*text || !strcasecmp(text, "nan"))
        return true;
    bool has_minus_sign = !strncmp(text, minus_sign, strlen(minus_sign));
    char plain[MAX_NUMBER_BYTES] = "-";
    bool fits = memccpy(plain + has_minus_sign, text + has_minus_sign * strlen(minus_sign), '\0',
                        sizeof plain - 2);
    char *comma = strchr(plain, ',');
    bool is_clear = is_unambiguous(table, column, plain);
    if (comma)
        *comma = '.';
    const char *name = table->columns[column].name;
    const double factor = table_has_unit(table, column) ? table->header.factors[column] : 1;
    if (!fits || !number_parse(plain, number) || !isfinite(*number *= factor))
        fail(error,
             "%s \"%s\" is not a plain number: write one like 1.25, with any unit in the header",
             name, text);
    else if (!is_clear)
        fail(error, "%s \"%s\" is ambiguous: use a decimal point and no thousands mark", name,
             text);
    else
        return true;
    return table_blame(table, row, error);
}
