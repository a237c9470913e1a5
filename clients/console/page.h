/* The files of clients/console/page, built into the program. */
#pragma once

struct page_file {
    const char *path, *type;
    const char *start, *end;
};

/* NULL if there is none. */
const struct page_file *page_file_at(const char *path);
