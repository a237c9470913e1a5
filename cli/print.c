#include "cli/print.h"

#include "core/base/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <utf8proc.h>

/* Only measures when `out` is NULL. Returns the columns. */
static int write_escaped(FILE *out, const char *text)
{
    int columns = 0;
    while (*text) {
        utf8proc_int32_t code;
        utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &code);
        bool plain = length > 0 && utf8proc_category(code) != UTF8PROC_CATEGORY_CC;
        if (out && plain)
            fwrite(text, 1, length, out);
        else if (out)
            fprintf(out, "\\x%02x", (unsigned char)*text);
        columns += plain ? utf8proc_charwidth(code) : (int)sizeof "\\xNN" - 1;
        text += plain ? length : 1;
    }
    return columns;
}

void print_text(FILE *out, const char *text)
{
    write_escaped(out, text);
}

int text_columns(const char *text)
{
    return write_escaped(NULL, text);
}

void print_padded(const char *text, int columns)
{
    int gap = MAX(abs(columns) - text_columns(text), 0);
    printf("%*s", columns > 0 ? gap : 0, "");
    print_text(stdout, text);
    printf("%*s", columns < 0 ? gap : 0, "");
}

void print_json(FILE *out, json_t *value)
{
    /* In one piece, because standard error is not buffered. */
    char *line = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(9));
    fprintf(out, "%s\n", line ? line : "null");
    free(line);
    json_decref(value);
}

json_t *json_text(const char *text)
{
    json_t *string = text ? json_string(text) : json_null();
    char *escaped;
    size_t size;
    FILE *memory = string ? NULL : open_memstream(&escaped, &size);
    if (memory) {
        print_text(memory, text);
        fclose(memory);
        string = json_string(escaped);
        free(escaped);
    }
    return string;
}

json_t *json_figure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}
