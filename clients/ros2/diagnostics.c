#include "clients/ros2/diagnostics.h"

#include "core/base/numbers.h"
#include "wire/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* As in diagnostic_msgs/DiagnosticStatus. */
enum level { LEVEL_OK, LEVEL_WARN, LEVEL_ERROR, LEVEL_STALE };
enum { MAX_VALUES = 12, MAX_VALUE_BYTES = 256 };

/* A DiagnosticStatus with room for its text. */
struct report {
    enum level level;
    const char *message;
    char name[MAX_ROS_NAME_BYTES + 16];
    uint32_t count;
    ROS(diagnostic_msgs, KeyValue) values[MAX_VALUES];
    char texts[MAX_VALUES][MAX_VALUE_BYTES];
};

bool diagnostics_open(struct diagnostics *diagnostics, const struct ros_node *node,
                      struct error *error)
{
    *diagnostics = (struct diagnostics){.node = node};
    return ros_advertise(node, "/diagnostics", &ros_diagnostic_array, ROS_DEFAULT_QOS,
                         &diagnostics->writer, error);
}

__attribute__((format(printf, 3, 4))) static void add(struct report *report, const char *key,
                                                      const char *format, ...)
{
    char *text = report->texts[report->count];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, MAX_VALUE_BYTES, format, arguments);
    va_end(arguments);
    report->values[report->count++] = (ROS(diagnostic_msgs, KeyValue)){(char *)key, text};
}

static void describe_daemon(struct report *report, const struct feed_view *daemon)
{
    static const char *const texts[] = {"run", "camera", "model"};
    static const char *const counts[] = {"frames", "dropped", "damaged", "keyframes"};
    const json_t *status = daemon->status;
    if (!status) {
        report->level = LEVEL_STALE;
        report->message = daemon->alive ? "roomd has sent no status yet" : daemon->problem.message;
        return;
    }
    const char *problem = first_problem(status);
    bool labels = !strcmp(field_text(status, "camera"), "ok") && *field_text(status, "model");
    report->level = !labels ? LEVEL_ERROR : problem ? LEVEL_WARN : LEVEL_OK;
    report->message = problem ? problem : labels ? "ok" : "no frames yet";
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        add(report, texts[i], "%s", field_text(status, texts[i]));
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        add(report, counts[i], "%lld", (long long)field_integer(status, counts[i]));
    add(report, "fps", "%.1f", field_number(status, "fps"));
}

static void describe_bridge(struct report *report, const struct bridge_health *health)
{
    const char *problem = health->problem.message;
    report->level = health->unheard ? LEVEL_ERROR : *problem ? LEVEL_WARN : LEVEL_OK;
    report->message = *problem ? problem : "ok";
    add(report, "images forwarded", "%lld", (long long)health->images.forwarded);
    add(report, "images dropped", "%lld", (long long)health->images.dropped);
    add(report, "datagrams dropped", "%lld", (long long)health->images.overflows);
    add(report, "odometry forwarded", "%lld", (long long)health->robot.odometry_forwarded);
    add(report, "poses forwarded", "%lld", (long long)health->robot.poses_forwarded);
    add(report, "seeds", "%lld", (long long)health->seeds);
}

static void log_change(struct error *logged, const char *part, const struct report *report)
{
    if (!strncmp(logged->message, report->message, sizeof logged->message - 1))
        return;
    fail(logged, "%s", report->message);
    log_format(report->level == LEVEL_OK ? LOG_INFO : LOG_WARNING, "%s: %s", part, report->message);
}

void diagnostics_publish(struct diagnostics *diagnostics, int64_t now,
                         const struct feed_view *daemon, const struct bridge_health *health)
{
    static const char *const names[] = {[DAEMON_STATUS] = "daemon", [BRIDGE_STATUS] = "bridge"};
    struct report reports[STATUS_COUNT] = {0};
    describe_daemon(&reports[DAEMON_STATUS], daemon);
    describe_bridge(&reports[BRIDGE_STATUS], health);

    ROS(diagnostic_msgs, DiagnosticStatus) statuses[STATUS_COUNT];
    for (int i = 0; i < STATUS_COUNT; i++) {
        struct report *report = &reports[i];
        /* Robots share /diagnostics, so the name carries the namespace, as a node's would. */
        const char *namespace = diagnostics->node->names->namespace;
        snprintf(report->name, sizeof report->name, "%s%sroomd: %s",
                 *namespace ? namespace + 1 : "", *namespace ? "/" : "", names[i]);
        log_change(&diagnostics->logged[i], names[i], report);
        statuses[i] = (ROS(diagnostic_msgs, DiagnosticStatus)){
            .level = report->level,
            .name = report->name,
            .message = (char *)report->message,
            .hardware_id = (char *)field_text(daemon->status, "robot"),
            .values = {._length = report->count, ._buffer = report->values},
        };
    }
    dds_write(diagnostics->writer, &(ROS(diagnostic_msgs, DiagnosticArray)){
                                       .header = {ros_time(now), ""},
                                       .status = {._length = STATUS_COUNT, ._buffer = statuses}});
}
