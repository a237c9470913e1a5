#include "core/base/numbers.h"

#include <math.h>
#include <stdlib.h>

bool number_parse(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*number);
}
