/* Where a daemon keeps its sockets, state and configuration unless told otherwise. */
#pragma once

#include "core/base/error.h"

#include <limits.h>

#define SYSTEM_RUNTIME_FOLDER "/run/roomd"
#define SYSTEM_STATE_FOLDER "/var/lib/roomd"
#define SYSTEM_CONFIG_FILE "/etc/roomd/roomd.conf"

/* The names of the sockets in a runtime folder. */
#define PUBLISH_SOCKET "pub"
#define CONTROL_SOCKET "ctl"
#define INPUT_SOCKET "in"

/* $XDG_RUNTIME_DIR/roomd. Without that variable, as under cron or sudo: /run/user/UID/roomd if the
 * user is logged in, else /tmp/roomd-UID. Fails if the folder exists and is another user's. */
bool user_runtime_folder(char path[PATH_MAX], struct error *error);

/* $XDG_STATE_HOME/roomd, or ~/.local/state/roomd. */
bool user_state_folder(char path[PATH_MAX], struct error *error);

/* $XDG_CONFIG_HOME/roomd/roomd.conf, or ~/.config/roomd/roomd.conf. */
bool user_config_file(char path[PATH_MAX], struct error *error);

/* For tools that read the state of a stopped daemon: the user's folder if there is one, else the
 * system's. A running daemon names its own in its reply to `status`. */
bool state_folder_find(char path[PATH_MAX], struct error *error);
