#include "clients/ros2/node/subscription.h"

#include "clients/ros2/node/waiter.h"

#include <stdlib.h>
#include <string.h>

struct subscription {
    const struct ros_node *node;
    struct ros_topic topic;
    struct subscriber subscriber;
    dds_entity_t publications;
    struct waiter waiter;

    const struct ros_type *type;
    struct ros_qos qos;
    dds_instance_handle_t last_publisher;

    pthread_mutex_t lock; /* for changes to these two */
    dds_entity_t reader;
    struct error problem;
};

static dds_entity_t has_data(dds_entity_t reader)
{
    return dds_create_readcondition(reader, DDS_ANY_STATE);
}

static const struct ros_type *type_named(const struct subscriber *subscriber, const char *name)
{
    for (const struct ros_type *const *type = subscriber->types; *type; type++)
        if (!strcmp((*type)->descriptor->m_typename, name))
            return *type;
    return NULL;
}

static struct ros_qos offer_of(const dds_builtintopic_endpoint_t *publisher, int depth)
{
    dds_reliability_kind_t reliability = DDS_RELIABILITY_RELIABLE;
    dds_durability_kind_t durability = DDS_DURABILITY_VOLATILE;
    dds_qget_reliability(publisher->qos, &reliability, NULL);
    dds_qget_durability(publisher->qos, &durability);
    return (struct ros_qos){.reliable = reliability == DDS_RELIABILITY_RELIABLE,
                            .latched = durability != DDS_DURABILITY_VOLATILE,
                            .depth = depth};
}

/* A reader matches only publishers that offer at least what it asks. */
static bool suits(const struct subscription *subscription, struct ros_qos offer)
{
    return (offer.reliable || !subscription->qos.reliable) &&
           (offer.latched || !subscription->qos.latched);
}

static void adapt(struct subscription *subscription, const dds_builtintopic_endpoint_t *publisher)
{
    const struct ros_type *type = type_named(&subscription->subscriber, publisher->type_name);
    if (!type) {
        fail(&subscription->problem, "%s has the wrong type, %s", subscription->topic.name,
             publisher->type_name);
        return;
    }
    struct ros_qos qos = offer_of(publisher, subscription->subscriber.depth);
    fail(&subscription->problem, "nothing publishes %s any more", subscription->topic.name);
    if (subscription->reader > 0 && type == subscription->type) {
        if (suits(subscription, qos))
            return;
        qos.reliable &= subscription->qos.reliable;
        qos.latched &= subscription->qos.latched;
    }
    ros_withdraw(subscription->node, &subscription->reader);
    subscription->type = type;
    subscription->qos = qos;
    if (ros_subscribe(subscription->node, &subscription->topic, type, qos, &subscription->reader,
                      &subscription->problem))
        waiter_add(&subscription->waiter, has_data(subscription->reader), &subscription->problem);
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
        subscriber->received(subscriber->context,
                             &(struct delivery){subscription->type, sample, subscription->qos});
    if (subscriber->publisher_changed && info.instance_state != DDS_IST_ALIVE)
        subscriber->publisher_changed(subscriber->context);
    dds_return_loan(subscription->reader, &sample, 1);
}

static void wake(void *subscription)
{
    take_publications(subscription);
    take_message(subscription);
}

static bool start(struct subscription *subscription, const char *topic, struct error *error)
{
    const struct ros_node *node = subscription->node;
    if (!ros_names_resolve(node->names, topic, &subscription->topic, error))
        return false;
    fail(&subscription->problem, "nothing publishes %s", subscription->topic.name);
    subscription->publications =
        dds_create_reader(node->domain.participant, DDS_BUILTIN_TOPIC_DCPSPUBLICATION, NULL, NULL);
    return waiter_start(&subscription->waiter, has_data(subscription->publications), wake,
                        subscription, error);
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
    waiter_stop(&subscription->waiter);
    pthread_mutex_destroy(&subscription->lock);
    free(subscription);
}

bool subscription_check(struct subscription *subscription, struct error *problem)
{
    if (!subscription)
        return true;
    pthread_mutex_lock(&subscription->lock);
    bool matched =
        subscription->reader > 0 && dds_get_matched_publications(subscription->reader, NULL, 0) > 0;
    if (!matched)
        *problem = subscription->problem;
    pthread_mutex_unlock(&subscription->lock);
    return matched;
}
