#include "wire/discovery.h"

#include "wire/control.h"

#include <stdio.h>
#include <string.h>

static const double ASKING_TIMEOUT = 1;

bool discover_among(const json_t *offered, const struct endpoint *known, struct endpoint *endpoint,
                    struct error *error)
{
    const char *chosen = "";
    for (size_t index = json_array_size(offered); index--;) {
        const char *text = json_string_value(json_array_get(offered, index));
        if (text && (*text == *known->text || *chosen != *known->text))
            chosen = text;
    }
    if (!endpoint_parse(endpoint, chosen, error))
        return false;
    bool is_wildcard = strstr(chosen, "//0.0.0.0:") || strstr(chosen, "//[::]:");
    if (endpoint->reach == REACH_IPC || !is_wildcard)
        return true;
    const char *host = known->reach == REACH_IPC ? "tcp://127.0.0.1:" : known->text;
    char text[2 * MAX_ENDPOINT_BYTES];
    snprintf(text, sizeof text, "%.*s%s", (int)(strrchr(host, ':') - host), host,
             strrchr(chosen, ':'));
    return endpoint_parse(endpoint, text, error);
}

static bool listens_beside(const struct endpoint *publish, const struct endpoint *control)
{
    size_t folder_length = strrchr(control->text, '/') + 1 - control->text;
    return !strncmp(publish->text, control->text, folder_length) && !endpoint_probe(publish);
}

bool discover_publisher(const struct address *address, struct endpoint *endpoint,
                        struct error *error)
{
    struct endpoint control;
    if (address_given(address, CHANNEL_PUBLISH))
        return address_find(address, CHANNEL_PUBLISH, endpoint, error);
    if (!address_find(address, CHANNEL_CONTROL, &control, error))
        return false;
    bool has_usual = !address_given(address, CHANNEL_CONTROL) &&
                     address_find(address, CHANNEL_PUBLISH, endpoint, error);
    /* The usual case needs no question, which a hung daemon would leave unanswered. */
    if (has_usual && listens_beside(endpoint, &control))
        return true;
    struct control_request request = {"status", .timeout = ASKING_TIMEOUT};
    json_t *status =
        address_reachable(&control, error) ? control_call(address, &request, error) : NULL;
    bool found = status
                     ? discover_among(json_object_get(status, "publish"), &control, endpoint, error)
                     : has_usual;
    json_decref(status);
    return found;
}
