#include "cli/print.h"

#include "core/base/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

struct letter text_next_letter(const char **text)
{
    struct letter letter = {.columns = 0};
    utf8proc_int32_t code;
    utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)*text, -1, &code);
    if (length > 0 && utf8proc_category(code) != UTF8PROC_CATEGORY_CC) {
        memcpy(letter.spelling, *text, length);
        letter.columns = utf8proc_charwidth(code);
        *text += length;
    } else {
        letter.columns = sprintf(letter.spelling, "\\x%02x", (unsigned char)*(*text)++);
    }
    return letter;
}

void print_text(FILE *out, const char *text)
{
    while (*text)
        fputs(text_next_letter(&text).spelling, out);
}

int text_columns(const char *text)
{
    int columns = 0;
    while (*text)
        columns += text_next_letter(&text).columns;
    return columns;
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
    json_dumpf(value, out, JSON_COMPACT | JSON_REAL_PRECISION(9));
    fputc('\n', out);
    json_decref(value);
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *string = json_string(text);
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
