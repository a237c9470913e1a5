#include "clients/console/page.h"

#include "core/base/numbers.h"

#include <string.h>

#define EMBEDDED(name, bytes) {name, bytes, sizeof(bytes) - 1},
static const struct page_file files[] = {
#include "embedded/console.h"
};

const struct page_file *page_file_at(const char *path)
{
    const char *name = strcmp(path, "/") ? path + 1 : "index.html";
    for (size_t index = 0; index < COUNT_OF(files); index++)
        if (!strcmp(name, files[index].name))
            return &files[index];
    return NULL;
}

const char *page_file_type(const struct page_file *file)
{
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".css", "text/css; charset=utf-8"},
                                           {".js", "text/javascript; charset=utf-8"},
                                           {".svg", "image/svg+xml"}};
    for (size_t index = 0; index < COUNT_OF(types); index++)
        if (!strcmp(strrchr(file->name, '.'), types[index][0]))
            return types[index][1];
    return "application/octet-stream";
}
