/* Hands items from thread to thread without copying or allocating: each party holds one item, and
 * swaps it for one in the queue. An item comes back with whatever was last left in it. */
#pragma once

#include "core/base/error.h"

struct queue_settings {
    size_t item_size;
    int capacity;
    int parties;   /* how many call queue_first_item() */
    bool lossless; /* when full, a producer waits; otherwise the oldest item makes way */
    void (*release)(void *item); /* called on every item, used or not, by queue_free() */
};

struct queue;

struct queue *queue_new(const struct queue_settings *settings, struct error *error);
void queue_free(struct queue *queue);

/* A zeroed item for a party to start with. */
void *queue_first_item(struct queue *queue);

/* `item` is the address of the caller's pointer. False if the item that comes back was never
 * consumed: it is the oldest, or, once the queue is closed, the caller's own. */
bool queue_push(struct queue *queue, void *item);

/* Never waits. False if the queue is empty. */
bool queue_pop(struct queue *queue, void *item);

/* A descriptor that is readable once the queue has an item or is closed. Call it before each wait:
 * a consumer that has not asked costs the producers no system call. */
int queue_doorbell(struct queue *queue);

void queue_close(struct queue *queue);
/* Closed and empty. */
bool queue_is_finished(struct queue *queue);
