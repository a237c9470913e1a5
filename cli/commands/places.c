/* roomctl places: what the place memory holds, and clearing or shrinking it. */
#include "cli/command.h"
#include "cli/print.h"
#include "core/base/grow.h"
#include "core/base/limits.h"
#include "core/base/numbers.h"
#include "core/memory/maintenance.h"
#include "core/memory/store_file.h"
#include "wire/control.h"
#include "wire/fields.h"
#include "wire/folders.h"
#include "wire/state.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MAX_LISTED_RUNS = 10 };

struct request {
    struct address address;
    const char *state;
    bool clear, json;
    long shrink; /* 0 if not asked for */
};

/* The daemon that answers, if any. */
struct daemon_facts {
    json_t *status;
    bool is_local, has_hints;
    const char *state_folder; /* NULL unless it is on this machine */
};

/* Fails only if a daemon was named, and nothing else was. */
static bool find_daemon(const struct request *request, struct daemon_facts *daemon,
                        struct error *error)
{
    const char *named = address_given(&request->address, CHANNEL_CONTROL);
    *daemon = (struct daemon_facts){
        .status = control_ask(&request->address, "status", NULL, error),
        .is_local = !named || strncmp(named, "tcp:", 4) != 0,
    };
    daemon->has_hints = json_is_object(json_object_get(daemon->status, "hints"));
    if (daemon->is_local)
        daemon->state_folder = json_string_value(json_object_get(daemon->status, "state_folder"));
    return daemon->status || !named || request->state;
}

/* In the folder given, else the daemon's, else the usual one. To free(). */
static char *find_file(const struct request *request, const struct daemon_facts *daemon,
                       struct error *error)
{
    char usual[PATH_MAX];
    struct stat status;
    const char *folder = request->state ? request->state : daemon->state_folder;
    if (request->state && (stat(folder, &status) != 0 || !S_ISDIR(status.st_mode)))
        fail(error, "%s: no such folder", folder);
    else if (!folder && !daemon->is_local)
        fail(error, "this reads the daemon's file, so run it on the robot; over TCP, "
                    "'roomctl status' gives the number of keyframes");
    else if (folder || state_folder_find(usual, error))
        return text_format(error, "%s/" STATE_PLACES, folder ? folder : usual);
    return NULL;
}

