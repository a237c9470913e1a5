#include "core/memory/maintenance.h"

#include "core/memory/store.h"
#include "core/memory/store_file.h"

bool maintenance_change_room(const char *path, const char *room, const char *new_name,
                             int *keyframes, struct error *error)
{
    *keyframes = 0;
    if (store_file_is_missing(path))
        return true;
    struct store *store = store_open(path, error);
    const bool changed = store && store_change_room(store, room, new_name, keyframes, error) &&
                         (new_name || store_scrub(store, error));
    store_free(store);
    return changed;
}

bool maintenance_shrink(const char *path, int kept, int *deleted, struct error *error)
{
    *deleted = 0;
    if (store_file_is_missing(path))
        return true;
    struct store *store = store_open(path, error);
    const bool shrunk = store && store_shrink(store, kept, deleted, error);
    store_free(store);
    return shrunk;
}
