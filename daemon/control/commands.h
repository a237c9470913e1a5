/* What each control request does. */
#pragma once

#include "daemon/control/daemon.h"

/* Answers the next request, if there is one, or leaves it waiting for its picture. */
void commands_serve(struct daemon *daemon);
