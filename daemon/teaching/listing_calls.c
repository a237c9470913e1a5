/* The requests that show what was taught. */
#include "core/base/file.h"
#include "core/base/numbers.h"
#include "core/image/codec.h"
#include "daemon/sockets/json.h"
#include "daemon/teaching/calls.h"
#include "daemon/teaching/undo.h"

#include <inttypes.h>
#include <stdlib.h>

enum { PICTURE_HEIGHT = 120, PICTURE_QUALITY = 80 };

static json_t *revision_json(uint64_t revision)
{
    return json_sprintf("%016" PRIx64, revision);
}

json_t *undo_json(const struct library *library)
{
    char *description = undo_description(library);
    json_t *text = json_text(description);
    free(description);
    return text;
}

static json_t *rooms_json(const struct room_tally *tally, bool with_tours)
{
    json_t *rooms = json_array();
    for (int i = 0; i < tally->count; i++) {
        const struct taught_room *room = &tally->rooms[i];
        json_array_append_new(rooms,
                              json_pack("{sssiso*}", "name", room->name, "frames", room->frames,
                                        "tours", with_tours ? json_integer(room->tours) : NULL));
    }
    return rooms;
}

static json_t *tour_json(struct taught_tour *tour)
{
    char list[PATH_MAX] = "";
    struct room_tally tally = {0};
    struct error fault = tour->fault;
    if (path_join(list, tour->folder, STATE_TOUR_LIST, &fault))
        room_tally_add(&tally, tour, &fault);
    json_t *object =
        json_pack("{sosIsisisIsososo}", "name", json_text(tour->name), "started",
                  (json_int_t)tour->started, "frames", tour->frames, "posed", tour->posed_frames,
                  "bytes", (json_int_t)taught_tour_bytes(tour), "file", json_text(list), "revision",
                  revision_json(tour->revision), "rooms", rooms_json(&tally, false));
    if (*fault.message)
        json_put(object, "error", json_text(fault.message));
    free(tally.rooms);
    return object;
}

bool call_taught(struct teaching_call *call, struct error *error)
{
    (void)error;
    const struct tour_set *taught = &call->library->taught;
    const struct settings *settings = call->teaching->settings;
    json_t *tours = json_array(), *reply = call->reply;
    for (int i = 0; i < taught->count; i++)
        json_array_append_new(tours, tour_json(&taught->tours[i]));
    json_put(reply, "rooms", rooms_json(&taught->tally, true));
    json_put(reply, "tours", tours);
    json_put(reply, "bytes", json_integer(tour_set_bytes(taught)));
    json_put(reply, "quota_bytes", json_integer((json_int_t)settings->quota_mebibytes << 20));
    json_put(reply, "fps", json_real(settings->fps));
    json_put(reply, "revision", revision_json(tour_set_revision(taught)));
    json_put(reply, "undo", undo_json(call->library));
    return true;
}

bool call_stretches(struct teaching_call *call, struct error *error)
{
    const struct taught_tour *tour = call->tour;
    json_t *stretches = json_array();
    for (int i = 0; i < tour->stretch_count; i++) {
        const struct stretch *stretch = &tour->stretches[i];
        json_array_append_new(stretches, json_pack("{ss?sisisiso}", "room",
                                                   *stretch->room ? stretch->room : NULL, "first",
                                                   stretch->first, "last", stretch->last, "frames",
                                                   stretch_frames(stretch), "seconds",
                                                   json_rounded(stretch->seconds, 1)));
    }
    json_put(call->reply, "tour", json_text(tour->name));
    json_put(call->reply, "revision", revision_json(tour->revision));
    json_put(call->reply, "stretches", stretches);
    return taught_tour_check(tour, error);
}

static bool shrink_picture(const char *path, struct attachment *jpeg, struct error *error)
{
    int width, height;
    struct image small = {0};
    bool ok = image_measure_file(path, &width, &height, error) &&
              image_new(&small, CLAMP(PICTURE_HEIGHT * width / height, 1, MAX_WORKING_SIDE),
                        PICTURE_HEIGHT, error) &&
              image_load(path, 0, &small, error) &&
              (jpeg->bytes = image_encode_jpeg(&small, PICTURE_QUALITY, &jpeg->size, error));
    image_free(&small);
    return ok;
}

bool call_picture(struct teaching_call *call, struct error *error)
{
    const struct taught_tour *tour = call->tour;
    int frame = call->arguments.frame;
    char path[PATH_MAX];
    struct tour_list list;
    bool ok = tour_list_open(&list, tour->folder, error) &&
              (frame < list.row_count ||
               fail(error, "the tour '%s' has no frame %d", tour->name, frame)) &&
              path_join(path, tour->folder, tour_list_picture(&list, frame), error) &&
              shrink_picture(path, call->picture, error);
    tour_list_close(&list);
    return ok;
}
