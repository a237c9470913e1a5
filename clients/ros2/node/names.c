#include "clients/ros2/node/names.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* Each part follows a slash, and holds letters, digits and underscores, but no digit first. */
static bool is_absolute_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (*at == '/' ? !isalpha((uint8_t)at[1]) && at[1] != '_'
                       : !isalnum((uint8_t)*at) && *at != '_')
            return false;
    return *name == '/';
}

static bool expand(const char *namespace, const char *node, const char *name,
                   char whole[MAX_ROS_NAME_BYTES], struct error *error)
{
    int size = *name == '/' ? snprintf(whole, MAX_ROS_NAME_BYTES, "%s", name)
               : *node && *name == '~' && (!name[1] || name[1] == '/')
                   ? snprintf(whole, MAX_ROS_NAME_BYTES, "%s/%s%s", namespace, node, name + 1)
                   : snprintf(whole, MAX_ROS_NAME_BYTES, "%s/%s", namespace, name);
    if (size >= MAX_ROS_NAME_BYTES)
        return fail(error, "the ROS name '%s' is longer than %d bytes", name,
                    MAX_ROS_NAME_BYTES - 1);
    return is_absolute_name(whole) ||
           fail(error,
                "'%s' is no ROS name: between its slashes come letters, digits and underscores, "
                "and no digit first",
                name);
}

bool ros_names_set_node(struct ros_names *names, const char *node, struct error *error)
{
    char whole[MAX_ROS_NAME_BYTES];
    if (strchr(node, '/'))
        return fail(error, "the node's name '%s' must have no slash", node);
    if (!expand("", "", node, whole, error))
        return false;
    snprintf(names->node, sizeof names->node, "%s", node);
    return true;
}

bool ros_names_set_namespace(struct ros_names *names, const char *namespace, struct error *error)
{
    *names->namespace = '\0';
    return !*namespace || !strcmp(namespace, "/") ||
           expand("", "", namespace, names->namespace, error);
}

bool ros_names_add_remap(struct ros_names *names, const char *from, const char *to,
                         struct error *error)
{
    if (names->remap_count == MAX_REMAPS)
        return fail(error, "there are more than %d remappings", MAX_REMAPS);
    struct ros_remap *remap = &names->remaps[names->remap_count++];
    return expand(names->namespace, names->node, from, remap->from, error) &&
           expand(names->namespace, names->node, to, remap->to, error);
}

const struct ros_remap *ros_names_find_remap(const struct ros_names *names, const char *name)
{
    char whole[MAX_ROS_NAME_BYTES];
    if (expand(names->namespace, names->node, name, whole, &(struct error){0}))
        for (int i = 0; i < names->remap_count; i++)
            if (!strcmp(names->remaps[i].from, whole))
                return &names->remaps[i];
    return NULL;
}

bool ros_names_resolve(const struct ros_names *names, const char *name, struct ros_topic *topic,
                       struct error *error)
{
    const struct ros_remap *remap = ros_names_find_remap(names, name);
    if (!expand(names->namespace, names->node, remap ? remap->to : name, topic->name, error))
        return false;
    snprintf(topic->dds_name, sizeof topic->dds_name, "rt%s", topic->name);
    return true;
}
