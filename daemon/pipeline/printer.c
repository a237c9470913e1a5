/* --print: each message on standard output too. */
#include "core/base/numbers.h"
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

/* A pipe that polls as writable takes PIPE_BUF bytes without waiting. Returns the bytes written. */
static size_t write_what_fits(struct printer *printer, const char *text, size_t size)
{
    size_t done = 0;
    while (printer->on && done < size &&
           poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, 0) > 0) {
        ssize_t written = write(STDOUT_FILENO, text + done, MIN(size - done, PIPE_BUF));
        check(printer, written >= 0);
        done += MAX(written, 0);
    }
    return done;
}

void printer_flush(struct printer *printer)
{
    size_t done = write_what_fits(printer, printer->rest, printer->rest_size);
    printer->rest_size -= done;
    memmove(printer->rest, printer->rest + done, printer->rest_size);
    if (printer->on)
        check(printer, !fflush(stdout));
}

void printer_write(struct printer *printer, char *line, size_t size)
{
    if (!printer->on)
        return;
    line[size++] = '\n';
    if (printer->pipeline->lossless) {
        check(printer, fwrite(line, 1, size, stdout) == size);
        return;
    }
    printer_flush(printer);
    size_t done = printer->rest_size ? 0 : write_what_fits(printer, line, size);
    if (done) {
        printer->rest_size = size - done;
        memcpy(printer->rest, line + done, size - done);
    } else if (printer->on && !printer->has_warned) {
        printer->has_warned = true;
        log_line(LOG_WARNING, "standard output is not being read, so lines are left out");
    }
}
