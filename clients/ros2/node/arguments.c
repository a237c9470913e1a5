#include "clients/ros2/node/arguments.h"

#include "core/base/numbers.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

static const struct ros_argument WITH_VALUE[] = {
    {ROS_REMAP, "-r"},
    {ROS_REMAP, "--remap"},
    {ROS_PARAMETER, "-p"},
    {ROS_PARAMETER, "--param"},
    {ROS_PARAMETER_FILE, "--params-file"},
    {ROS_UNUSED, "--log-level"},
    {ROS_UNUSED, "--log-config-file"},
    {ROS_UNUSED, "--log-file-name"},
    {ROS_UNUSED, "-e"},
    {ROS_UNUSED, "--enclave"},
};

static bool take_one(struct ros_arguments *arguments, const char *flag, const char *value,
                     struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(WITH_VALUE); i++) {
        if (strcmp(flag, WITH_VALUE[i].value) != 0)
            continue;
        if (!value)
            return fail(error, "%s needs a value", flag);
        if (arguments->count == MAX_ROS_ARGUMENTS)
            return fail(error, "there are more than %d ROS arguments", MAX_ROS_ARGUMENTS);
        arguments->items[arguments->count++] = (struct ros_argument){WITH_VALUE[i].kind, value};
        return true;
    }
    return fail(error, "'%s' is no ROS argument; end those with --", flag);
}

bool ros_arguments_take(struct ros_arguments *arguments, int *argc, char **argv,
                        struct error *error)
{
    arguments->count = 0;
    int kept = 1;
    bool inside = false;
    for (int i = 1; i < *argc; i++) {
        if (!strcmp(argv[i], "--ros-args")) {
            inside = true;
        } else if (!inside) {
            argv[kept++] = argv[i];
        } else if (!strcmp(argv[i], "--")) {
            inside = false;
        } else if (fnmatch("--*able-*-logs", argv[i], 0)) { /* as --disable-rosout-logs */
            if (!take_one(arguments, argv[i], argv[i + 1], error))
                return false;
            i++;
        }
    }
    argv[ *argc = kept] = NULL;
    return true;
}

/* [NODE:]NAME:=VALUE */
struct rule {
    char text[2 * MAX_ROS_NAME_BYTES];
    const char *name; /* NULL if the rule is for another node */
    const char *value;
};

static bool read_rule(struct rule *rule, const char *text, const char *node, struct error *error)
{
    static const char scheme[] = "rostopic://";
    const char *sign = strstr(text, ":=");
    *rule = (struct rule){.name = rule->text};
    if (!sign || sign == text)
        return fail(error, "'%s' must be NAME:=VALUE", text);
    snprintf(rule->text, sizeof rule->text, "%.*s", (int)(sign - text), text);
    rule->value = sign + 2;
    char *colon = strchr(rule->text, ':');
    if (colon && strncmp(colon, "://", 3) != 0) {
        *colon = '\0';
        rule->name = strcmp(rule->text, node) ? NULL : colon + 1;
    }
    if (rule->name && !strncmp(rule->name, scheme, strlen(scheme)))
        rule->name += strlen(scheme);
    if (rule->name && strstr(rule->name, "://")) /* a service's */
        rule->name = NULL;
    return true;
}

/* Leaves `value` alone if no rule remaps `name` or `synonym`. */
static bool find_special(const struct ros_arguments *arguments, const char *node, const char *name,
                         const char *synonym, const char **value, struct error *error)
{
    for (int i = arguments->count - 1; i >= 0; i--) {
        struct rule rule;
        if (arguments->items[i].kind != ROS_REMAP)
            continue;
        if (!read_rule(&rule, arguments->items[i].value, node, error))
            return false;
        if (rule.name && (!strcmp(rule.name, name) || !strcmp(rule.name, synonym)))
            *value = rule.value;
    }
    return true;
}

static bool apply_one(const struct ros_argument *argument, struct ros_names *names,
                      json_t *parameters, struct error *error)
{
    struct rule rule;
    if (argument->kind == ROS_UNUSED)
        return true;
    if (argument->kind == ROS_PARAMETER_FILE)
        return parameters_add_file(parameters, argument->value, names, error);
    if (!read_rule(&rule, argument->value, names->node, error))
        return false;
    if (!rule.name || !strncmp(rule.name, "__", 2))
        return true;
    return argument->kind == ROS_REMAP ? ros_names_add_remap(names, rule.name, rule.value, error)
                                       : parameters_add(parameters, rule.name, rule.value, error);
}

bool ros_arguments_apply(const struct ros_arguments *arguments, struct ros_names *names,
                         json_t *parameters, struct error *error)
{
    const char *node = NULL, *namespace = NULL;
    if (!find_special(arguments, names->node, "__node", "__name", &node, error) ||
        (node && !ros_names_set_node(names, node, error)) ||
        !find_special(arguments, names->node, "__ns", "__ns", &namespace, error) ||
        (namespace && !ros_names_set_namespace(names, namespace, error)))
        return false;
    for (int i = 0; i < arguments->count; i++)
        if (!apply_one(&arguments->items[i], names, parameters, error))
            return false;
    return true;
}
