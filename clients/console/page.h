/* The files of clients/console/page, built into the program. */
#pragma once

#include <stddef.h>

struct page_file {
    const char *name, *bytes;
    size_t size;
};

/* NULL if there is none. */
const struct page_file *page_file_at(const char *path);

/* Its media type. */
const char *page_file_type(const struct page_file *file);
