/* Answers each line of standard input with what libroomd-client says then, as a line of JSON. The
 * line "hint" takes a hint, and any other asks for the room. */
#include "clients/c/roomd-client.h"

#include <jansson.h>
#include <poll.h>
#include <stdio.h>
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
    bool news = is_readable(roomd_client_room_fd(client)), known = roomd_client_room(client, &room);
    return json_pack("{sbsbsssssfso?soss}", "news", news, "known", known, "state",
                     roomd_state_name(room.state), "name", room.name, "confidence", room.confidence,
                     "age", json_real(room.age), "frame", frame_json(&room.frame), "problem",
                     room.problem);
}

static json_t *ask_hint(struct roomd_client *client)
{
    struct roomd_hint hint;
    bool news = is_readable(roomd_client_hint_fd(client));
    if (!roomd_client_next_hint(client, &hint))
        return json_pack("{sb}", "news", news);
    return json_pack("{sbsososssfsf}", "news", news, "frame", frame_json(&hint.frame), "match",
                     frame_json(&hint.match), "room", hint.match_room, "score", hint.score, "shift",
                     hint.shift);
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
    for (char line[16]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        json_t *answer = strcmp(line, "hint\n") ? ask_room(client) : ask_hint(client);
        json_dumpf(answer, stdout, 0);
        putchar('\n');
        json_decref(answer);
    }
    roomd_client_free(client);
    return 0;
}
