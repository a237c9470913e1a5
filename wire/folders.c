#include "wire/folders.h"

#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The XDG specification has relative paths ignored. */
static const char *folder_variable(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] == '/' ? value : NULL;
}

bool user_runtime_folder(char path[PATH_MAX], struct error *error)
{
    char session[32];
    snprintf(session, sizeof session, "/run/user/%u", geteuid());
    const char *base = folder_variable("XDG_RUNTIME_DIR");
    if (base || !access(session, W_OK))
        snprintf(path, PATH_MAX, "%s/roomd", base ? base : session);
    else
        snprintf(path, PATH_MAX, "/tmp/roomd-%u", geteuid());
    struct stat status;
    return lstat(path, &status) || status.st_uid == geteuid() ||
           fail(error, "%s belongs to another user; set XDG_RUNTIME_DIR to a folder of yours",
                path);
}

static bool in_home(const char *variable, const char *usual, const char *name, char path[PATH_MAX],
                    struct error *error)
{
    const char *base = folder_variable(variable), *home = folder_variable("HOME");
    const struct passwd *user = base || home ? NULL : getpwuid(geteuid());
    if (base)
        snprintf(path, PATH_MAX, "%s/%s", base, name);
    else if (home || user)
        snprintf(path, PATH_MAX, "%s/%s/%s", home ? home : user->pw_dir, usual, name);
    else
        return fail(error, "this user has no home folder; set HOME or %s", variable);
    return true;
}

bool user_state_folder(char path[PATH_MAX], struct error *error)
{
    return in_home("XDG_STATE_HOME", ".local/state", "roomd", path, error);
}

bool user_config_file(char path[PATH_MAX], struct error *error)
{
    return in_home("XDG_CONFIG_HOME", ".config", "roomd/roomd.conf", path, error);
}

bool state_folder_find(char path[PATH_MAX], struct error *error)
{
    bool named = user_state_folder(path, error);
    if ((named && !access(path, F_OK)) || access(SYSTEM_STATE_FOLDER, F_OK))
        return named;
    snprintf(path, PATH_MAX, SYSTEM_STATE_FOLDER);
    return true;
}
