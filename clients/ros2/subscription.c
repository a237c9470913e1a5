#include "clients/ros2/subscription.h"

#include "core/base/thread.h"

#include <stdlib.h>
#include <string.h>

struct subscription {
    const struct ros_node *node;
    struct ros_topic topic;
    struct subscriber subscriber;
    dds_entity_t publications, waitset, stop;
    struct thread thread;

    const struct ros_type *type;
    bool reliable;
    dds_instance_handle_t last_publisher;

    pthread_mutex_t lock; /* for changes to these two */
    dds_entity_t reader;
    struct error problem;
};

static bool wake_for(struct subscription *subscription, dds_entity_t reader, struct error *error)
{
    dds_entity_t has_data = dds_create_readcondition(reader, DDS_ANY_STATE);
    return ros_check(dds_waitset_attach(subscription->waitset, has_data, 0), "wait for DDS", error);
}

static const struct ros_type *type_named(const struct subscriber *subscriber, const char *name)
{
    for (const struct ros_type *const *type = subscriber->types; *type; type++)
        if (!strcmp((*type)->descriptor->m_typename, name))
            return *type;
    return NULL;
}

static void delete_reader(struct subscription *subscription)
{
    if (subscription->reader <= 0)
        return;
    dds_entity_t topic = dds_get_topic(subscription->reader);
    dds_delete(subscription->reader);
    dds_delete(topic);
}

static void adapt(struct subscription *subscription, const dds_builtintopic_endpoint_t *publisher)
{
    const struct ros_type *type = type_named(&subscription->subscriber, publisher->type_name);
    if (!type) {
        fail(&subscription->problem, "%s has the wrong type, %s", subscription->topic.name,
             publisher->type_name);
        return;
    }
    dds_reliability_kind_t offer = DDS_RELIABILITY_RELIABLE;
    dds_qget_reliability(publisher->qos, &offer, NULL);
    bool reliable = offer == DDS_RELIABILITY_RELIABLE;
    fail(&subscription->problem, "nothing publishes %s any more", subscription->topic.name);
    if (subscription->reader > 0 && type == subscription->type &&
        (reliable || !subscription->reliable))
        return;

    delete_reader(subscription);
    subscription->type = type;
    subscription->reliable = reliable;
    struct ros_qos qos = {.reliable = reliable, .depth = subscription->subscriber.depth};
    if (ros_subscribe(subscription->node, subscription->topic.name, type, qos,
                      &subscription->reader, &subscription->problem))
        wake_for(subscription, subscription->reader, &subscription->problem);
}

static void take_publications(struct subscription *subscription)
{
    dds_sample_info_t info;
    for (void *sample = NULL; dds_take(subscription->publications, &sample, &info, 1, 1) == 1;
         sample = NULL) {
        const dds_builtintopic_endpoint_t *publisher = sample;
        if (info.valid_data && info.instance_state == DDS_IST_ALIVE &&
            !strcmp(publisher->topic_name, subscription->topic.dds_name)) {
            pthread_mutex_lock(&subscription->lock);
            adapt(subscription, publisher);
            pthread_mutex_unlock(&subscription->lock);
        }
        dds_return_loan(subscription->publications, &sample, 1);
    }
}

/* One at a time, so that a fast publisher cannot put off a stop. */
static void take_message(struct subscription *subscription)
{
    const struct subscriber *subscriber = &subscription->subscriber;
    dds_sample_info_t info;
    void *sample = NULL;
    if (subscription->reader <= 0 || dds_take(subscription->reader, &sample, &info, 1, 1) != 1)
        return;
    if (subscriber->publisher_changed && info.publication_handle != subscription->last_publisher)
        subscriber->publisher_changed(subscriber->context);
    subscription->last_publisher = info.publication_handle;
    if (info.valid_data)
        subscriber->received(subscriber->context, subscription->type, sample);
    if (subscriber->publisher_changed && info.instance_state != DDS_IST_ALIVE)
        subscriber->publisher_changed(subscriber->context);
    dds_return_loan(subscription->reader, &sample, 1);
}

static void *run(void *context)
{
    struct subscription *subscription = context;
    for (bool stop = false; !stop; dds_read_guardcondition(subscription->stop, &stop)) {
        dds_waitset_wait(subscription->waitset, NULL, 0, DDS_INFINITY);
        take_publications(subscription);
        take_message(subscription);
    }
    return NULL;
}

static bool start(struct subscription *subscription, const char *topic, struct error *error)
{
    if (!ros_topic_resolve(subscription->node, topic, &subscription->topic, error))
        return false;
    fail(&subscription->problem, "nothing publishes %s", subscription->topic.name);
    dds_entity_t participant = subscription->node->participant;
    subscription->waitset = dds_create_waitset(participant);
    subscription->stop = dds_create_guardcondition(participant);
    subscription->publications =
        dds_create_reader(participant, DDS_BUILTIN_TOPIC_DCPSPUBLICATION, NULL, NULL);
    if (!wake_for(subscription, subscription->publications, error) ||
        !ros_check(dds_waitset_attach(subscription->waitset, subscription->stop, 0), "wait for DDS",
                   error))
        return false;
    return thread_start(&subscription->thread, "subscription", run, subscription, error);
}

struct subscription *subscription_new(const struct ros_node *node, const char *topic,
                                      const struct subscriber *subscriber, struct error *error)
{
    struct subscription *subscription = allocate(1, sizeof *subscription, error);
    if (!subscription)
        return NULL;
    subscription->node = node;
    subscription->subscriber = *subscriber;
    pthread_mutex_init(&subscription->lock, NULL);
    if (start(subscription, topic, error))
        return subscription;
    subscription_free(subscription);
    return NULL;
}

/* The node deletes the DDS entities. */
void subscription_free(struct subscription *subscription)
{
    if (!subscription)
        return;
    if (subscription->thread.running)
        dds_set_guardcondition(subscription->stop, true);
    thread_join(&subscription->thread);
    pthread_mutex_destroy(&subscription->lock);
    free(subscription);
}

bool subscription_check(struct subscription *subscription, struct error *problem)
{
    pthread_mutex_lock(&subscription->lock);
    bool matched =
        subscription->reader > 0 && dds_get_matched_publications(subscription->reader, NULL, 0) > 0;
    if (!matched)
        *problem = subscription->problem;
    pthread_mutex_unlock(&subscription->lock);
    return matched;
}
