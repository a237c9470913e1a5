#include "core/base/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool number_parse(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*number);
}

static const char *side_parse(const char *text, int *side)
{
    size_t digits = strspn(text, "0123456789");
    if (digits < 1 || digits > 4)
        return NULL;
    *side = (int)strtol(text, NULL, 10);
    return text + digits;
}

const char *size_parse(const char *text, int *width, int *height)
{
    text = side_parse(text, width);
    return text && (*text == 'x' || *text == 'X') ? side_parse(text + 1, height) : NULL;
}
