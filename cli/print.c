#include "cli/print.h"

#include "core/base/numbers.h"
#include "wire/fields.h"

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

void print_pose(const json_t *pose)
{
    if (!is_located(pose)) {
        fputs("lost", stdout);
        return;
    }
    const json_t *covariance = json_object_get(pose, "covariance");
    double variance = json_number_value(json_array_get(covariance, 0)) +
                      json_number_value(json_array_get(covariance, 4));
    printf("x %.2f, y %.2f (± %.2f m), heading %.0f°", field_number(pose, "x"),
           field_number(pose, "y"), sqrt(variance), field_number(pose, "heading") * 180 / M_PI);
    fputs(*field_text(pose, "map") ? ", in " : "", stdout);
    print_text(stdout, field_text(pose, "map"));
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
