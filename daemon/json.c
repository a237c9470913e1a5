#include "daemon/json.h"

#include <math.h>

json_t *json_rounded(double value, int decimals)
{
    double scale = 1;
    while (decimals-- > 0)
        scale *= 10;
    return json_real(isfinite(value) ? round(value * scale) / scale : 0);
}
