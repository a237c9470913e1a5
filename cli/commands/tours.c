/* roomctl tours: lists, renames and removes taught tours. */
#include "cli/print.h"
#include "cli/taught.h"

#include <time.h>

enum { MEBIBYTE = 1 << 20 };

static void show_tour(const json_t *tour, int columns)
{
    char date[32] = "-";
    time_t started = (time_t)field_number(tour, "started");
    struct tm local;
    if (started && localtime_r(&started, &local))
        strftime(date, sizeof date, "%Y-%m-%d %H:%M", &local);
    print_padded(field_text(tour, "name"), -columns);
    printf("  %-16s  %6.0f  %6.0f  %6.1f  ", date, field_number(tour, "frames"),
           field_number(tour, "posed"), field_number(tour, "bytes") / MEBIBYTE);
    size_t index;
    const json_t *room;
    if (*field_text(tour, "error"))
        print_text(stdout, field_text(tour, "error"));
    else if (!json_array_size(json_object_get(tour, "rooms")))
        fputs("(unnamed)", stdout);
    else
        json_array_foreach (json_object_get(tour, "rooms"), index, room) {
            fputs(index ? ", " : "", stdout);
            print_text(stdout, field_text(room, "name"));
        }
    putchar('\n');
}

static void list(const json_t *taught)
{
    const json_t *tours = json_object_get(taught, "tours"), *tour;
    if (!json_array_size(tours)) {
        puts("No tour has been taught. Start with 'roomctl teach ROOM'.");
        return;
    }
    int columns = widest(tours, "name", text_columns("Tour"));
    printf("%-*s  %-16s  %6s  %6s  %6s  Rooms\n", columns, "Tour", "Started", "Frames", "Posed",
           "MiB");
    size_t index;
    json_array_foreach (tours, index, tour)
        show_tour(tour, columns);
    printf("\n%.1f of %.0f MiB used.\n", field_number(taught, "bytes") / MEBIBYTE,
           field_number(taught, "quota_bytes") / MEBIBYTE);
}

static int run(int argc, char **argv)
{
    static const struct taught_kind kind = {
        "roomctl tours",
        "Lists the taught tours. A tour lasts from the first 'roomctl teach' until\n"
        "recording stops. 'rename' gives one a name, and 'remove' removes it; 'roomctl\n"
        "undo' takes either back. 'erase' deletes it for good.",
        "tour", list};
    return taught_command(&kind, argc, argv);
}

const struct command tours_command = {COMMANDS_TEACHING, "List, rename or remove tours", run};
