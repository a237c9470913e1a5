#include "daemon/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *json_words(const char *text)
{
    if (!text)
        return json_null();
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    if (ascii) {
        for (char *letter = ascii; *letter; letter++)
            if (*letter & 0x80)
                *letter = '?';
        string = json_string(ascii);
        free(ascii);
    }
    return string;
}

json_t *json_rounded(double value, int decimals)
{
    double scale = 1;
    while (decimals-- > 0)
        scale *= 10;
    return json_real(isfinite(value) ? round(value * scale) / scale : 0);
}
