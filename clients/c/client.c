/* libroomd-client: a thread follows the feed and leaves what it hears for the caller. */
#include "clients/c/roomd-client.h"

#include "core/base/clock.h"
#include "core/base/numbers.h"
#include "core/base/thread.h"
#include "core/tour/names.h"
#include "wire/sender.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define COPY(array, text) snprintf(array, sizeof(array), "%.*s", (int)sizeof(array) - 1, text)

enum { MAX_HINTS = 256 };

struct waiting_hint {
    struct roomd_hint hint;
    struct roomd_hint_poses poses;
    double captured;
};

struct roomd_client {
    struct feed *feed;
    struct sender *sender;
    struct thread thread;
    int stop_fd, room_fd, location_fd, hint_fd;

    pthread_mutex_t lock; /* for the rest */
    struct roomd_room room;
    double room_captured, room_expires;
    struct roomd_location location;
    double location_captured, location_expires;
    struct waiting_hint hints[MAX_HINTS];
    uint64_t hints_added, hints_taken;
};

const char *roomd_state_name(enum roomd_state state)
{
    static const char *const names[] = {"offline", "stale", "blind", "unknown", "known"};
    return (size_t)state < COUNT_OF(names) ? names[state] : "";
}

static struct roomd_frame read_frame(const json_t *fields)
{
    struct roomd_frame frame = {.number = field_integer(fields, "frame"),
                                .stamp = field_stamp(fields, "stamp")};
    COPY(frame.run, field_text(fields, "run"));
    return frame;
}

static struct roomd_room no_room(enum roomd_state state, const char *run, const char *problem)
{
    struct roomd_room room = {.state = state, .age = INFINITY};
    COPY(room.frame.run, run);
    COPY(room.problem, problem ? problem : "roomd has labelled no frame lately");
    return room;
}

static struct roomd_room read_room(const struct feed_view *view)
{
    if (!view->alive)
        return no_room(ROOMD_OFFLINE, "", view->problem.message);
    if (!view->room)
        return no_room(ROOMD_STALE, view->run, first_problem(view->status));
    struct roomd_room room = {.confidence = field_number(view->room, "confidence"),
                              .frame = read_frame(view->room)};
    COPY(room.name, field_text(view->room, "room"));
    room.state = *room.name                                         ? ROOMD_KNOWN
                 : strcmp(field_text(view->room, "state"), "blind") ? ROOMD_UNKNOWN
                                                                    : ROOMD_BLIND;
    return room;
}

static void update_room(struct roomd_client *client)
{
    const struct feed_view *view = feed_view(client->feed);
    struct roomd_room room = read_room(view), *last = &client->room;
    if (room.state == last->state && room.frame.number == last->frame.number &&
        !strcmp(room.frame.run, last->frame.run) && !strcmp(room.problem, last->problem))
        return;
    client->room = room;
    client->room_captured = view->room_captured;
    client->room_expires = view->room_expires;
    eventfd_write(client->room_fd, 1);
}

/* Returns whether there is one. */
static bool read_pose(const json_t *fields, struct roomd_planar_pose *pose)
{
    *pose = (struct roomd_planar_pose){.x = field_number(fields, "x"),
                                       .y = field_number(fields, "y"),
                                       .heading = field_number(fields, "heading")};
    for (size_t index = 0; index < COUNT_OF(pose->covariance); index++)
        pose->covariance[index] =
            json_number_value(json_array_get(json_object_get(fields, "covariance"), index));
    return json_is_number(json_object_get(fields, "x"));
}

static void update_location(struct roomd_client *client)
{
    const struct feed_view *view = feed_view(client->feed);
    const json_t *fix_age = json_object_get(view->pose, "fix_age");
    struct roomd_location now = {.fix_age = json_is_number(fix_age) ? json_number_value(fix_age)
                                                                    : INFINITY,
                                 .frame = read_frame(view->pose)};
    if (now.frame.number == client->location.frame.number &&
        !strcmp(now.frame.run, client->location.frame.run))
        return;
    now.located = read_pose(view->pose, &now.pose);
    COPY(now.map, field_text(view->pose, "map"));
    client->location = now;
    client->location_captured = view->pose_captured;
    client->location_expires = view->pose ? view->pose_expires : 0;
    eventfd_write(client->location_fd, 1);
}

static void add_hint(struct roomd_client *client, const struct feed_message *message)
{
    const json_t *match = json_object_get(message->fields, "match");
    struct roomd_hint hint = {.frame = read_frame(message->fields),
                              .match = read_frame(match),
                              .score = field_number(message->fields, "score"),
                              .shift = field_number(message->fields, "shift")};
    COPY(hint.match_room, field_text(match, "room"));
    struct roomd_hint_poses poses;
    poses.has_relative = read_pose(json_object_get(message->fields, "relative"), &poses.relative);
    poses.has_match_pose = read_pose(json_object_get(match, "pose"), &poses.match_pose);
    COPY(poses.match_map, field_text(json_object_get(match, "pose"), "map"));
    if (client->hints_added - client->hints_taken == MAX_HINTS)
        client->hints_taken++;
    client->hints[client->hints_added++ % MAX_HINTS] =
        (struct waiting_hint){hint, poses, message->captured};
    eventfd_write(client->hint_fd, 1);
}

static void *listen_to_daemon(void *context)
{
    struct roomd_client *client = context;
    for (struct feed_message message;
         feed_next(client->feed, client->stop_fd, INFINITY, &message);) {
        sender_follow(client->sender);
        pthread_mutex_lock(&client->lock);
        if (message.fields && message.topic == TOPIC_HINT)
            add_hint(client, &message);
        update_room(client);
        update_location(client);
        pthread_mutex_unlock(&client->lock);
    }
    return NULL;
}

