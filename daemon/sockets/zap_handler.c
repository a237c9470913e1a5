#include "daemon/sockets/zap_handler.h"

#include "core/base/clock.h"
#include "core/base/numbers.h"
#include "core/base/thread.h"
#include "wire/keys.h"
#include "wire/log.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zmq.h>

enum { VERSION, REQUEST_ID, DOMAIN, ADDRESS, IDENTITY, MECHANISM, CLIENT_KEY, PART_COUNT };
/* A refused client tries again ten times a second. */
enum { SECONDS_BETWEEN_COMPLAINTS = 60 };

struct zap_handler {
    void *socket;
    char folder[PATH_MAX];
    struct thread thread;
    double next_complaint;
};

struct part {
    char bytes[256];
    int size;
};

/* Looks for `wanted`, which may be NULL. False and why if the folder or a file in it is unusable,
 * but the other files still count. */
static bool search_folder(const char *folder, const char *wanted, bool *found, struct error *error)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return fail(error, "%s: %s (the folder of clients' keys)", folder, strerror(errno));
    bool ok = true;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (fnmatch("*" PUBLIC_KEY_SUFFIX, entry->d_name, FNM_PERIOD) != 0)
            continue;
        char path[PATH_MAX + NAME_MAX + 1];
        struct key_pair keys;
        snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
        if (!key_load_public(path, &keys, error))
            ok = false;
        else if (wanted && !strcmp(keys.public_key, wanted))
            *found = true;
    }
    closedir(listing);
    return ok;
}

static bool admits(struct zap_handler *zap_handler, const struct part *request)
{
    char key[KEY_TEXT_LENGTH + 1];
    if (strcmp(request[MECHANISM].bytes, "CURVE") != 0 || request[CLIENT_KEY].size != KEY_BYTES)
        return false;
    zmq_z85_encode(key, (const uint8_t *)request[CLIENT_KEY].bytes, KEY_BYTES);
    struct error error;
    bool found = false, readable = search_folder(zap_handler->folder, key, &found, &error);
    double now = clock_seconds(CLOCK_MONOTONIC);
    if (!found && now >= zap_handler->next_complaint) {
        zap_handler->next_complaint = now + SECONDS_BETWEEN_COMPLAINTS;
        log_format(LOG_WARNING, "refused a client at %s: its key %s is not in %s%s%s",
                   request[ADDRESS].bytes, key, zap_handler->folder, readable ? "" : "; ",
                   readable ? "" : error.message);
    }
    return found;
}

static bool receive_request(void *socket, struct part request[PART_COUNT])
{
    memset(request, 0, PART_COUNT * sizeof *request);
    int more = 1;
    for (int index = 0; more; index++) {
        struct part extra, *part = index < PART_COUNT ? &request[index] : &extra;
        int size = zmq_recv(socket, part->bytes, sizeof part->bytes - 1, 0);
        if (size < 0 || zmq_getsockopt(socket, ZMQ_RCVMORE, &more, &(size_t){sizeof more}))
            return false;
        part->size = MIN(size, (int)sizeof part->bytes - 1);
    }
    return true;
}

static void *answer_requests(void *context)
{
    struct zap_handler *zap_handler = context;
    struct part request[PART_COUNT];
    while (receive_request(zap_handler->socket, request)) {
        const char *status = admits(zap_handler, request) ? "200" : "400";
        zmq_send(zap_handler->socket, "1.0", 3, ZMQ_SNDMORE);
        zmq_send(zap_handler->socket, request[REQUEST_ID].bytes, request[REQUEST_ID].size,
                 ZMQ_SNDMORE);
        zmq_send(zap_handler->socket, status, 3, ZMQ_SNDMORE);
        zmq_send(zap_handler->socket, "", 0, ZMQ_SNDMORE); /* status text */
        zmq_send(zap_handler->socket, "", 0, ZMQ_SNDMORE); /* user */
        zmq_send(zap_handler->socket, "", 0, 0);           /* metadata */
    }
    return NULL;
}

static bool bind_handler(struct zap_handler *zap_handler, void *context, struct error *error)
{
    int linger = 0;
    zap_handler->socket = zmq_socket(context, ZMQ_REP);
    return (zap_handler->socket &&
            !zmq_setsockopt(zap_handler->socket, ZMQ_LINGER, &linger, sizeof linger) &&
            !zmq_bind(zap_handler->socket, "inproc://zeromq.zap.01")) ||
           fail(error, "cannot check clients' keys: %s", zmq_strerror(errno));
}

struct zap_handler *zap_handler_new(void *context, const char *folder, struct error *error)
{
    struct zap_handler *zap_handler = allocate(1, sizeof *zap_handler, error);
    if (!zap_handler)
        return NULL;
    snprintf(zap_handler->folder, sizeof zap_handler->folder, "%s", folder);
    if (search_folder(folder, NULL, NULL, error) && bind_handler(zap_handler, context, error) &&
        thread_start(&zap_handler->thread, "zap", answer_requests, zap_handler, error))
        return zap_handler;
    zap_handler_free(zap_handler);
    return NULL;
}

void zap_handler_free(struct zap_handler *zap_handler)
{
    if (!zap_handler)
        return;
    thread_join(&zap_handler->thread);
    zmq_close(zap_handler->socket);
    free(zap_handler);
}
