#include "clients/console/training_run.h"

#include "core/base/child.h"
#include "core/base/file.h"
#include "core/base/numbers.h"
#include "core/base/sibling.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static bool make_folder(struct training_run *run, struct error *error)
{
    const char *parent = getenv("TMPDIR");
    return path_join(run->folder, parent && *parent ? parent : P_tmpdir, "roomd-XXXXXX", error) &&
           (mkdtemp(run->folder) || fail(error, "%s: %s", run->folder, strerror(errno)));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

/* A child that was ended while it saved leaves a part of the model under another name. */
static void release(struct training_run *run)
{
    if (run->progress)
        fclose(run->progress);
    if (run->summary >= 0)
        close(run->summary);
    nftw(run->folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
    *run = (struct training_run){0};
}

static bool launch(struct training_run *run, const char *const *arguments, struct error *error)
{
    int ends[2];
    if ((run->summary = memfd_create("summary", MFD_CLOEXEC)) < 0 || pipe2(ends, O_CLOEXEC))
        return fail(error, "cannot run %s: %s", arguments[0], strerror(errno));
    run->progress = fdopen(ends[0], "r");
    int cause = run->progress ? child_start(&run->child, arguments, run->summary, ends[1]) : errno;
    close(ends[1]);
    if (!run->progress)
        close(ends[0]);
    return !cause || fail(error, "cannot run %s: %s", arguments[0], strerror(cause));
}

bool training_run_start(struct training_run *run, const struct address *daemon, struct error *error)
{
    char program[PATH_MAX];
    *run = (struct training_run){.summary = -1};
    if (!sibling_program("roomctl", program, error) || !make_folder(run, error))
        return false;
    const char *options[][2] = {{"--output", run->model_path},
                                {"--control", daemon->control},
                                {"--key", daemon->key},
                                {"--server-key", daemon->server_key}};
    const char *arguments[3 + 2 * COUNT_OF(options) + 1] = {program, "train", "--json"};
    const char **end = arguments + 3;
    for (size_t index = 0; index < COUNT_OF(options); index++)
        if (options[index][1])
            end = mempcpy(end, options[index], sizeof options[index]);
    if (path_join(run->model_path, run->folder, "roomd.model", error) &&
        launch(run, arguments, error))
        return true;
    release(run);
    return false;
}

json_t *training_run_finish(struct training_run *run, struct attachment *model, struct error *error)
{
    int status = child_wait(run->child);
    lseek(run->summary, 0, SEEK_SET);
    json_t *summary = status ? NULL : json_loadfd(run->summary, 0, NULL);
    if (!summary) {
        fail(error, "training ended early: %s",
             WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it gave no reason");
    } else if (!(model->bytes =
                     file_read(run->model_path, MAX_ATTACHMENT_BYTES, &model->size, error))) {
        json_decref(summary);
        summary = NULL;
    }
    release(run);
    return summary;
}
