#include "daemon/json.h"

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

static json_t *covariance_json(const double covariance[3][3])
{
    if (!(covariance[0][0] + covariance[1][1] + covariance[2][2] > 0))
        return json_null();
    json_t *list = json_array();
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            json_array_append_new(
                list, json_rounded((covariance[row][column] + covariance[column][row]) / 2, 9));
    return list;
}

void json_put_pose(json_t *object, const struct uncertain_pose *pose)
{
    json_put(object, "x", pose ? json_rounded(pose->mean.x, 4) : json_null());
    json_put(object, "y", pose ? json_rounded(pose->mean.y, 4) : json_null());
    json_put(object, "heading", pose ? json_rounded(pose->mean.heading, 5) : json_null());
    json_put(object, "covariance", pose ? covariance_json(pose->covariance) : json_null());
}

void json_put_location(json_t *object, const struct location *location)
{
    json_put(object, "state", json_string_nocheck(location->located ? "located" : "lost"));
    json_put(object, "map", json_name(location->located ? location->map : ""));
    json_put_pose(object, location->located ? &location->pose : NULL);
    json_put(object, "fix_age",
             isfinite(location->fix_age) ? json_rounded(location->fix_age, 3) : json_null());
}
