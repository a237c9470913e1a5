/* The header is the early row, split at any of the usual separators, that names most columns. */
#include "core/tour/table_header.h"

#include "core/base/numbers.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { MAX_TITLE_ROWS = 50, MAX_NAME_BYTES = 40 };
/* For a table of one column, whose cells may hold any usual separator unquoted. */
#define NO_SEPARATOR '\x1f'

/* A header cell such as "# Odom X (m)", as "odom_x" and "m". */
struct label {
    char name[MAX_NAME_BYTES], unit[MAX_NAME_BYTES];
};

/* How well a cell names a column. */
enum fit { FIT_NONE, FIT_ALIAS, FIT_NAME };

struct search {
    const struct table_column *columns;
    int count, rows_seen, best_score;
    char separator;
    struct table_header *best;
    bool is_sound; /* else `complaint` says what is wrong with the best row */
    struct error complaint;
};

static void copy_plainly(char word[MAX_NAME_BYTES], const char *text, size_t length)
{
    while (length && text[length - 1] == ' ')
        length--;
    length = MIN(length, MAX_NAME_BYTES - 1);
    for (size_t i = 0; i < length; i++)
        word[i] = (char)(text[i] == ' ' || text[i] == '-' ? '_' : tolower((unsigned char)text[i]));
    word[length] = '\0';
}

static size_t length_before(const char *text, const char *brackets, const char *wide_bracket)
{
    const char *wide = strstr(text, wide_bracket);
    return MIN(strcspn(text, brackets), wide ? (size_t)(wide - text) : strlen(text));
}

static struct label label_of(const char *cell)
{
    struct label label;
    cell += strspn(cell, "#% \xef\xbb\xbf");
    const size_t length = length_before(cell, "([", "（");
    copy_plainly(label.name, cell, length);
    const char *unit = cell + length + strspn(cell + length, "([ （");
    copy_plainly(label.unit, unit, length_before(unit, ")]", "）"));
    return label;
}

static bool is_listed(const char *list, const char *word)
{
    for (size_t length; list && *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        if (length == strlen(word) && !memcmp(list, word, length))
            return true;
    }
    return false;
}

/* 0 if the column has no such unit. */
static double factor_of(const struct table_column *column, const char *unit)
{
    for (const struct table_unit *known = column->units; known && known->names; known++)
        if (is_listed(known->names, unit))
            return known->factor;
    return 0;
}

