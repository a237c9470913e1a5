#include "wire/text.h"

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
