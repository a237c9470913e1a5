/* The queue between the daemon's threads. */
#include "daemon/pipeline/queue.h"
#include "tests/support/testing.h"

#include <poll.h>
#include <pthread.h>

enum { ITEMS_EACH = 20000 };

static void release_nothing(void *item)
{
    (void)item;
}

static struct queue *queue_of_ints(int capacity, bool lossless)
{
    struct queue_settings settings = {sizeof(int), capacity, 3, lossless, release_nothing};
    struct queue *queue = queue_new(&settings, &(struct error){0});
    assert_non_null(queue);
    return queue;
}

static bool rings(int doorbell, int milliseconds)
{
    return poll(&(struct pollfd){.fd = doorbell, .events = POLLIN}, 1, milliseconds) == 1;
}

static void a_late_item_is_replaced_and_comes_back(void **state)
{
    (void)state;
    struct queue *queue = queue_of_ints(1, false);
    int *made = queue_first_item(queue), *taken = queue_first_item(queue);
    int doorbell = queue_doorbell(queue);
    assert_false(rings(doorbell, 0));
    *made = 1;
    assert_true(queue_push(queue, &made));
    assert_true(rings(doorbell, 0));
    *made = 2;
    assert_false(queue_push(queue, &made));
    assert_int_equal(*made, 1);

    queue_close(queue);
    assert_false(queue_push(queue, &made));
    assert_false(queue_is_finished(queue));
    assert_true(queue_pop(queue, &taken));
    assert_int_equal(*taken, 2);
    assert_true(queue_is_finished(queue) && rings(queue_doorbell(queue), 0));
    queue_free(queue);
}

struct producer {
    struct queue *queue;
    int *item, parity;
    pthread_t thread;
};

static void *produce(void *context)
{
    struct producer *producer = context;
    for (int number = 0; number < ITEMS_EACH; number++) {
        *producer->item = 2 * number + producer->parity;
        queue_push(producer->queue, &producer->item);
    }
    return NULL;
}

static void a_lossless_queue_keeps_every_item_in_order(void **state)
{
    (void)state;
    for (int capacity = 8; capacity <= 128; capacity *= 4) {
        struct queue *queue = queue_of_ints(capacity, true);
        int *taken = queue_first_item(queue), expected[] = {0, 1};
        struct producer producers[2];
        for (int parity = 0; parity < 2; parity++) {
            producers[parity] = (struct producer){queue, queue_first_item(queue), .parity = parity};
            pthread_create(&producers[parity].thread, NULL, produce, &producers[parity]);
        }
        for (int count = 0; count < 2 * ITEMS_EACH; count++) {
            while (!queue_pop(queue, &taken))
                assert_true(rings(queue_doorbell(queue), 60000));
            assert_int_equal(*taken, expected[*taken % 2]);
            expected[*taken % 2] += 2;
        }
        for (int parity = 0; parity < 2; parity++)
            pthread_join(producers[parity].thread, NULL);
        queue_free(queue);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_late_item_is_replaced_and_comes_back),
        cmocka_unit_test(a_lossless_queue_keeps_every_item_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
