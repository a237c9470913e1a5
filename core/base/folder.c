#include "core/base/folder.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>

enum { MAX_OPEN_FOLDERS = 8 };

static int delete_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

bool folder_delete(const char *path, struct error *error)
{
    return !nftw(path, delete_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) || errno == ENOENT ||
           fail_at(path, error);
}
