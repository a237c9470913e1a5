/* The publisher thread: sends each event as a message, and the status every second. */
#include "core/base/clock.h"
#include "core/base/numbers.h"
#include "daemon/pipeline/serialiser.h"
#include "daemon/sockets/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zmq.h>

enum { LIVE_QUEUE = 256, LIVE_QUEUE_SECONDS = 10, REPLAY_QUEUE = 8192 };
/* Subscriptions are short, but the limit also holds for the CURVE handshake. */
enum { MAX_INBOUND_BYTES = 1024 };
/* Under --fast, events gather for this long, which spares two threads a wake-up for each. */
static const double REPLAY_NAP = 0.02;
/* A new subscriber gets a status at once, but a crowd of them shares one. */
static const double MIN_STATUS_PERIOD = 0.05;

struct publisher {
    struct pipeline *pipeline;
    void *socket;
    char *line;     /* MAX_MESSAGE_BYTES */
    char *envelope; /* {"v":1,"robot":"...","run":"...", */
    double status_sent;
    struct audience audience;
    struct printer printer;
    struct watchdog watchdog;
};

struct listener *publisher_listen(const struct pipeline *pipeline, struct error *error)
{
    const struct settings *settings = pipeline->options.settings;
    struct listener_settings limits = {
        .type = ZMQ_XPUB,
        .max_message_bytes = MAX_INBOUND_BYTES,
        .send_queue = pipeline->lossless
                          ? REPLAY_QUEUE
                          : MAX(LIVE_QUEUE, (int)(LIVE_QUEUE_SECONDS * settings->fps)),
        .receive_queue = SUBSCRIPTIONS_AT_ONCE,
    };
    struct listener *listener =
        endpoint_list_listen(&settings->publish, pipeline->options.gate, limits, error);
    if (listener)
        zmq_setsockopt(listener_socket(listener), ZMQ_XPUB_VERBOSE, &(int){1}, sizeof(int));
    return listener;
}

/* Returns where the fields after the envelope go. */
static char *begin_line(struct publisher *publisher, enum topic topic)
{
    return stpcpy(stpcpy(stpcpy(publisher->line, topic_name(topic)), " "), publisher->envelope);
}

static void send_line(struct publisher *publisher, const char *end)
{
    zmq_send(publisher->socket, publisher->line, end - publisher->line, ZMQ_DONTWAIT);
    printer_write(&publisher->printer, publisher->line, end - publisher->line);
}

static void send_status(struct publisher *publisher, bool stopping)
{
    struct pipeline *pipeline = publisher->pipeline;
    json_t *fields = json_pack("{sI}", "seq", (json_int_t)pipeline->sequences[TOPIC_STATUS]++);
    status_add_fields(pipeline->status, fields, stopping);
    char *start = begin_line(publisher, TOPIC_STATUS);
    size_t space = MAX_MESSAGE_BYTES - 2 - (start - publisher->line);
    size_t size = json_dumpb(fields, start, space, JSON_ONE_LINE | JSON_EMBED);
    json_decref(fields);
    if (size && size < space) /* else out of memory, and the gap in `seq` tells */
        send_line(publisher, stpcpy(start + size, "}"));
}

static void send_event(struct publisher *publisher, struct event *event)
{
    struct status *status = publisher->pipeline->status;
    send_line(publisher, serialiser_write_event(begin_line(publisher, event->topic), event,
                                                status_run(status)));
    if (event->topic == TOPIC_POSE)
        status_count_location(status, &event->frame, &event->location);
    if (event->topic != TOPIC_ROOM)
        return;
    status_count_label(status, &event->frame, event->engine, &event->recognition);
    if (event->recognition.embedding)
        send_line(publisher,
                  serialiser_write_embedding(begin_line(publisher, TOPIC_EMBEDDING), event));
    engine_release(&event->engine);
}

/* Returns the seconds until something is due again. */
static double do_what_is_due(struct publisher *publisher)
{
    struct pipeline *pipeline = publisher->pipeline;
    struct audience *audience = &publisher->audience;
    double now = clock_seconds(CLOCK_MONOTONIC);
    double due = publisher->status_sent + (audience->has_newcomer ? MIN_STATUS_PERIOD : 1);
    if (now >= due) {
        send_status(publisher, false);
        audience->has_newcomer = false;
        publisher->status_sent = now;
        due = now + 1;
    }
    if (now >= audience->ready_at) {
        pipeline_advance(pipeline, PIPELINE_READY);
        audience->ready_at = INFINITY;
    }
    double watchdog_due = watchdog_feed(&publisher->watchdog, pipeline, now);
    return MIN(due, MIN(audience->ready_at, watchdog_due)) - now;
}

static void wait_for_events(struct publisher *publisher, double seconds, int just_sent)
{
    struct pipeline *pipeline = publisher->pipeline;
    zmq_pollitem_t items[] = {{.socket = publisher->socket, .events = ZMQ_POLLIN},
                              {.events = ZMQ_POLLIN}};
    bool naps = pipeline->lossless && just_sent && just_sent < EVENT_CAPACITY;
    if (!naps)
        items[1].fd = queue_doorbell(pipeline->events);
    zmq_poll(items, naps ? 1 : 2, (long)ceil(1000 * (naps ? MIN(REPLAY_NAP, seconds) : seconds)));
    if (items[0].revents) {
        audience_listen(&publisher->audience, publisher->socket);
        pipeline->embedding_wanted = publisher->audience.embedding_prefixes != 0;
    }
}

static char *envelope_text(const struct status *status)
{
    json_t *envelope = status_envelope(status);
    char *text = json_dumps(envelope, JSON_ONE_LINE);
    json_decref(envelope);
    if (text)
        *strrchr(text, '}') = ',';
    return text;
}

static void publish_until_finished(struct publisher *publisher)
{
    struct pipeline *pipeline = publisher->pipeline;
    while (!queue_is_finished(pipeline->events)) {
        int sent = 0;
        for (; sent < EVENT_CAPACITY && queue_pop(pipeline->events, &pipeline->published); sent++)
            send_event(publisher, pipeline->published);
        double seconds = do_what_is_due(publisher);
        printer_flush(&publisher->printer);
        wait_for_events(publisher, seconds, sent);
    }
    send_status(publisher, true);
    printer_flush(&publisher->printer);
}

void *publisher_run(void *context)
{
    struct pipeline *pipeline = context;
    struct publisher publisher = {
        .pipeline = pipeline,
        .socket = listener_socket(pipeline->listener),
        .line = malloc(MAX_MESSAGE_BYTES),
        .envelope = envelope_text(pipeline->status),
        .status_sent = -INFINITY,
        .audience.ready_at = INFINITY,
        .printer = {.pipeline = pipeline,
                    .on = pipeline->options.settings->print,
                    .rest = malloc(MAX_MESSAGE_BYTES)},
    };
    if (publisher.line && publisher.printer.rest && publisher.envelope)
        publish_until_finished(&publisher);
    else
        pipeline_fail(pipeline, &(struct error){"out of memory"});
    queue_close(pipeline->events);
    free(publisher.line);
    free(publisher.printer.rest);
    free(publisher.envelope);
    return NULL;
}
