/* How a client that runs until it is stopped learns that it should tidy up. */
#pragma once

#include "core/base/error.h"

/* `*stop_fd` becomes readable at SIGINT, SIGTERM or, except under nohup, SIGHUP. Call it before any
 * thread starts, so that all inherit the signal mask. */
bool stop_signals_catch(int *stop_fd, struct error *error);