/* Moves the unit of "time_ms" to its position in the label. */
static enum fit fit_of(const struct table_column *column, struct label *label)
{
    char *last = strrchr(label->name, '_');
    if (last && !*label->unit && factor_of(column, last + 1)) {
        snprintf(label->unit, sizeof label->unit, "%s", last + 1);
        *last = '\0';
    }
    return !strcmp(column->name, label->name)        ? FIT_NAME
           : is_listed(column->aliases, label->name) ? FIT_ALIAS
                                                     : FIT_NONE;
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

/* The cell that fits a column best, and another that fits as well; -1 for none. */
struct choice {
    enum fit fit;
    int position, rival;
    struct label label;
};

static struct choice choose_cell(const struct table_column *column, const struct csv_row *row)
{
    struct choice choice = {FIT_NONE, .position = -1, .rival = -1};
    for (int position = 0; position < row->count; position++) {
        struct label label = label_of(row->cells[position]);
        enum fit fit = fit_of(column, &label);
        /* "time_ms" beside "time" is the lesser of the two. */
        if (fit == FIT_NAME && strcmp(label.name, label_of(row->cells[position]).name) != 0)
            fit = FIT_ALIAS;
        if (fit > choice.fit)
            choice = (struct choice){fit, position, -1, label};
        else if (fit && fit == choice.fit)
            choice.rival = position;
    }
    return choice;
}

static void append(char list[MAX_TABLE_NOTE_BYTES], const char *cell, const char *meaning)
{
    const size_t used = strlen(list);
    snprintf(list + used, MAX_TABLE_NOTE_BYTES - used, "%s%s%s%s", used ? ", " : "", cell,
             *meaning ? " as " : "", meaning);
}

static bool fail_on_unit(const struct table_column *column, const char *unit, struct error *error)
{
    fail(error, "the column \"%s\" cannot be in \"%s\": %s", column->name, unit,
         column->units ? "convert it to one of" : "delete that from the header");
    for (const struct table_unit *known = column->units; known && known->names; known++)
        fail(error, "%s %.*s", error->message, (int)strcspn(known->names, " "), known->names);
    return false;
}

static bool place_column(const struct search *search, int index, const struct csv_row *row,
                         struct table_header *header, struct error *error)
{
    const struct table_column *column = &search->columns[index];
    const struct choice choice = choose_cell(column, row);
    header->positions[index] = choice.position;
    if (choice.fit == FIT_NONE)
        return true;
    const char *cell = row->cells[choice.position];
    if (choice.rival >= 0 && choice.fit == FIT_NAME)
        return fail(error, "two columns are named \"%s\": rename one", column->name);
    if (choice.rival >= 0)
        return fail(error, "\"%s\" or \"%s\" might be the %s: rename the right one to \"%s\"", cell,
                    row->cells[choice.rival], column->name, column->name);
    header->factors[index] = factor_of(column, choice.label.unit);
    if (*choice.label.unit && !header->factors[index])
        return fail_on_unit(column, choice.label.unit, error);
    if (choice.fit == FIT_ALIAS)
        append(header->renamed, cell, column->name);
    return true;
}

/* Ignoring a column that was meant as a missing one would silently lose its values. */
static bool ignore_if_unplaced(const struct search *search, struct table_header *header,
                               int position, const char *cell, struct error *error)
{
    for (int i = 0; i < search->count; i++)
        if (!*cell || header->positions[i] == position)
            return true;
    for (int i = 0; i < search->count; i++)
        if (header->positions[i] < 0 &&
            is_misspelling(label_of(cell).name, search->columns[i].name))
            return fail(error, "unknown column \"%s\": did you mean \"%s\"?", cell,
                        search->columns[i].name);
    append(header->ignored, cell, "");
    return true;
}

static bool read_header(const struct search *search, const struct csv_row *row,
                        struct table_header *header, struct error *error)
{
    *header = (struct table_header){
        .separator = search->separator, .line = row->line, .width = row->count};
    for (int column = 0; column < search->count; column++)
        if (!place_column(search, column, row, header, error))
            return false;
    for (int position = 0; position < row->count; position++)
        if (!ignore_if_unplaced(search, header, position, row->cells[position], error))
            return false;
    for (int column = 0; column < search->count; column++)
        if (search->columns[column].required && header->positions[column] < 0)
            return fail(error, "the header has no column \"%s\": give that name to the right one",
                        search->columns[column].name);
    return true;
}

static bool consider_row(void *context, const struct csv_row *row)
{
    struct search *search = context;
    int score = 0;
    for (const struct table_column *column = search->columns;
         column < search->columns + search->count; column++)
        score += choose_cell(column, row).fit * (column->required ? MAX_TABLE_COLUMNS : 1);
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
        return fail(
            error,
            "%s:1: no header row with a column \"%s\": add a first row that names the columns",
            path, columns[0].name);
    return search.is_sound ||
           fail(error, "%s:%d: %s", path, header->line, search.complaint.message);
}

bool table_header_repeats(const struct table_header *header, const struct table_column *columns,
                          int count, const struct csv_row *row)
{
    for (int column = 0; column < count; column++) {
        const int position = header->positions[column];
        if (position < 0)
            continue;
        struct label label = label_of(position < row->count ? row->cells[position] : "");
        if (!fit_of(&columns[column], &label))
            return false;
    }
    return true;
}
