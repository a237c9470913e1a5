/* One self-contained HTML file: no scripts, and nothing fetched. */
#pragma once

#include "core/base/error.h"

#include <stdio.h>

#define HTML_DOCTYPE "<!DOCTYPE html>"

struct page {
    FILE *out;
    char *bytes;
    size_t size;
};

/* Writes the head, and `title` as the first heading. */
bool page_begin(struct page *page, const char *title, struct error *error);
/* Puts the page at `path`. An earlier file survives a failure. */
bool page_save(struct page *page, const char *path, struct error *error);
void page_free(struct page *page);

/* Opens a <section> with a heading and a paragraph, which is HTML. */
void html_section(FILE *out, const char *id, const char *heading, const char *explanation);

/* Writes users' text, in an element or a quoted attribute. */
void html_text(FILE *out, const char *text);
/* The same, cut to about `columns` letters' width, since SVG does not wrap. The middle goes, as
 * long names tend to differ at one end. */
void html_short_text(FILE *out, const char *text, int columns);

/* Users' text that may wrap after each slash. Not for SVG. */
void html_path(FILE *out, const char *path);

/* An entry of a legend, in the colour of the CSS class `colour`. */
void html_key(FILE *out, const char *colour, const char *text);
