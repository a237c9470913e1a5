/* The publisher thread: turns news into messages, reports the status every second, and keeps
 * systemd's watchdog quiet for as long as frames get through. */
#include "core/base/clock.h"
#include "core/base/numbers.h"
#include "daemon/json.h"
#include "daemon/pipeline/serialiser.h"
#include "wire/log.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>
#include <zmq.h>

enum { LIVE_QUEUE = 256, LIVE_QUEUE_SECONDS = 10, REPLAY_QUEUE = 8192 };
/* Subscriptions are short, but the limit also holds for the CURVE handshake. */
enum { MAX_INBOUND_BYTES = 1024, SUBSCRIPTIONS_AT_ONCE = 256 };
/* Under --fast, labels gather for this long, which spares two threads a wake-up for each. */
static const double REPLAY_NAP = 0.02;
/* A subscriber's other subscriptions follow its first within this time. */
static const double SUBSCRIBING_TIME = 0.05;

struct publisher {
    struct pipeline *pipeline;
    void *socket;
    char *line;     /* MAX_MESSAGE_BYTES and a newline */
    char *envelope; /* {"v":1,"robot":"...","run":"...", */
    json_int_t sequence[TOPIC_COUNT];
    unsigned embedding_prefixes; /* bit n: someone subscribes to the topic's first n letters */
    bool printing, warned_of_reader;
    double status_due, watchdog_due, watchdog_period, audience_due;
    long long labelled_before;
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
    return endpoint_list_listen(&settings->publish, pipeline->options.gate, limits, error);
}

static void check_printing(struct publisher *publisher, bool ok)
{
    if (ok)
        return;
    struct error error;
    fail(&error, "cannot write to standard output: %s", strerror(errno));
    publisher->printing = false;
    pipeline_fail(publisher->pipeline, &error);
}

/* Unless this is a --fast replay, a reader that falls behind loses lines, as a subscriber would. */
static void print_line(struct publisher *publisher, size_t size)
{
    bool lossless = publisher->pipeline->lossless;
    if (lossless || poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, 0)) {
        publisher->line[size++] = '\n';
        check_printing(publisher, fwrite(publisher->line, 1, size, stdout) == size &&
                                      (lossless || !fflush(stdout)));
    } else if (!publisher->warned_of_reader) {
        publisher->warned_of_reader = true;
        log_line(LOG_WARNING, "standard output is not being read, so lines are left out");
    }
}

/* Returns where the fields after the envelope go. */
static char *begin_line(struct publisher *publisher, enum topic topic)
{
    return stpcpy(stpcpy(stpcpy(publisher->line, topic_name(topic)), " "), publisher->envelope);
}

static void send_line(struct publisher *publisher, const char *end)
{
    zmq_send(publisher->socket, publisher->line, end - publisher->line, ZMQ_DONTWAIT);
    if (publisher->printing)
        print_line(publisher, end - publisher->line);
}

static json_t *begin_object(struct publisher *publisher, enum topic topic)
{
    return json_pack("{sI}", "seq", publisher->sequence[topic]++);
}

static void send_object(struct publisher *publisher, enum topic topic, json_t *fields)
{
    char *start = begin_line(publisher, topic);
    size_t room = MAX_MESSAGE_BYTES - (start - publisher->line);
    size_t size = json_dumpb(fields, start, room, JSON_ONE_LINE | JSON_EMBED);
    json_decref(fields);
    if (size && size < room) /* else out of memory, and the gap in `seq` tells */
        send_line(publisher, stpcpy(start + size, "}"));
}

static void send_status(struct publisher *publisher, bool stopping)
{
    json_t *fields = begin_object(publisher, TOPIC_STATUS);
    status_add_fields(publisher->pipeline->status, fields, stopping);
    send_object(publisher, TOPIC_STATUS, fields);
}

static void send_place_event(struct publisher *publisher, const struct event *news)
{
    json_t *fields = begin_object(publisher, news->topic);
    serialiser_add_place_event(fields, news);
    send_object(publisher, news->topic, fields);
}

static void send_label_as(struct publisher *publisher, enum topic topic, const struct event *news)
{
    send_line(publisher, serialiser_write_label(begin_line(publisher, topic), topic,
                                                publisher->sequence[topic]++, news));
}

static void send_label(struct publisher *publisher, struct event *news)
{
    send_label_as(publisher, TOPIC_ROOM, news);
    status_count_label(publisher->pipeline->status, news->frame.monotonic, news->engine,
                       &news->recognition);
    if (news->recognition.embedding)
        send_label_as(publisher, TOPIC_EMBEDDING, news);
    engine_release(&news->engine);
}

/* Returns how many there were. */
static int send_waiting_news(struct publisher *publisher)
{
    struct pipeline *pipeline = publisher->pipeline;
    int count = 0;
    for (; count < EVENT_CAPACITY && queue_pop(pipeline->events, &pipeline->published); count++)
        if (pipeline->published->topic == TOPIC_ROOM)
            send_label(publisher, pipeline->published);
        else
            send_place_event(publisher, pipeline->published);
    return count;
}

