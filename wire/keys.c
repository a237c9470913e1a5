#include "wire/keys.h"

#include "core/base/file.h"

#include <stdlib.h>
#include <string.h>
#include <zmq.h>

enum { MAX_KEY_FILE_BYTES = 64 << 10 };

/* Finds the line `name = "KEY"`. */
static bool find_key(const char *text, const char *name, char key[KEY_TEXT_LENGTH + 1])
{
    for (const char *line = text; *line; line += strcspn(line, "\r\n")) {
        line += strspn(line, " \t\r\n");
        if (strncmp(line, name, strlen(name)) != 0)
            continue;
        const char *value = line + strlen(name);
        value += strspn(value, " \t");
        value += *value == '=';
        value += strspn(value, " \t\"'");
        if (strcspn(value, " \t\r\n\"'") != KEY_TEXT_LENGTH)
            return false;
        char candidate[KEY_TEXT_LENGTH + 1] = "";
        uint8_t bytes[KEY_BYTES];
        memcpy(candidate, value, KEY_TEXT_LENGTH);
        return zmq_z85_decode(bytes, candidate) && zmq_z85_encode(key, bytes, KEY_BYTES);
    }
    return false;
}

bool key_load_public(const char *path, struct key_pair *keys, struct error *error)
{
    size_t size;
    char *text = (char *)file_read(path, MAX_KEY_FILE_BYTES, &size, error);
    if (!text)
        return false;
    *keys = (struct key_pair){0};
    bool found = find_key(text, "public-key", keys->public_key);
    find_key(text, "secret-key", keys->secret_key);
    explicit_bzero(text, size);
    free(text);
    return found || fail(error, "%s: no valid public key in it; 'roomctl keys' makes one", path);
}

bool key_load_secret(const char *path, struct key_pair *keys, struct error *error)
{
    return key_load_public(path, keys, error) &&
           (keys->secret_key[0] ||
            fail(error, "%s: no secret key in it; give the file ending " SECRET_KEY_SUFFIX, path));
}
