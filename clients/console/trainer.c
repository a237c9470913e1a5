#include "clients/console/trainer.h"

#include "core/base/sibling.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 16, MAX_LINE_BYTES = 4096 };

struct trainer {
    char program[PATH_MAX];
    const char *const *arguments;
    pthread_t listener;
    bool has_listener;
    FILE *progress; /* the child's standard error */
    int summary;    /* its standard output: a file in memory, which never fills as a pipe would */

    pthread_mutex_t lock;
    pid_t child; /* 0 when none runs */
    bool cancelled;
    json_t *report;
};

struct trainer *trainer_new(const char *const *arguments, struct error *error)
{
    struct trainer *trainer = allocate(1, sizeof *trainer, error);
    if (!trainer || !sibling_program("roomctl", trainer->program, error)) {
        free(trainer);
        return NULL;
    }
    trainer->arguments = arguments;
    trainer->report = json_pack("{ss}", "state", "idle");
    pthread_mutex_init(&trainer->lock, NULL);
    return trainer;
}

static void note_line(struct trainer *trainer, char *line)
{
    line[strcspn(line, "\n")] = '\0';
    json_t *progress = json_loads(line, 0, NULL);
    if (!progress && strncmp(line, "roomctl", strlen("roomctl")) != 0)
        return;
    pthread_mutex_lock(&trainer->lock);
    json_object_set_new(trainer->report, progress ? "progress" : "error",
                        progress ? progress : json_string(line));
    pthread_mutex_unlock(&trainer->lock);
}

static void note_end(struct trainer *trainer)
{
    /* Reaping under the lock means that trainer_cancel() never signals a reused process id. */
    pthread_mutex_lock(&trainer->lock);
    int status = 0;
    waitpid(trainer->child, &status, 0);
    trainer->child = 0;
    lseek(trainer->summary, 0, SEEK_SET);
    json_object_set_new(trainer->report, "result", json_loadfd(trainer->summary, 0, NULL));
    const char *state = !status ? "done" : trainer->cancelled ? "cancelled" : "failed";
    json_object_set_new(trainer->report, "state", json_string(state));
    if (WIFSIGNALED(status) && !trainer->cancelled)
        json_object_set_new(trainer->report, "error",
                            json_sprintf("training was ended: %s", strsignal(WTERMSIG(status))));
    fclose(trainer->progress);
    close(trainer->summary);
    pthread_mutex_unlock(&trainer->lock);
}

static void *listen_to_child(void *context)
{
    struct trainer *trainer = context;
    for (char line[MAX_LINE_BYTES]; fgets(line, sizeof line, trainer->progress);)
        note_line(trainer, line);
    note_end(trainer);
    return NULL;
}

/* These three return 0 or an errno value. */
static int spawn(struct trainer *trainer, bool force, int progress)
{
    const char *words[MAX_ARGUMENTS] = {trainer->program, "train", "--json", "--force"};
    int count = force ? 4 : 3;
    for (const char *const *word = trainer->arguments; *word && count < MAX_ARGUMENTS - 1; word++)
        words[count++] = *word;
    words[count] = NULL;

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, trainer->summary, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, progress, STDERR_FILENO);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int cause = posix_spawn(&trainer->child, trainer->program, &actions, &attributes,
                            (char *const *)words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

static int spawn_and_listen(struct trainer *trainer, bool force, int progress)
{
    int cause = spawn(trainer, force, progress);
    if (!cause && (cause = pthread_create(&trainer->listener, NULL, listen_to_child, trainer))) {
        kill(trainer->child, SIGTERM);
        waitpid(trainer->child, NULL, 0);
    }
    return cause;
}

static int launch(struct trainer *trainer, bool force)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return errno;
    trainer->progress = fdopen(ends[0], "r");
    trainer->summary = trainer->progress ? memfd_create("summary", MFD_CLOEXEC) : -1;
    int cause = trainer->summary < 0 ? errno : spawn_and_listen(trainer, force, ends[1]);
    close(ends[1]);
    if (cause) {
        trainer->child = 0;
        trainer->progress ? fclose(trainer->progress) : close(ends[0]);
        if (trainer->summary >= 0)
            close(trainer->summary);
    }
    return cause;
}

static bool start_locked(struct trainer *trainer, bool force, struct error *error)
{
    if (trainer->child)
        return fail(error, "training is already under way");
    if (trainer->has_listener)
        pthread_join(trainer->listener, NULL);
    int cause = launch(trainer, force);
    trainer->has_listener = !cause;
    if (cause)
        return fail(error, "cannot run %s: %s", trainer->program, strerror(cause));
    trainer->cancelled = false;
    json_object_clear(trainer->report);
    json_object_set_new(trainer->report, "state", json_string("running"));
    return true;
}

bool trainer_start(struct trainer *trainer, bool force, struct error *error)
{
    pthread_mutex_lock(&trainer->lock);
    bool started = start_locked(trainer, force, error);
    pthread_mutex_unlock(&trainer->lock);
    return started;
}

void trainer_cancel(struct trainer *trainer)
{
    pthread_mutex_lock(&trainer->lock);
    if (trainer->child)
        trainer->cancelled = !kill(trainer->child, SIGTERM);
    pthread_mutex_unlock(&trainer->lock);
}

json_t *trainer_report(struct trainer *trainer)
{
    pthread_mutex_lock(&trainer->lock);
    json_t *report = json_deep_copy(trainer->report);
    pthread_mutex_unlock(&trainer->lock);
    return report;
}

void trainer_free(struct trainer *trainer)
{
    if (!trainer)
        return;
    trainer_cancel(trainer);
    if (trainer->has_listener)
        pthread_join(trainer->listener, NULL);
    pthread_mutex_destroy(&trainer->lock);
    json_decref(trainer->report);
    free(trainer);
}
