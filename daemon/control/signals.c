#include "daemon/control/signals.h"

#include "core/base/options.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* Time for a last save to a slow card, within the unit's TimeoutStopSec. */
enum { STOP_SECONDS = 8 };

static int doorbell = -1;
static atomic_bool stop_wanted, reload_wanted;

static void note_signal(int number)
{
    int saved = errno;
    if (number == SIGHUP)
        reload_wanted = true;
    else if (!atomic_exchange(&stop_wanted, true))
        alarm(STOP_SECONDS);
    eventfd_write(doorbell, 1);
    errno = saved;
}

/* Every file is made to survive this. The stuck pipe may be standard error itself. */
static void give_up(int number)
{
    (void)number;
    static const char message[] = "roomd: gave up stopping: a disk, driver or pipe is stuck, and "
                                  "what was not yet saved is lost\n";
    if (poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 0) > 0)
        (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_FAILED);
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
    signal(SIGALRM, give_up);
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
