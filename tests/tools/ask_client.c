/* Answers each line of standard input with what libroomd-client says then, as a line of JSON. The
 * lines are "hint", "location", "odometry|pose STAMP X Y HEADING VARIANCE" and "map NAME"; any
 * other asks for the room. */
#include "clients/c/roomd-client.h"

#include <jansson.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_readable(int fd)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 0) == 1;
}

static json_t *frame_json(const struct roomd_frame *frame)
{
    return json_pack("{sssIsI}", "run", frame->run, "frame", (json_int_t)frame->number, "stamp",
                     (json_int_t)frame->stamp);
}

static json_t *ask_room(struct roomd_client *client)
{
    struct roomd_room room;
    bool is_new = is_readable(roomd_client_room_fd(client)),
         known = roomd_client_room(client, &room);
    return json_pack("{sbsbsssssfso?soss}", "new", is_new, "known", known, "state",
                     roomd_state_name(room.state), "name", room.name, "confidence", room.confidence,
                     "age", json_real(room.age), "frame", frame_json(&room.frame), "problem",
                     room.problem);
}

static json_t *pose_json(bool exists, const struct roomd_planar_pose *pose, const char *map)
{
    return exists ? json_pack("{sfsfsfsfss}", "x", pose->x, "y", pose->y, "heading", pose->heading,
                              "variance", pose->covariance[0], "map", map)
                  : json_null();
}

static json_t *ask_location(struct roomd_client *client)
{
    struct roomd_location location;
    bool is_new = is_readable(roomd_client_location_fd(client));
    bool located = roomd_client_location(client, &location);
    return json_pack("{sbsoso?so}", "new", is_new, "pose",
                     pose_json(located, &location.pose, location.map), "age",
                     json_real(location.age), "frame", frame_json(&location.frame));
}

/* The answer is null, or the reason for a refusal. */
static json_t *send_line(struct roomd_client *client, char *line)
{
    struct roomd_client_error error;
    line[strcspn(line, "\n")] = '\0';
    char *rest = strchr(line, ' ') + 1;
    if (*line == 'm')
        return roomd_client_send_map(client, 0, rest, &error) ? json_null()
                                                              : json_string(error.message);
    int64_t stamp = strtoll(rest, &rest, 10);
    struct roomd_planar_pose pose = {0};
    double *const numbers[] = {&pose.x, &pose.y, &pose.heading, &pose.covariance[0]};
    for (int index = 0; index < 4; index++)
        *numbers[index] = strtod(rest, &rest);
    bool sent = (*line == 'p' ? roomd_client_send_pose : roomd_client_send_odometry)(client, stamp,
                                                                                     &pose, &error);
    return sent ? json_null() : json_string(error.message);
}

static json_t *ask_hint(struct roomd_client *client)
{
    struct roomd_hint hint;
    struct roomd_hint_poses poses;
    bool is_new = is_readable(roomd_client_hint_fd(client));
    if (!roomd_client_next_posed_hint(client, &hint, &poses))
        return json_pack("{sb}", "new", is_new);
    return json_pack("{sbsososssfsfsoso}", "new", is_new, "frame", frame_json(&hint.frame), "match",
                     frame_json(&hint.match), "room", hint.match_room, "score", hint.score, "shift",
                     hint.shift, "relative", pose_json(poses.has_relative, &poses.relative, ""),
                     "pose", pose_json(poses.has_match_pose, &poses.match_pose, poses.match_map));
}

int main(int argc, char **argv)
{
    struct roomd_client_address address = {.endpoint = argc > 1 ? argv[1] : NULL};
    struct roomd_client_error error;
    struct roomd_client *client = roomd_client_new(&address, &error);
    if (!client) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    for (char line[256]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        json_t *answer = !strcmp(line, "hint\n")       ? ask_hint(client)
                         : !strcmp(line, "location\n") ? ask_location(client)
                         : strchr(line, ' ')           ? send_line(client, line)
                                                       : ask_room(client);
        json_dumpf(answer, stdout, JSON_ENCODE_ANY);
        putchar('\n');
        json_decref(answer);
    }
    roomd_client_free(client);
    return 0;
}
