/* SIGTERM and SIGINT stop the daemon once it has saved, and SIGHUP reloads its model. */
#pragma once

#include "core/base/error.h"

/* An eventfd that each signal writes to, for as long as the process lives; or -1. */
int signals_catch(struct error *error);

bool signals_want_stop(void);
/* Once for each time that it is asked for. */
bool signals_take_reload(void);
