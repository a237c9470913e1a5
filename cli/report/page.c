#include "cli/report/page.h"

#include "cli/print.h"
#include "core/base/file.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define EMBEDDED(name, bytes) static const char report_style[] = bytes;
#include "embedded/report.h"

bool page_begin(struct page *page, const char *title, struct error *error)
{
    *page = (struct page){0};
    page->out = open_memstream(&page->bytes, &page->size);
    if (!page->out)
        return fail(error, "out of memory for the report");
    fprintf(page->out,
            HTML_DOCTYPE
            "\n<html lang='en'>\n<meta charset='utf-8'>\n"
            "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
            "<meta http-equiv='Content-Security-Policy' "
            "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
            "<title>%s</title>\n<style>\n%s</style>\n<h1>%s</h1>\n",
            title, report_style, title);
    return true;
}

bool page_save(struct page *page, const char *path, struct error *error)
{
    fputs("<small>Written by roomctl " ROOMD_VERSION ".</small>\n</html>\n", page->out);
    if (fflush(page->out) || ferror(page->out))
        return fail(error, "%s: out of memory", path);
    return file_replace(path, page->bytes, page->size, 0666, error);
}

void page_free(struct page *page)
{
    fclose(page->out);
    free(page->bytes);
}

void html_section(FILE *out, const char *id, const char *heading, const char *explanation)
{
    fprintf(out, "<section id='%s'><h2>%s</h2><p>%s</p>\n", id, heading, explanation);
}

static void write_letter(FILE *out, struct letter letter)
{
    if (strchr("<>&\"'", letter.spelling[0]))
        fprintf(out, "&#%d;", letter.spelling[0]);
    else
        fputs(letter.spelling, out);
}

void html_short_text(FILE *out, const char *text, int columns)
{
    int total = text_columns(text), head = (columns - 1) / 2, tail = columns - 1 - head;
    bool is_cut = false;
    for (int column = 0; *text;) {
        struct letter letter = text_next_letter(&text);
        if (total <= columns || column + letter.columns <= head || total - column <= tail) {
            write_letter(out, letter);
        } else if (!is_cut) {
            fputs("&hellip;", out);
            is_cut = true;
        }
        column += letter.columns;
    }
}

void html_path(FILE *out, const char *path)
{
    while (*path) {
        write_letter(out, text_next_letter(&path));
        if (path[-1] == '/')
            fputs("<wbr>", out);
    }
}

void html_text(FILE *out, const char *text)
{
    html_short_text(out, text, INT_MAX);
}

void html_key(FILE *out, const char *colour, const char *text)
{
    fprintf(out, "<span><i class='%s'></i>", colour);
    html_text(out, text);
    fputs("</span>", out);
}
