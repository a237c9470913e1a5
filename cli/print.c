#include "cli/print.h"

#include "core/base/numbers.h"

#include <math.h>
#include <stdlib.h>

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

json_t *json_figure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}
