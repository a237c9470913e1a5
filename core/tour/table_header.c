/* The header is the early row, split at any of the usual separators, that names most columns. */
#include "core/tour/table_header.h"

#include "core/base/numbers.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { MAX_TITLE_ROWS = 50, MAX_NAME_BYTES = 40 };
/* For a table of one column, whose cells may hold any usual separator unquoted. */
#define NO_SEPARATOR '\x1f'

/* A header cell such as "# Time (s)", as "time" and "s". */
struct label {
    char name[MAX_NAME_BYTES], unit[MAX_NAME_BYTES];
};

struct search {
    const struct table_column *columns;
    int count, rows_seen, best_score;
    char separator;
    struct table_header *best;
    bool is_sound; /* else `complaint` says what is wrong with the best row */
    struct error complaint;
};

static void copy_lower(char word[MAX_NAME_BYTES], const char *text, size_t length)
{
    while (length && text[length - 1] == ' ')
        length--;
    length = MIN(length, MAX_NAME_BYTES - 1);
    for (size_t i = 0; i < length; i++)
        word[i] = (char)tolower((unsigned char)text[i]);
    word[length] = '\0';
}

static struct label label_of(const char *cell)
{
    struct label label;
    cell += strspn(cell, "# \xef\xbb\xbf");
    size_t length = strcspn(cell, "([");
    copy_lower(label.name, cell, length);
    const char *unit = cell + length + strspn(cell + length, "([ ");
    copy_lower(label.unit, unit, strcspn(unit, ")]"));
    return label;
}

static bool is_listed(const char *list, const char *word)
{
    char spaced[MAX_NAME_BYTES + 2];
    snprintf(spaced, sizeof spaced, " %s ", word);
    return list && strstr(list, spaced);
}

/* One letter added, dropped or changed, or two swapped. */
static bool is_misspelling(const char *typed, const char *name)
{
    if (strlen(name) < 4)
        return false;
    for (; *typed && *typed == *name; name++)
        typed++;
    if (!*typed || !*name)
        return strlen(typed) + strlen(name) == 1;
    return !strcmp(typed + 1, name) || !strcmp(typed, name + 1) || !strcmp(typed + 1, name + 1) ||
           (typed[0] == name[1] && typed[1] == name[0] && !strcmp(typed + 2, name + 2));
}

static int column_named(const struct search *search, const char *name)
{
    for (int column = 0; column < search->count; column++)
        if (!strcmp(search->columns[column].name, name))
            return column;
    return -1;
}

/* Ignoring a column that was meant as a missing one would silently lose its values. */
static bool ignore_cell(const struct search *search, struct table_header *header, const char *cell,
                        struct error *error)
{
    struct label label = label_of(cell);
    for (int i = 0; i < search->count; i++) {
        const struct table_column *column = &search->columns[i];
        if (header->places[i] < 0 &&
            (is_misspelling(label.name, column->name) || is_listed(column->mistakes, label.name)))
            return fail(error, "unknown column \"%s\": did you mean \"%s\"?", cell, column->name);
    }
    size_t used = strlen(header->ignored);
    snprintf(header->ignored + used, sizeof header->ignored - used, "%s%s", used ? ", " : "", cell);
    return true;
}

static bool read_header(const struct search *search, const struct csv_row *row,
                        struct table_header *header, struct error *error)
{
    *header = (struct table_header){
        .separator = search->separator, .line = row->line, .width = row->count};
    memset(header->places, -1, sizeof header->places);
    for (int place = 0; place < row->count; place++) {
        struct label label = label_of(row->cells[place]);
        int column = column_named(search, label.name);
        if (column < 0)
            continue;
        if (header->places[column] >= 0)
            return fail(error, "two columns are named \"%s\"", label.name);
        if (*label.unit && !is_listed(search->columns[column].units, label.unit))
            return fail(error, "the column \"%s\" cannot be in \"%s\"", label.name, label.unit);
        header->places[column] = place;
    }
    for (int place = 0; place < row->count; place++)
        if (*row->cells[place] && column_named(search, label_of(row->cells[place]).name) < 0 &&
            !ignore_cell(search, header, row->cells[place], error))
            return false;
    for (int column = 0; column < search->count; column++)
        if (search->columns[column].required && header->places[column] < 0)
            return fail(error, "the header has no column \"%s\"", search->columns[column].name);
    return true;
}

static bool consider_row(void *context, const struct csv_row *row)
{
    struct search *search = context;
    unsigned named = 0;
    for (int place = 0; place < row->count; place++) {
        int column = column_named(search, label_of(row->cells[place]).name);
        named |= column < 0 ? 0 : 1u << column;
    }
    int score = 0;
    for (int column = 0; column < search->count; column++)
        if (named >> column & 1)
            score += search->columns[column].required ? MAX_TABLE_COLUMNS : 1;
    if (score > search->best_score) {
        search->best_score = score;
        search->is_sound = read_header(search, row, search->best, &search->complaint);
    }
    return ++search->rows_seen <= MAX_TITLE_ROWS;
}

bool table_header_find(struct table_header *header, const char *text, const char *path,
                       const struct table_column *columns, int count, struct error *error)
{
    static const char separators[] = {NO_SEPARATOR, ',', ';', '\t', '|'};
    struct search search = {.columns = columns, .count = count, .best = header};
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        struct csv_scan scan = {separators[i], consider_row, .context = &search};
        search.separator = separators[i];
        search.rows_seen = 0;
        csv_scan(&scan, text, error); /* a bad row is reported when the rows are read */
    }
    if (!search.best_score)
        return fail(error, "%s:1: no header row with a column \"%s\"", path, columns[0].name);
    return search.is_sound ||
           fail(error, "%s:%d: %s", path, header->line, search.complaint.message);
}

bool table_header_repeats(const struct table_header *header, const struct table_column *columns,
                          int count, const struct csv_row *row)
{
    for (int column = 0; column < count; column++) {
        int place = header->places[column];
        if (place >= row->count ||
            (place >= 0 && strcmp(label_of(row->cells[place]).name, columns[column].name) != 0))
            return false;
    }
    return true;
}