static bool start(struct roomd_client *client, const struct roomd_client_address *given,
                  struct error *error)
{
    pthread_mutex_init(&client->lock, NULL);
    client->stop_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    client->room_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    client->location_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    client->hint_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (client->stop_fd < 0 || client->room_fd < 0 || client->location_fd < 0 ||
        client->hint_fd < 0)
        return fail(error, "cannot make a descriptor: %s", strerror(errno));
    struct address address = {0};
    if (given)
        address = (struct address){
            .publish = given->endpoint, .key = given->key, .server_key = given->server_key};
    client->feed =
        feed_new(&address, 1U << TOPIC_ROOM | 1U << TOPIC_POSE | 1U << TOPIC_HINT, error);
    client->sender = client->feed ? sender_new(client->feed, error) : NULL;
    if (!client->sender)
        return false;
    update_room(client);
    return thread_start(&client->thread, "roomd-client", listen_to_daemon, client, error);
}

struct roomd_client *roomd_client_new(const struct roomd_client_address *address,
                                      struct roomd_client_error *error)
{
    struct error cause;
    struct roomd_client *client = allocate(1, sizeof *client, &cause);
    if (client && start(client, address, &cause))
        return client;
    roomd_client_free(client);
    if (error)
        COPY(error->message, cause.message);
    return NULL;
}

void roomd_client_free(struct roomd_client *client)
{
    if (!client)
        return;
    eventfd_write(client->stop_fd, 1);
    thread_join(&client->thread);
    sender_free(client->sender);
    feed_free(client->feed);
    close(client->stop_fd);
    close(client->room_fd);
    close(client->location_fd);
    close(client->hint_fd);
    pthread_mutex_destroy(&client->lock);
    free(client);
}

static void make_unreadable(int fd)
{
    eventfd_t count;
    eventfd_read(fd, &count);
}

bool roomd_client_room(struct roomd_client *client, struct roomd_room *room)
{
    pthread_mutex_lock(&client->lock);
    make_unreadable(client->room_fd);
    *room = client->room;
    if (room->state > ROOMD_STALE) {
        double now = clock_seconds(CLOCK_MONOTONIC);
        room->age = now - client->room_captured;
        /* After this process was suspended, the caller may wake before the thread. */
        if (now >= client->room_expires)
            *room = no_room(ROOMD_STALE, client->room.frame.run, NULL);
    }
    pthread_mutex_unlock(&client->lock);
    return room->state == ROOMD_KNOWN;
}

bool roomd_client_location(struct roomd_client *client, struct roomd_location *location)
{
    pthread_mutex_lock(&client->lock);
    make_unreadable(client->location_fd);
    double now = clock_seconds(CLOCK_MONOTONIC);
    *location = client->location;
    location->age = now - client->location_captured;
    if (now >= client->location_expires)
        *location = (struct roomd_location){.fix_age = INFINITY, .age = INFINITY};
    pthread_mutex_unlock(&client->lock);
    return location->located;
}

bool roomd_client_next_hint(struct roomd_client *client, struct roomd_hint *hint)
{
    return roomd_client_next_posed_hint(client, hint, &(struct roomd_hint_poses){0});
}

bool roomd_client_next_posed_hint(struct roomd_client *client, struct roomd_hint *hint,
                                  struct roomd_hint_poses *poses)
{
    pthread_mutex_lock(&client->lock);
    bool found = client->hints_taken < client->hints_added;
    if (found) {
        const struct waiting_hint *oldest = &client->hints[client->hints_taken++ % MAX_HINTS];
        *hint = oldest->hint;
        *poses = oldest->poses;
        hint->age = clock_seconds(CLOCK_MONOTONIC) - oldest->captured;
    }
    if (client->hints_taken == client->hints_added)
        make_unreadable(client->hint_fd);
    pthread_mutex_unlock(&client->lock);
    return found;
}

static bool send_reading(struct roomd_client *client, enum reading_kind kind, int64_t stamp,
                         const struct roomd_planar_pose *pose, const char *map,
                         struct roomd_client_error *error)
{
    struct reading reading = {.kind = kind,
                              .stamp = stamp ? stamp : clock_nanoseconds(CLOCK_REALTIME),
                              .pose.mean = {pose->x, pose->y, pose->heading}};
    memcpy(reading.pose.covariance, pose->covariance, sizeof pose->covariance);
    struct error cause;
    bool sent =
        map_name_clean(map, reading.map, &cause) && sender_send(client->sender, &reading, &cause);
    if (!sent && error)
        COPY(error->message, cause.message);
    return sent;
}

bool roomd_client_send_odometry(struct roomd_client *client, int64_t stamp,
                                const struct roomd_planar_pose *odometry,
                                struct roomd_client_error *error)
{
    return send_reading(client, READING_ODOMETRY, stamp, odometry, "", error);
}

bool roomd_client_send_pose(struct roomd_client *client, int64_t stamp,
                            const struct roomd_planar_pose *pose, struct roomd_client_error *error)
{
    return send_reading(client, READING_POSE, stamp, pose, "", error);
}

bool roomd_client_send_map(struct roomd_client *client, int64_t stamp, const char *name,
                           struct roomd_client_error *error)
{
    return send_reading(client, READING_MAP, stamp, &(struct roomd_planar_pose){0}, name, error);
}

int roomd_client_location_fd(const struct roomd_client *client)
{
    return client->location_fd;
}

int roomd_client_room_fd(const struct roomd_client *client)
{
    return client->room_fd;
}

int roomd_client_hint_fd(const struct roomd_client *client)
{
    return client->hint_fd;
}
