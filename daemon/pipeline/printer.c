/* --print: each message on standard output too. */
#include "daemon/pipeline/stages.h"
#include "wire/log.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

static void check(struct printer *printer, bool ok)
{
    if (ok)
        return;
    struct error error;
    fail(&error, "cannot write to standard output: %s", strerror(errno));
    printer->on = false;
    pipeline_fail(printer->pipeline, &error);
}

void printer_flush(struct printer *printer)
{
    if (printer->on)
        check(printer, !fflush(stdout));
}

void printer_write(struct printer *printer, const char *line, size_t size)
{
    bool lossless = printer->pipeline->lossless;
    if (!printer->on)
        return;
    if (lossless || poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, 0)) {
        check(printer, fwrite(line, 1, size, stdout) == size && putchar('\n') != EOF &&
                           (lossless || !fflush(stdout)));
    } else if (!printer->has_warned) {
        printer->has_warned = true;
        log_line(LOG_WARNING, "standard output is not being read, so lines are left out");
    }
}
