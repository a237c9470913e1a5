#include "core/base/sibling.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool sibling_program(const char *name, char path[PATH_MAX], struct error *error)
{
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return fail(error, "cannot find %s: /proc/self/exe: %s", name, strerror(errno));
    snprintf(path, PATH_MAX, "%s/%s", dirname(self), name);
    return true;
}
