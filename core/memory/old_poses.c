#include "core/memory/old_poses.h"

#include "core/base/file.h"
#include "core/base/grow.h"
#include "core/memory/store_file.h"

#include <math.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIND_POSE                                                                                  \
    "SELECT map, x, y, qx, qy, qz, qw, covariance FROM poses"                                      \
    " WHERE run = ? AND frame = ? AND map != ''"

/* The row has a quaternion, and the 6 x 6 covariance of x, y, z, roll, pitch and yaw. */
static void read_pose(sqlite3_stmt *row, struct frame *frame)
{
    static const int PLANAR[3] = {0, 1, 5};
    const double x = sqlite3_column_double(row, 3), y = sqlite3_column_double(row, 4),
                 z = sqlite3_column_double(row, 5), w = sqlite3_column_double(row, 6);
    double covariance[6][6] = {0};
    if (sqlite3_column_bytes(row, 7) == sizeof covariance)
        memcpy(covariance, sqlite3_column_blob(row, 7), sizeof covariance);
    snprintf(frame->map, sizeof frame->map, "%s", sqlite3_column_text(row, 0));
    frame->has_pose = true;
    frame->pose = (struct pose){sqlite3_column_double(row, 1), sqlite3_column_double(row, 2),
                                atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)};
    for (int i = 0; i < 9; i++)
        frame->pose_covariance[i / 3][i % 3] = covariance[PLANAR[i / 3]][PLANAR[i % 3]];
}

static bool copy_poses(struct store *store, const struct store_file *old, sqlite3_stmt *find,
                       struct error *error)
{
    struct stored_keyframe keyframe = {0};
    struct keyframe identity;
    while (store_read_next(store, keyframe.id, &keyframe, error)) {
        if (keyframe.id == 0)
            return true;
        if (!store_read_identity(store, keyframe.id, &identity, error))
            return false;
        sqlite3_reset(find);
        sqlite3_bind_text(find, 1, identity.run, -1, SQLITE_TRANSIENT);
        sqlite3_bind_int64(find, 2, identity.frame.number);
        const int code = sqlite3_step(find);
        if (code != SQLITE_ROW && code != SQLITE_DONE)
            return fail(error, "%s: %s", old->name, sqlite3_errmsg(old->database));
        if (code == SQLITE_DONE || identity.frame.has_pose)
            continue;
        read_pose(find, &identity.frame);
        if (!store_set_pose(store, keyframe.id, &identity.frame, error))
            return false;
    }
    return false;
}

static bool import(struct store *store, const char *old_path, struct error *error)
{
    struct store_file old;
    sqlite3_stmt *find = NULL;
    bool imported = store_file_connect(&old, old_path, error) &&
                    (sqlite3_prepare_v2(old.database, FIND_POSE, -1, &find, NULL) == SQLITE_OK ||
                     fail(error, "%s: %s", old_path, sqlite3_errmsg(old.database))) &&
                    store_begin(store, error) &&
                    store_end(store, copy_poses(store, &old, find, error), error);
    sqlite3_finalize(find);
    store_file_close(&old);
    return imported;
}

bool old_poses_import(struct store *store, const char *path, struct error *error)
{
    const char *slash = strrchr(path, '/');
    char *old = text_format(error, "%.*sposes.sqlite", slash ? (int)(slash + 1 - path) : 0, path);
    char *done = old ? text_format(error, "%s.imported", old) : NULL;
    const bool imported =
        done && (store_file_is_missing(old) ||
                 (import(store, old, error) && (rename(old, done) == 0 || fail_at(old, error))));
    free(old);
    free(done);
    return imported;
}