/* XPUB reports a prefix when its first subscriber comes and when its last one goes. */
static void note_subscription(struct publisher *publisher, bool comes, const char *prefix,
                              size_t length)
{
    static const char embedding[] = "embedding {";
    length = MIN(length, sizeof embedding - 1);
    if (!memcmp(prefix, embedding, length)) {
        publisher->embedding_prefixes &= ~(1U << length);
        publisher->embedding_prefixes |= (unsigned)comes << length;
        publisher->pipeline->embedding_wanted = publisher->embedding_prefixes != 0;
    }
    bool only_status = length && *prefix == *topic_name(TOPIC_STATUS);
    if (comes && !only_status && publisher->pipeline->state == PIPELINE_WAITING)
        publisher->audience_due =
            MIN(publisher->audience_due, clock_seconds(CLOCK_MONOTONIC) + SUBSCRIBING_TIME);
}

/* ZeroMQ keeps whatever subscribers send, without limit, until it is read. */
static void read_subscriptions(struct publisher *publisher)
{
    char event[16];
    for (int count = 0; count < SUBSCRIPTIONS_AT_ONCE; count++) {
        int size = zmq_recv(publisher->socket, event, sizeof event, ZMQ_DONTWAIT);
        if (size < 0)
            break;
        if (size > 0 && (*event == 0 || *event == 1))
            note_subscription(publisher, *event, event + 1, size - 1);
    }
}

/* Having no camera is no reason for a restart; having a frame and never finishing it is. */
static void feed_watchdog(struct publisher *publisher)
{
    struct pipeline *pipeline = publisher->pipeline;
    long long labelled = pipeline->frames_labelled;
    bool idle = labelled + pipeline->frames_lost == pipeline->frames_begun;
    if (idle || labelled != publisher->labelled_before)
        sd_notify(0, "WATCHDOG=1");
    publisher->labelled_before = labelled;
}

/* Returns the seconds until something is due again. */
static double do_what_is_due(struct publisher *publisher)
{
    double now = clock_seconds(CLOCK_MONOTONIC);
    if (now >= publisher->status_due) {
        send_status(publisher, false);
        publisher->status_due += floor(now - publisher->status_due) + 1;
    }
    if (now >= publisher->watchdog_due) {
        feed_watchdog(publisher);
        publisher->watchdog_due = now + publisher->watchdog_period;
    }
    if (now >= publisher->audience_due) {
        pipeline_advance(publisher->pipeline, PIPELINE_READY);
        publisher->audience_due = INFINITY;
    }
    return MIN(publisher->status_due, MIN(publisher->watchdog_due, publisher->audience_due)) - now;
}

static void wait_for_news(struct publisher *publisher, double seconds, int just_sent)
{
    struct pipeline *pipeline = publisher->pipeline;
    zmq_pollitem_t items[] = {{.socket = publisher->socket, .events = ZMQ_POLLIN},
                              {.events = ZMQ_POLLIN}};
    bool naps = pipeline->lossless && just_sent && just_sent < EVENT_CAPACITY;
    if (!naps)
        items[1].fd = queue_doorbell(pipeline->events);
    zmq_poll(items, naps ? 1 : 2, (long)ceil(1000 * (naps ? MIN(REPLAY_NAP, seconds) : seconds)));
    if (items[0].revents)
        read_subscriptions(publisher);
}

static void flush_printing(struct publisher *publisher)
{
    if (publisher->printing)
        check_printing(publisher, !fflush(stdout));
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
    while (!queue_is_finished(publisher->pipeline->events)) {
        int sent = send_waiting_news(publisher);
        double seconds = do_what_is_due(publisher);
        flush_printing(publisher);
        wait_for_news(publisher, seconds, sent);
    }
    send_status(publisher, true);
    flush_printing(publisher);
}

void *publisher_run(void *context)
{
    struct pipeline *pipeline = context;
    uint64_t microseconds = 0;
    bool watched = sd_watchdog_enabled(0, &microseconds) > 0;
    struct publisher publisher = {
        .pipeline = pipeline,
        .socket = listener_socket(pipeline->listener),
        .line = malloc(MAX_MESSAGE_BYTES + 1),
        .envelope = envelope_text(pipeline->status),
        .printing = pipeline->options.settings->print,
        .status_due = clock_seconds(CLOCK_MONOTONIC),
        .watchdog_due = watched ? 0 : INFINITY,
        .watchdog_period = (double)microseconds / 1e6 / 4,
        .audience_due = INFINITY,
    };
    if (publisher.line && publisher.envelope)
        publish_until_finished(&publisher);
    else
        pipeline_fail(pipeline, &(struct error){"out of memory"});
    queue_close(pipeline->events);
    free(publisher.line);
    free(publisher.envelope);
    return NULL;
}
