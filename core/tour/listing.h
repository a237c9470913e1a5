/* What a folder holds, in natural order, without hidden files and the litter of desktops. */
#pragma once

#include "core/base/error.h"

enum entry_kind {
    ENTRY_IMAGE,
    ENTRY_FOREIGN_IMAGE, /* in a format that cannot be read, such as HEIC */
    ENTRY_VIDEO,
    ENTRY_Y4M,
    ENTRY_FOLDER,
    ENTRY_OTHER,
};

struct entry {
    char *path;       /* the folder's, a slash, and the name */
    const char *name; /* points into `path` */
    enum entry_kind kind;
};

struct listing {
    struct entry *entries;
    int count;
};

/* Follows symbolic links. The listing is empty after a failure. */
bool listing_read(struct listing *listing, const char *folder, struct error *error);
void listing_free(struct listing *listing);

/* What a file is, by its extension in any letter case. */
enum entry_kind entry_kind_of(const char *name);
