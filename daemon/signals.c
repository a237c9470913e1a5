#include "daemon/signals.h"

#include "core/base/options.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/time.h>
#include <unistd.h>

enum { STOP_MICROSECONDS = 900000 };

static int doorbell = -1;
static atomic_bool stop_wanted, reload_wanted;

static void note_signal(int number)
{
    int saved = errno;
    if (number == SIGHUP)
        reload_wanted = true;
    else if (!atomic_exchange(&stop_wanted, true))
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = STOP_MICROSECONDS}, NULL);
    eventfd_write(doorbell, 1);
    errno = saved;
}

/* Something is stuck on a disk, a driver or a full pipe. Every file is made to survive this. It
 * writes no last words, since the stuck pipe may be standard error. */
static void leave_now(int number)
{
    (void)number;
    _exit(EXIT_DONE);
}

int signals_catch(struct error *error)
{
    doorbell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (doorbell < 0) {
        fail(error, "cannot catch signals: %s", strerror(errno));
        return -1;
    }
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
    signal(SIGALRM, leave_now);
    /* Both become errors of the write that caused them. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    return doorbell;
}

bool signals_want_stop(void)
{
    return stop_wanted;
}

bool signals_take_reload(void)
{
    return atomic_exchange(&reload_wanted, false);
}
