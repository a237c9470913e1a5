#include "daemon/pipeline/queue.h"

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct queue {
    struct queue_settings settings;
    char *items;
    int items_given;
    int doorbell;

    pthread_mutex_t mutex;
    pthread_cond_t has_room;
    int oldest, count;
    bool closed, consumer_waits;
    void *slots[];
};

struct queue *queue_new(const struct queue_settings *settings, struct error *error)
{
    struct queue *queue = allocate(1, sizeof *queue + settings->capacity * sizeof(void *), error);
    if (!queue)
        return NULL;
    queue->settings = *settings;
    pthread_mutex_init(&queue->mutex, NULL);
    pthread_cond_init(&queue->has_room, NULL);
    queue->doorbell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (queue->doorbell < 0)
        fail(error, "cannot make a queue: %s", strerror(errno));
    else
        queue->items = allocate(settings->capacity + settings->parties, settings->item_size, error);
    if (!queue->items) {
        queue_free(queue);
        return NULL;
    }
    for (int slot = 0; slot < settings->capacity; slot++)
        queue->slots[slot] = queue_first_item(queue);
    return queue;
}

void queue_free(struct queue *queue)
{
    if (!queue)
        return;
    for (int index = 0; index < queue->items_given; index++)
        queue->settings.release(queue->items + index * queue->settings.item_size);
    if (queue->doorbell >= 0)
        close(queue->doorbell);
    pthread_cond_destroy(&queue->has_room);
    pthread_mutex_destroy(&queue->mutex);
    free(queue->items);
    free(queue);
}

void *queue_first_item(struct queue *queue)
{
    assert(queue->items_given < queue->settings.capacity + queue->settings.parties);
    return queue->items + queue->items_given++ * queue->settings.item_size;
}

static void swap_with_slot(struct queue *queue, int place, void *item)
{
    void **slot = &queue->slots[(queue->oldest + place) % queue->settings.capacity];
    void *held = *slot;
    memcpy(slot, item, sizeof held);
    memcpy(item, &held, sizeof held);
}

static void pass_oldest(struct queue *queue)
{
    queue->oldest = (queue->oldest + 1) % queue->settings.capacity;
    queue->count--;
}

static void unlock_and_ring(struct queue *queue)
{
    bool ring = queue->consumer_waits && (queue->count || queue->closed);
    queue->consumer_waits &= !ring;
    pthread_mutex_unlock(&queue->mutex);
    if (ring)
        eventfd_write(queue->doorbell, 1);
}

bool queue_push(struct queue *queue, void *item)
{
    pthread_mutex_lock(&queue->mutex);
    while (queue->settings.lossless && queue->count == queue->settings.capacity && !queue->closed)
        pthread_cond_wait(&queue->has_room, &queue->mutex);
    bool full = queue->count == queue->settings.capacity, closed = queue->closed;
    if (!closed) {
        if (full)
            pass_oldest(queue);
        swap_with_slot(queue, queue->count++, item);
    }
    unlock_and_ring(queue);
    return !full && !closed;
}

bool queue_pop(struct queue *queue, void *item)
{
    pthread_mutex_lock(&queue->mutex);
    bool found = queue->count > 0;
    if (found) {
        swap_with_slot(queue, 0, item);
        pass_oldest(queue);
    }
    /* Waking a producer for a batch, not for each free slot, saves most context switches. */
    bool wake = found && queue->count == queue->settings.capacity / 4;
    pthread_mutex_unlock(&queue->mutex);
    if (wake)
        pthread_cond_broadcast(&queue->has_room);
    return found;
}

int queue_doorbell(struct queue *queue)
{
    eventfd_read(queue->doorbell, &(eventfd_t){0});
    pthread_mutex_lock(&queue->mutex);
    queue->consumer_waits = true;
    unlock_and_ring(queue);
    return queue->doorbell;
}

void queue_close(struct queue *queue)
{
    pthread_mutex_lock(&queue->mutex);
    queue->closed = true;
    pthread_cond_broadcast(&queue->has_room);
    unlock_and_ring(queue);
}

bool queue_is_finished(struct queue *queue)
{
    pthread_mutex_lock(&queue->mutex);
    bool finished = queue->closed && !queue->count;
    pthread_mutex_unlock(&queue->mutex);
    return finished;
}
