#include "daemon/settings/config_file.h"

#include "core/base/file.h"
#include "core/base/numbers.h"
#include "daemon/settings/config_keys.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CONFIG_BYTES = 64 << 10, MAX_NAME_BYTES = 63 };

struct parsing {
    struct settings *settings;
    const char *path;
    const char *next, *end;
    int line;
    int given_on[SETTING_KEY_COUNT]; /* each key's line, or 0 */
    int failed_on;
    struct error *error;
};

/* Text that is copied from a web page has no-break spaces. */
static void plain_spaces(char *line)
{
    char *kept = line;
    while (*line) {
        bool no_break = !strncmp(line, "\u00a0", 2);
        *kept++ = no_break ? ' ' : *line;
        line += 1 + no_break;
    }
    *kept = '\0';
}

/* Hands inih one line, however it ends, and counts them. */
static char *next_line(char *line, int capacity, void *context)
{
    struct parsing *parsing = context;
    const char *start = parsing->next, *stop = start;
    if (start == parsing->end || parsing->failed_on)
        return NULL;
    while (stop < parsing->end && *stop != '\n' && *stop != '\r')
        stop++;
    snprintf(line, capacity, "%.*s", (int)(stop - start), start);
    plain_spaces(line);
    stop += stop < parsing->end && *stop == '\r';
    stop += stop < parsing->end && *stop == '\n';
    parsing->next = stop;
    parsing->line++;
    return line;
}

/* "Max Keyframes" and "max-keyframes" are max_keyframes. */
static void plain_name(const char *text, char name[MAX_NAME_BYTES + 1])
{
    size_t length = 0;
    for (text += strspn(text, " \t"); *text && length < MAX_NAME_BYTES; text++)
        name[length++] = strchr(" \t-", *text) ? '_' : (char)tolower((unsigned char)*text);
    while (length && name[length - 1] == '_')
        length--;
    name[length] = '\0';
}

static bool starts_comment(const char *value, size_t at)
{
    return (value[at] == '#' || value[at] == ';') && (!at || isblank((unsigned char)value[at - 1]));
}

/* Takes off quotes and a comment. inih would also cut a comment out of the quotes. */
static bool plain_value(const char *text, char value[PATH_MAX], struct error *error)
{
    size_t length = 0;
    if (*text == '"' || *text == '\'') {
        const char *close = strchr(text + 1, *text);
        if (!close)
            return fail(error, "the quote is not closed");
        const char *rest = close + 1 + strspn(close + 1, " \t");
        if (*rest && !starts_comment(rest, 0))
            return fail(error, "unexpected '%s' after the closing quote", rest);
        length = close - ++text;
    } else {
        while (text[length] && !starts_comment(text, length))
            length++;
        while (length && isblank((unsigned char)text[length - 1]))
            length--;
    }
    if (length >= PATH_MAX)
        return fail(error, "the value is longer than %d bytes", PATH_MAX - 1);
    snprintf(value, PATH_MAX, "%.*s", (int)length, text);
    return true;
}

static bool apply(struct parsing *parsing, const char *typed_section, const char *typed_name,
                  const char *typed_value)
{
    struct error *error = parsing->error;
    char section[MAX_NAME_BYTES + 1], name[MAX_NAME_BYTES + 1], value[PATH_MAX];
    plain_name(typed_section, section);
    plain_name(typed_name, name);
    int key = setting_key_find(section, name, error);
    if (key < 0)
        return false;
    if (parsing->given_on[key])
        return fail(error, "'%s' was already set on line %d", name, parsing->given_on[key]);
    parsing->given_on[key] = parsing->line;
    return (plain_value(typed_value, value, error) &&
            setting_key_store(key, parsing->settings, value, parsing->path, error)) ||
           fail(error, "%s: %s", name, error->message);
}

static int take_pair(void *context, const char *section, const char *name, const char *value)
{
    struct parsing *parsing = context;
    if (!apply(parsing, section, name, value))
        parsing->failed_on = parsing->line;
    return !parsing->failed_on;
}

bool config_parse(struct settings *settings, const char *text, size_t size, const char *path,
                  struct error *error)
{
    if (size > MAX_CONFIG_BYTES)
        return fail(error, "%s: larger than the limit of %d KiB", path, MAX_CONFIG_BYTES >> 10);
    if (size && memchr(text, '\0', size))
        return fail(error, "%s: is UTF-16 or not text; save it as UTF-8", path);
    ini_max_line = MAX_CONFIG_BYTES + 3;
    ini_allow_multiline = false; /* an indented key is a key */
    ini_allow_inline_comments = false;
    struct parsing parsing = {settings, path, text, text + size, .error = error};
    int line = ini_parse_stream(next_line, &parsing, take_pair, &parsing);
    if (line && line != parsing.failed_on)
        fail(error, "expected 'key = value' or '[section]'; a comment starts with #");
    return !line || fail(error, "%s:%d: %s", path, line, error->message);
}

bool config_load(struct settings *settings, const char *path, struct error *error)
{
    if (!strcmp(path, "/dev/null")) /* the customary way to ask for no configuration */
        return true;
    size_t size;
    char *text = (char *)file_read(path, MAX_CONFIG_BYTES, &size, error);
    bool ok = text && config_parse(settings, text, size, path, error);
    free(text);
    return ok;
}
