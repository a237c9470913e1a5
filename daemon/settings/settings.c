#include "daemon/settings/settings.h"

#include "wire/folders.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void settings_init(struct settings *settings)
{
    *settings = (struct settings){
        .fps = 5,
        .frozen_after = 3,
        .hints = true,
        .places = DEFAULT_PLACES_SETTINGS,
        .quota_mebibytes = 1024,
        .picture_height = DEFAULT_FRAMING.height,
    };
}

/* systemd names a unit's folders in variables, which a roomd inherits also when some other unit
 * starts it. Those of roomd@NAME.service are called roomd@NAME. */
static const char *unit_folder(const char *variable)
{
    const char *path = getenv(variable), *name = path ? strrchr(path, '/') : NULL;
    return name && (!strcmp(name, "/roomd") || !strncmp(name, "/roomd@", 7)) && !strchr(path, ':')
               ? path
               : NULL;
}

bool settings_find_file(char path[PATH_MAX])
{
    const char *runtime = unit_folder("RUNTIME_DIRECTORY");
    if (runtime && !strcmp(runtime, SYSTEM_RUNTIME_FOLDER))
        snprintf(path, PATH_MAX, SYSTEM_CONFIG_FILE);
    else if (!user_config_file(path, &(struct error){0}))
        return false;
    return !access(path, F_OK);
}

static bool complete_state(char state[PATH_MAX], struct error *error)
{
    const char *unit = unit_folder("STATE_DIRECTORY");
    if (!*state && !unit)
        return user_state_folder(state, error);
    /* Clients are told this path, and have a working folder of their own. */
    char given[PATH_MAX], here[PATH_MAX] = "";
    snprintf(given, sizeof given, "%s", *state ? state : unit);
    if (*given != '/' && !getcwd(here, sizeof here))
        return fail_at(given, error);
    return snprintf(state, PATH_MAX, "%s%s%s", here, *here ? "/" : "", given) < PATH_MAX ||
           fail(error, "%.100s...: %s", given, strerror(ENAMETOOLONG));
}

static bool complete_endpoints(struct settings *settings, struct endpoint_list *list,
                               const char *name, struct error *error)
{
    if (list->count)
        return true;
    const char *unit = unit_folder("RUNTIME_DIRECTORY");
    if (unit)
        snprintf(settings->runtime, PATH_MAX, "%s", unit);
    else if (!user_runtime_folder(settings->runtime, error))
        return false;
    list->is_default = true;
    return endpoint_in_folder(&list->items[list->count++], settings->runtime, name, error);
}

/* One beside each control endpoint, so that it is as free, and as well guarded. */
static bool complete_input(struct settings *settings, struct error *error)
{
    struct endpoint_list *input = &settings->input;
    if (input->count && !input->is_default)
        return true;
    input->is_default = true;
    for (input->count = 0; input->count < settings->control.count; input->count++) {
        const struct endpoint *control = &settings->control.items[input->count];
        const char *last = strrchr(control->text, control->reach == REACH_IPC ? '/' : ':') + 1;
        char text[2 * MAX_ENDPOINT_BYTES];
        if (control->reach == REACH_IPC && strcmp(last, CONTROL_SOCKET) != 0)
            snprintf(text, sizeof text, "%s-" INPUT_SOCKET, control->text);
        else
            snprintf(text, sizeof text, "%.*s%s", (int)(last - control->text), control->text,
                     control->reach == REACH_IPC ? INPUT_SOCKET : "*");
        if (!endpoint_parse(&input->items[input->count], text, error))
            return fail(error, "%s; name the input socket with --input", error->message);
    }
    return true;
}

/* HOST, or HOST-NAME under roomd@NAME.service. */
static void name_robot(char robot[MAX_ROBOT_NAME_BYTES + 1])
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    const char *unit = unit_folder("RUNTIME_DIRECTORY");
    const char *instance = unit ? strchr(strrchr(unit, '/'), '@') : NULL;
    snprintf(robot, MAX_ROBOT_NAME_BYTES + 1, "%s%s%s", host, instance ? "-" : "",
             instance ? instance + 1 : "");
}

bool settings_complete(struct settings *settings, struct error *error)
{
    if (!*settings->robot)
        name_robot(settings->robot);
    if (!*settings->source)
        snprintf(settings->source, sizeof settings->source, "/dev/video0");
    return complete_state(settings->state, error) &&
           complete_endpoints(settings, &settings->publish, PUBLISH_SOCKET, error) &&
           complete_endpoints(settings, &settings->control, CONTROL_SOCKET, error) &&
           complete_input(settings, error);
}

bool settings_may_step_aside(const struct settings *settings)
{
    return (settings->fast || settings->print) && !settings->wait_for_subscriber;
}

static bool move_aside(struct endpoint_list *list, const char *folder, const char *name,
                       struct error *error)
{
    char own_name[32];
    snprintf(own_name, sizeof own_name, "%s-%d", name, getpid());
    return !list->is_default || endpoint_in_folder(list->items, folder, own_name, error);
}

bool settings_step_aside(struct settings *settings, struct error *error)
{
    return move_aside(&settings->publish, settings->runtime, PUBLISH_SOCKET, error) &&
           move_aside(&settings->control, settings->runtime, CONTROL_SOCKET, error) &&
           complete_input(settings, error);
}

/* A comma separates only if another endpoint follows, since a path may hold one. */
static size_t endpoint_length(const char *text)
{
    for (const char *comma = text; (comma = strchr(comma, ',')); comma++) {
        const char *next = comma + 1 + strspn(comma + 1, " \t");
        if (!strncmp(next, "ipc://", 6) || !strncmp(next, "tcp://", 6))
            return comma - text;
    }
    return strlen(text);
}

bool endpoint_list_add(struct endpoint_list *list, const char *text, struct error *error)
{
    do {
        size_t length = endpoint_length(text), kept = length;
        while (kept && text[kept - 1] == ' ')
            kept--;
        char one[PATH_MAX];
        snprintf(one, sizeof one, "%.*s", (int)kept, text);
        if (list->count == MAX_LISTENER_ENDPOINTS)
            return fail(error, "a socket has at most %d endpoints", MAX_LISTENER_ENDPOINTS);
        if (!endpoint_parse(&list->items[list->count], one, error))
            return false;
        list->count++;
        text += length + strspn(text + length, ", \t");
    } while (*text);
    return true;
}

struct listener *endpoint_list_listen(const struct endpoint_list *list, struct gate *gate,
                                      struct listener_settings settings, struct error *error)
{
    const char *texts[MAX_LISTENER_ENDPOINTS];
    for (int index = 0; index < list->count; index++)
        texts[index] = list->items[index].text;
    settings.endpoints = texts;
    settings.endpoint_count = list->count;
    return listener_open(gate, &settings, error);
}
