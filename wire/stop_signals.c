#include "wire/stop_signals.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>

bool stop_signals_catch(int *stop_fd, struct error *error)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    struct sigaction hangup;
    if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    *stop_fd = signalfd(-1, &signals, SFD_CLOEXEC);
    return *stop_fd >= 0 || fail(error, "cannot catch signals: %s", strerror(errno));
}
