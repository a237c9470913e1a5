/* The handlers of the teaching requests, which requests.c lists. Private to daemon/teaching. */
#pragma once

#include "daemon/teaching/arguments.h"
#include "daemon/teaching/parts.h"

struct teaching_call {
    struct teaching *teaching;
    struct library *library; /* refreshed */
    struct arguments arguments;
    struct taught_tour *tour; /* the one that the arguments name, or NULL */
    json_t *reply;
    struct attachment *picture;
};

/* listing_calls.c */
bool call_taught(struct teaching_call *call, struct error *error);
bool call_stretches(struct teaching_call *call, struct error *error);
bool call_picture(struct teaching_call *call, struct error *error);

/* changing_calls.c */
bool call_rename_room(struct teaching_call *call, struct error *error);
bool call_remove_room(struct teaching_call *call, struct error *error);
bool call_erase_room(struct teaching_call *call, struct error *error);
bool call_rename_tour(struct teaching_call *call, struct error *error);
bool call_remove_tour(struct teaching_call *call, struct error *error);
bool call_erase_tour(struct teaching_call *call, struct error *error);
bool call_rename_stretch(struct teaching_call *call, struct error *error);
bool call_trim_stretch(struct teaching_call *call, struct error *error);
bool call_drop_stretch(struct teaching_call *call, struct error *error);
bool call_undo(struct teaching_call *call, struct error *error);

/* Text, or null if there is nothing to undo. */
json_t *undo_json(const struct library *library);
