/* roomctl rooms: lists, renames and removes taught rooms. */
#include "cli/print.h"
#include "cli/taught.h"

static void list(const json_t *taught)
{
    const json_t *rooms = json_object_get(taught, "rooms"), *room;
    if (!json_array_size(rooms)) {
        puts("No room has been taught. Start with 'roomctl teach ROOM'.");
        return;
    }
    int columns = widest(rooms, "name", text_columns("Room"));
    printf("%-*s  %6s  %5s\n", columns, "Room", "Frames", "Tours");
    size_t index;
    json_array_foreach (rooms, index, room) {
        print_padded(field_text(room, "name"), -columns);
        printf("  %6.0f  %5.0f\n", field_number(room, "frames"), field_number(room, "tours"));
    }
}

static int run(int argc, char **argv)
{
    static const struct taught_kind kind = {
        "roomctl rooms",
        "Lists the taught rooms. 'rename' relabels a room's frames in every tour, and\n"
        "merges it into NEW if that exists. 'remove' removes them, and 'roomctl undo'\n"
        "takes either back. 'erase' deletes them for good, with the room's keyframes.",
        "room", list};
    return taught_command(&kind, argc, argv);
}

const struct command rooms_command = {COMMANDS_TEACHING, "List, rename or remove rooms", run};
