#include "cli/note.h"

#include "wire/text.h"

#include <stdarg.h>
#include <stdlib.h>

__attribute__((format(printf, 2, 0))) static void print_line(FILE *out, const char *format,
                                                             va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        return;
    print_text(out, text);
    fputc('\n', out);
    free(text);
}

void note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fputs("Note: ", stderr);
    print_line(stderr, format, arguments);
    va_end(arguments);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(stdout, format, arguments);
    va_end(arguments);
}