static bool is_same_folder(const char *path, const char *other)
{
    struct stat a, b;
    return other && stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool ask_to_clear(const struct request *request, struct error *error)
{
    json_t *reply = control_ask(&request->address, "clear-places", NULL, error);
    bool cleared = reply;
    json_decref(reply);
    return cleared;
}

/* A replay's place memory is a temporary one, and clearing it is no licence to erase the robot's.
 */
static bool check_none_is_left(const struct request *request, const struct daemon_facts *daemon,
                               struct error *error)
{
    char *path = daemon->is_local ? find_file(request, daemon, error) : NULL;
    bool is_left = path && !access(path, F_OK) && !store_file_in_use(path);
    if (is_left)
        fail(error,
             "the running roomd forgot its keyframes, but does not use %s; to clear that too, "
             "name its folder with --state",
             path);
    free(path);
    return !is_left;
}

static bool clear(const struct request *request, const struct daemon_facts *daemon,
                  struct error *error)
{
    if (!request->state && (daemon->has_hints || !daemon->is_local))
        return ask_to_clear(request, error) && check_none_is_left(request, daemon, error);
    char *path = find_file(request, daemon, error);
    if (!path)
        return false;
    bool is_daemons = request->state && is_same_folder(request->state, daemon->state_folder) &&
                      store_file_in_use(path);
    bool cleared = is_daemons ? ask_to_clear(request, error) : store_file_erase(path, error);
    free(path);
    return cleared;
}

static bool shrink(const struct request *request, const struct daemon_facts *daemon,
                   struct error *error)
{
    int deleted;
    char *path = find_file(request, daemon, error);
    const bool shrunk = path &&
                        (!store_file_in_use(path) ||
                         fail(error, "%s is in use: stop roomd, then shrink it", path)) &&
                        maintenance_shrink(path, request->shrink, &deleted, error);
    free(path);
    if (shrunk && request->json)
        print_json(stdout, json_pack("{si}", "deleted", deleted));
    else if (shrunk)
        printf("Deleted %d keyframes.\n", deleted);
    return shrunk;
}

static void add_group(void *groups, const struct store_group *group)
{
    json_array_append_new(
        groups, json_pack("{sosisoso}", "name", json_text(*group->name ? group->name : NULL),
                          "keyframes", group->keyframes, "first", stamp_to_json(group->first_stamp),
                          "last", stamp_to_json(group->last_stamp)));
}

static json_t *survey(const char *path, struct error *error)
{
    json_t *runs = json_array(), *rooms = json_array();
    if (!store_file_survey(path, STORE_BY_RUN, add_group, runs, error) ||
        !store_file_survey(path, STORE_BY_ROOM, add_group, rooms, error)) {
        json_decref(runs);
        json_decref(rooms);
        return NULL;
    }
    struct stat status;
    json_int_t keyframes = 0, bytes = stat(path, &status) == 0 ? status.st_size : 0;
    for (size_t i = 0; i < json_array_size(runs); i++)
        keyframes += field_integer(json_array_get(runs, i), "keyframes");
    return json_pack("{sosIsIsbsoso}", "file", json_text(path), "keyframes", keyframes, "bytes",
                     bytes, "in_use", store_file_in_use(path), "rooms", rooms, "runs", runs);
}

static void print_stamp(const json_t *stamp)
{
    time_t seconds = field_integer(stamp, "sec");
    struct tm local;
    char text[32];
    if (localtime_r(&seconds, &local) && strftime(text, sizeof text, "%F %R", &local))
        printf("  %s", text);
}

static void print_groups(const char *heading, const json_t *groups, size_t most)
{
    size_t count = json_array_size(groups), skipped = count - MIN(count, most);
    if (count > 0)
        printf("\nKeyframes  %-16s  %-16s  %s\n", "First", "Last", heading);
    if (skipped > 0)
        printf("%9s  %zu earlier ones, which --json lists\n", "...", skipped);
    for (size_t i = skipped; i < count; i++) {
        const json_t *group = json_array_get(groups, i);
        const char *name = json_string_value(json_object_get(group, "name"));
        printf("%9.0f", field_number(group, "keyframes"));
        print_stamp(json_object_get(group, "first"));
        print_stamp(json_object_get(group, "last"));
        fputs("  ", stdout);
        print_text(stdout, name ? name : "(none)");
        putchar('\n');
    }
}

static bool show(const struct request *request, const struct daemon_facts *daemon,
                 struct error *error)
{
    char *path = find_file(request, daemon, error);
    json_t *memory = path ? survey(path, error) : NULL;
    bool found = memory;
    if (found && request->json) {
        print_json(stdout, json_incref(memory));
    } else if (found) {
        print_text(stdout, path);
        printf(": %.0f keyframes, %.1f MiB%s\n", field_number(memory, "keyframes"),
               field_number(memory, "bytes") / (1 << 20),
               json_is_true(json_object_get(memory, "in_use")) ? ", in use by roomd" : "");
        print_groups("Room", json_object_get(memory, "rooms"), SIZE_MAX);
        print_groups("Run", json_object_get(memory, "runs"), MAX_LISTED_RUNS);
    }
    if (found && !request->state && daemon->has_hints && !store_file_in_use(path))
        fprintf(stderr, "The running roomd is not using this file, and holds %.0f keyframes.\n",
                field_number(daemon->status, "keyframes"));
    json_decref(memory);
    free(path);
    return found;
}

static int run(int argc, char **argv)
{
    struct request request = {0};
    const struct option_spec options[] = {
        {"clear", NULL, "forget every keyframe", .flag = &request.clear},
        {"shrink", "N", "keep only the N most useful keyframes; stop roomd first",
         .integer = &request.shrink, .minimum = 1, .maximum = MAX_FRAMES},
        {"state", "DIR", "the state folder, if not the running daemon's or the usual one",
         .text = &request.state},
        {"json", NULL, "print one JSON object", .flag = &request.json},
        CONTROL_OPTION_SPECS(&request.address),
        {0},
    };
    const struct usage usage = {
        .command = "roomctl places",
        .operands = "",
        .description =
            "Shows the saved keyframes behind loop-closure hints, by room and by run, or\n"
            "clears them; roomd may be running or not. Or deletes the least useful.",
        .options = options,
    };
    int status = options_parse(&usage, argc, argv, NULL);
    if (status != OPTIONS_PROCEED)
        return status;
    struct error error;
    if (request.clear && request.shrink)
        return usage_error(usage.command, "give --clear or --shrink, not both");
    struct daemon_facts daemon;
    bool done = find_daemon(&request, &daemon, &error) &&
                (request.clear    ? clear
                 : request.shrink ? shrink
                                  : show)(&request, &daemon, &error);
    json_decref(daemon.status);
    if (!done)
        return command_failed(&error);
    if (request.clear && request.json)
        print_json(stdout, json_pack("{sb}", "cleared", true));
    else if (request.clear)
        puts("The place memory is empty.");
    return EXIT_DONE;
}

const struct command places_command = {COMMANDS_DAEMON, "Show, shrink or clear the place memory",
                                       run};
