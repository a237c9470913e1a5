#include "clients/ros2/node/parameters.h"

#include "core/base/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum { MAX_FILE_BYTES = 1 << 20 };

#define SECTION_KEY "ros__parameters"

static bool parser_open(yaml_parser_t *parser, const void *text, size_t size, struct error *error)
{
    if (!yaml_parser_initialize(parser))
        return fail(error, "out of memory");
    yaml_parser_set_input_string(parser, text, size);
    return true;
}

/* After the last document comes one with no root. A bad byte has an offset, but no line. */
static bool next_document(yaml_parser_t *parser, const uint8_t *text, yaml_document_t *document,
                          struct error *error)
{
    if (yaml_parser_load(parser, document))
        return true;
    size_t line = parser->problem_mark.line + 1;
    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++)
        line += text[i] == '\n';
    return fail(error, "line %zu: %s", line, parser->problem);
}

static const char *text_of(const yaml_node_t *node)
{
    return !node ? "" : node->type == YAML_SCALAR_NODE ? (char *)node->data.scalar.value : NULL;
}

/* A list or a mapping becomes null, which is an error only in a parameter of ours. */
static void store(json_t *parameters, const char *name, const yaml_node_t *value)
{
    json_object_set_new(parameters, name,
                        text_of(value) ? json_string(text_of(value)) : json_null());
}

bool parameters_add(json_t *parameters, const char *name, const char *value, struct error *error)
{
    yaml_parser_t parser;
    yaml_document_t document;
    if (!parser_open(&parser, value, strlen(value), error))
        return false;
    bool ok = next_document(&parser, (const uint8_t *)value, &document, error);
    yaml_parser_delete(&parser);
    if (!ok)
        return fail(error, "the parameter %s: %s", name, error->message);
    store(parameters, name, yaml_document_get_root_node(&document));
    yaml_document_delete(&document);
    return true;
}

/* Both start with a slash. In the pattern, * stands for one part and ** for any number. */
static bool matches(const char *pattern, const char *name)
{
    if (!*pattern)
        return !*name;
    const char *next_pattern = strchrnul(pattern + 1, '/');
    const char *next_name = *name ? strchrnul(name + 1, '/') : NULL;
    size_t size = next_pattern - pattern;
    if (size == 3 && !strncmp(pattern, "/**", size))
        return matches(next_pattern, name) || (next_name && matches(pattern, next_name));
    return next_name && matches(next_pattern, next_name) &&
           ((size == 2 && pattern[1] == '*') ||
            (name + size == next_name && !strncmp(pattern, name, size)));
}

struct reading {
    yaml_document_t document;
    json_t *parameters;
    char node[2 * MAX_ROS_NAME_BYTES]; /* with its namespace */
};

/* Keys nest to spell a node's name; `pattern` is what the outer ones have spelt. Below SECTION_KEY
 * it is NULL. */
static bool read_mapping(struct reading *reading, const yaml_node_t *mapping, const char *pattern,
                         struct error *error)
{
    if (mapping->type != YAML_MAPPING_NODE)
        return fail(error, "line %zu: parameters go under NODE: and then " SECTION_KEY ":",
                    mapping->start_mark.line + 1);
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(&reading->document, pair->key);
        const yaml_node_t *value = yaml_document_get_node(&reading->document, pair->value);
        const char *name = text_of(key);
        char longer[MAX_ROS_NAME_BYTES];
        if (!name || pair->value < pair->key) /* an alias, which ROS refuses too */
            return fail(error, "line %zu: aliases and nested keys are not supported",
                        key->start_mark.line + 1);
        if (!pattern) {
            store(reading->parameters, name, value);
        } else if (!strcmp(name, SECTION_KEY)) {
            if (matches(pattern, reading->node) && !read_mapping(reading, value, NULL, error))
                return false;
        } else if (snprintf(longer, sizeof longer, "%s/%s", pattern, name + (*name == '/')) <
                       (int)sizeof longer &&
                   !read_mapping(reading, value, longer, error)) {
            return false;
        }
    }
    return true;
}

static bool read_documents(struct reading *reading, const uint8_t *text, size_t size,
                           struct error *error)
{
    yaml_parser_t parser;
    if (!parser_open(&parser, text, size, error))
        return false;
    bool ok = true, more = true;
    while (ok && more && (ok = next_document(&parser, text, &reading->document, error))) {
        const yaml_node_t *root = yaml_document_get_root_node(&reading->document);
        const char *scalar = text_of(root); /* "" in an empty document */
        more = root;
        ok = (scalar && !*scalar) || read_mapping(reading, root, "", error);
        yaml_document_delete(&reading->document);
    }
    yaml_parser_delete(&parser);
    return ok;
}

bool parameters_add_file(json_t *parameters, const char *path, const struct ros_names *names,
                         struct error *error)
{
    struct reading reading = {.parameters = parameters};
    snprintf(reading.node, sizeof reading.node, "%s/%s", names->namespace, names->node);
    size_t size;
    uint8_t *text = file_read(path, MAX_FILE_BYTES, &size, error);
    if (!text)
        return false;
    bool ok = read_documents(&reading, text, size, error);
    free(text);
    return ok || fail(error, "%s: %s", path, error->message);
}
