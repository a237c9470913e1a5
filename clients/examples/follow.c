/* Prints each change of room, each pose and each hint of the roomd on this machine.
 *
 *     cc follow.c -o follow $(pkg-config --cflags --libs roomd-client)
 */
#include <poll.h>
#include <roomd-client.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
    struct roomd_client_error error;
    struct roomd_client *client = roomd_client_new(NULL, &error);
    if (!client) {
        fprintf(stderr, "follow: %s\n", error.message);
        return 1;
    }
    struct pollfd events[] = {{.fd = roomd_client_room_fd(client), .events = POLLIN},
                              {.fd = roomd_client_location_fd(client), .events = POLLIN},
                              {.fd = roomd_client_hint_fd(client), .events = POLLIN}};
    struct roomd_room room, last = {.state = ROOMD_KNOWN};
    while (fflush(stdout) == 0 && poll(events, 3, -1) > 0) {
        bool known = roomd_client_room(client, &room);
        if (known && strcmp(room.name, last.name) != 0)
            printf("room %s (%.2f, %.0f ms old)\n", room.name, room.confidence, room.age * 1000);
        else if (room.state != last.state)
            printf("%s %s\n", roomd_state_name(room.state), room.problem);
        last = room;

        struct roomd_location at;
        if (events[1].revents && roomd_client_location(client, &at))
            printf("pose %.2f %.2f %.2f %s\n", at.pose.x, at.pose.y, at.pose.heading, at.map);

        for (struct roomd_hint hint; roomd_client_next_hint(client, &hint);)
            printf("hint: frame %lld looks like frame %lld of run %s\n",
                   (long long)hint.frame.number, (long long)hint.match.number, hint.match.run);
    }
    roomd_client_free(client);
    return 0;
}
