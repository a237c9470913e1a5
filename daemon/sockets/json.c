#include "daemon/sockets/json.h"

#include <math.h>

json_t *json_rounded(double value, int decimals)
{
    double scale = 1;
    while (decimals-- > 0)
        scale *= 10;
    return json_real(isfinite(value) ? round(value * scale) / scale : 0);
}

json_t *json_name(const char *name)
{
    return json_text(*name ? name : NULL);
}

json_t *json_endpoints(const struct listener *listener)
{
    json_t *endpoints = json_array();
    for (int index = 0; listener_endpoint(listener, index); index++)
        json_array_append_new(endpoints, json_text(listener_endpoint(listener, index)));
    return endpoints;
}
