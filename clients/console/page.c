#include "clients/console/page.h"

#include "core/base/numbers.h"

#include <string.h>

#define PAGE_FILES                                                                                 \
    PAGE_FILE(index, html)                                                                         \
    PAGE_FILE(style, css)                                                                          \
    PAGE_FILE(icon, svg)                                                                           \
    PAGE_FILE(main, js)                                                                            \
    PAGE_FILE(dom, js)                                                                             \
    PAGE_FILE(server, js)                                                                          \
    PAGE_FILE(live, js)                                                                            \
    PAGE_FILE(health, js)                                                                          \
    PAGE_FILE(teach, js)                                                                           \
    PAGE_FILE(train, js)

#define TYPE_html "text/html; charset=utf-8"
#define TYPE_css "text/css; charset=utf-8"
#define TYPE_js "text/javascript; charset=utf-8"
#define TYPE_svg "image/svg+xml"

#define PAGE_FILE(name, ending)                                                                    \
    __asm__(".pushsection .rodata\n" #name "_start: .incbin \"clients/console/page/" #name         \
            "." #ending "\"\n" #name "_end:\n.popsection");                                        \
    extern const char name##_start[] __attribute__((visibility("hidden"))),                        \
        name##_end[] __attribute__((visibility("hidden")));
PAGE_FILES
#undef PAGE_FILE

#define PAGE_FILE(name, ending) {"/" #name "." #ending, TYPE_##ending, name##_start, name##_end},
static const struct page_file files[] = {PAGE_FILES};

const struct page_file *page_file_at(const char *path)
{
    if (!strcmp(path, "/"))
        path = "/index.html";
    for (size_t index = 0; index < COUNT_OF(files); index++)
        if (!strcmp(path, files[index].path))
            return &files[index];
    return NULL;
}
