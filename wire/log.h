/* A service's log: standard error, with priorities when that is the journal. Any thread. */
#pragma once

#include <syslog.h> /* LOG_ERR, LOG_WARNING, LOG_NOTICE, LOG_INFO */

/* One line. Control characters in it are shown as '?'. */
void log_line(int priority, const char *message);
void log_format(int priority, const char *format, ...) __attribute__((format(printf, 2, 3)));
