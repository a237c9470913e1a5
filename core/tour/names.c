#include "core/tour/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#define DIGITS "0123456789"

/* What copying and pasting brings along unseen: zero-width space, direction marks, the BOM. */
static bool is_invisible(int32_t code)
{
    return code == 0x200b || code == 0x200e || code == 0x200f || code == 0xfeff;
}

static bool is_space(int32_t code)
{
    return code == '\t' || utf8proc_category(code) == UTF8PROC_CATEGORY_ZS;
}

/* With the line separators, and the overrides that would reorder the text around a name. */
static bool is_control(int32_t code)
{
    return utf8proc_category(code) == UTF8PROC_CATEGORY_CC || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* Copies `text` with its spaces tidied. `size` leaves room for what composing will save. */
static bool tidy(const uint8_t *text, uint8_t *tidied, size_t size, struct error *error)
{
    size_t length = 0;
    bool space_owed = false;
    for (ssize_t step; *text; text += step) {
        int32_t code;
        if ((step = utf8proc_iterate(text, -1, &code)) < 0)
            return fail(error, "is not UTF-8 text");
        if (is_space(code))
            space_owed = length > 0;
        if (is_space(code) || is_invisible(code))
            continue;
        if (is_control(code))
            return fail(error, "has the control character U+%04X", (unsigned)code);
        if (length + space_owed + step >= size)
            break; /* far past any limit already */
        if (space_owed)
            tidied[length++] = ' ';
        length += utf8proc_encode_char(code, tidied + length);
        space_owed = false;
    }
    tidied[length] = '\0';
    return true;
}

/* `kind` is "room" or "map"; `name` holds `limit` bytes and a NUL. */
static bool clean(const char *kind, const char *text, char *name, int limit, struct error *error)
{
    uint8_t tidied[4 * MAX_ROOM_NAME_BYTES];
    if (!tidy((const uint8_t *)text, tidied, sizeof tidied, error))
        return fail(error, "a %s name %s", kind, error->message);
    char *composed = (char *)utf8proc_NFC(tidied);
    if (!composed)
        return fail(error, "out of memory");
    bool fits = memccpy(name, composed, '\0', limit + 1);
    free(composed);
    name[limit] = '\0';
    return fits || fail(error, "a %s name is past the limit of %d bytes", kind, limit);
}

bool room_name_clean(const char *text, char name[MAX_ROOM_NAME_BYTES + 1], struct error *error)
{
    return clean("room", text, name, MAX_ROOM_NAME_BYTES, error) &&
           (*name || fail(error, "a room name is empty"));
}

bool map_name_clean(const char *text, char name[MAX_MAP_NAME_BYTES + 1], struct error *error)
{
    return clean("map", text, name, MAX_MAP_NAME_BYTES, error);
}

/* The length in code points, or a negative number. */
static ssize_t fold(const char *name, int32_t *codes, ssize_t capacity)
{
    ssize_t length = utf8proc_decompose((const uint8_t *)name, 0, codes, capacity,
                                        UTF8PROC_NULLTERM | UTF8PROC_DECOMPOSE | UTF8PROC_CASEFOLD);
    return length <= capacity ? length : -1;
}

bool room_names_match(const char *a, const char *b)
{
    if (!strcmp(a, b))
        return true;
    enum { CAPACITY = 3 * MAX_ROOM_NAME_BYTES };
    int32_t folded_a[CAPACITY], folded_b[CAPACITY];
    ssize_t length = fold(a, folded_a, CAPACITY);
    return length >= 0 && length == fold(b, folded_b, CAPACITY) &&
           !memcmp(folded_a, folded_b, length * sizeof *folded_a);
}

/* Compares the runs of digits at `*a` and `*b` by value, and moves past them. */
static int compare_digits(const char **a, const char **b)
{
    *a += strspn(*a, "0");
    *b += strspn(*b, "0");
    size_t length_a = strspn(*a, DIGITS), length_b = strspn(*b, DIGITS);
    int order = length_a == length_b ? memcmp(*a, *b, length_a) : length_a < length_b ? -1 : 1;
    *a += length_a;
    *b += length_b;
    return order;
}

int natural_compare(const char *a, const char *b)
{
    int order = 0;
    for (const char *left = a, *right = b; !order && (*left || *right);)
        if (isdigit((unsigned char)*left) && isdigit((unsigned char)*right))
            order = compare_digits(&left, &right);
        else
            order = tolower((unsigned char)*left++) - tolower((unsigned char)*right++);
    return order ? order : strcmp(a, b);
}
