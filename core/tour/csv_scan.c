#include "core/tour/csv_scan.h"

#include "core/base/file.h"

#include <csv.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CSV_BYTES = 256 << 20, MAX_ROW_BYTES = 64 << 10 };

struct scanner {
    struct csv_scan *scan;
    struct csv_row row;
    int cell_count;
    size_t used;
    bool stopped, overflowed;
    char text[MAX_ROW_BYTES];
};

/* Blanks, and the no-break spaces that come with text pasted from a web page. */
static const char *trim(const char *cell, size_t *size)
{
    static const char *const blanks[] = {" ", "\t", "\xc2\xa0"};
    for (size_t before = *size + 1; *size < before;) {
        before = *size;
        for (size_t i = 0; i < sizeof blanks / sizeof *blanks; i++) {
            size_t length = strlen(blanks[i]);
            if (*size >= length && !memcmp(cell + *size - length, blanks[i], length))
                *size -= length;
            if (*size >= length && !memcmp(cell, blanks[i], length)) {
                cell += length;
                *size -= length;
            }
        }
    }
    return cell;
}

static void take_cell(void *bytes, size_t size, void *context)
{
    struct scanner *scanner = context;
    const char *cell = trim(bytes, &size);
    if (scanner->cell_count == MAX_CSV_CELLS || scanner->used + size >= MAX_ROW_BYTES) {
        scanner->overflowed |= size > 0;
        return;
    }
    char *copy = scanner->text + scanner->used;
    *(char *)mempcpy(copy, cell, size) = '\0';
    scanner->used += size + 1;
    scanner->row.cells[scanner->cell_count++] = copy;
    if (size)
        scanner->row.count = scanner->cell_count;
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    struct scanner *scanner = context;
    if (scanner->row.count && !scanner->stopped && !scanner->overflowed)
        scanner->stopped = !scanner->scan->visit(scanner->scan->context, &scanner->row);
    scanner->row.line = scanner->row.count = scanner->cell_count = 0;
    scanner->used = 0;
}

static bool feed_lines(struct scanner *scanner, struct csv_parser *parser, const char *text,
                       struct error *error)
{
    struct csv_scan *scan = scanner->scan;
    for (size_t length; *text && !scanner->stopped && !scanner->overflowed; text += length) {
        length = strcspn(text, "\r\n");
        length += text[length] == '\r';
        length += text[length] == '\n';
        scan->line++;
        if (!scanner->row.line)
            scanner->row.line = scan->line;
        if (length > MAX_ROW_BYTES)
            scanner->overflowed = true;
        else if (csv_parse(parser, text, length, take_cell, end_row, scanner) != length)
            return fail(error, "%s", csv_strerror(csv_error(parser)));
        if (csv_get_buffer_size(parser) > (size_t)2 * MAX_ROW_BYTES)
            break; /* a quote is swallowing the file */
    }
    /* Strict only now: a quote inside an unquoted cell is just a character. */
    csv_set_opts(parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL);
    if (!scanner->stopped && csv_fini(parser, take_cell, end_row, scanner))
        scan->open_quote_line = scanner->row.line;
    else if (*text && !scanner->stopped)
        scanner->overflowed = true;
    return !scanner->overflowed || fail(error, "the row is past the limit of %d cells and %d bytes",
                                        MAX_CSV_CELLS, MAX_ROW_BYTES);
}

bool csv_scan(struct csv_scan *scan, const char *text, struct error *error)
{
    struct scanner *scanner = allocate(1, sizeof *scanner, error);
    if (!scanner)
        return false;
    scanner->scan = scan;
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL | CSV_APPEND_NULL);
    csv_set_delim(&parser, scan->separator);
    bool ok = feed_lines(scanner, &parser, text, error);
    csv_free(&parser);
    free(scanner);
    return ok;
}

/* What Excel calls "Unicode text", and what PowerShell writes. Frees `wide`. */
static char *from_utf16(char *wide, size_t *size, const char *path, struct error *error)
{
    size_t in_left = *size, out_left = *size / 2 * 3;
    char *text = allocate(out_left + 1, 1, error), *in = wide, *out = text;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool opened = (intptr_t)converter != -1;
    if (!text || !opened || iconv(converter, &in, &in_left, &out, &out_left) == (size_t)-1) {
        fail(error, "%s: cannot read its UTF-16 text: save it as CSV in UTF-8", path);
        free(text);
        text = out = NULL;
    }
    *size = text ? (size_t)(out - text) : 0;
    if (opened)
        iconv_close(converter);
    free(wide);
    return text;
}

char *csv_read_text(const char *path, struct error *error)
{
    size_t size;
    char *text = (char *)file_read(path, MAX_CSV_BYTES, &size, error);
    if (text && (!strncmp(text, "\xff\xfe", 2) || !strncmp(text, "\xfe\xff", 2)))
        text = from_utf16(text, &size, path, error);
    if (!text)
        return NULL;
    /* A power cut can leave zeros at the end of a file; DOS programs leave a control-Z. */
    while (size && (text[size - 1] == '\0' || text[size - 1] == '\x1a'))
        text[--size] = '\0';
    if (strlen(text) != size) {
        fail(error, "%s: not a text file: save it as CSV in UTF-8", path);
        free(text);
        return NULL;
    }
    size_t marks = 0;
    while (!strncmp(text + marks, "\xef\xbb\xbf", 3))
        marks += 3;
    return memmove(text, text + marks, size - marks + 1);
}

char *list_next_line(char **text, int *number)
{
    while (**text) {
        size_t size = strcspn(*text, "\r\n");
        char *line = *text;
        *text += size + (line[size] == '\r');
        *text += **text == '\n';
        ++*number;
        line += trim(line, &size) - line;
        line[size] = '\0';
        if (size && *line != '#')
            return line;
    }
    return NULL;
}
