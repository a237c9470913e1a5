#include "daemon/pipeline/teaching_status.h"

#include "core/base/clock.h"
#include "core/base/numbers.h"
#include "daemon/sockets/json.h"

static const char *const endings[] = {
    [RECORDING_STOPPED] = "stopped",
    [RECORDING_OUT_OF_TIME] = "time",
    [RECORDING_OVER_QUOTA] = "quota",
    [RECORDING_FAILED] = "error",
};

static json_t *counts_json(const struct recording *recording)
{
    return json_pack("{ss?sssisisi}", "room", *recording->room ? recording->room : NULL, "tour",
                     recording->tour, "frames", recording->frames, "blind", recording->blind,
                     "duplicates", recording->duplicates);
}

json_t *recording_json(const struct recording *recording)
{
    json_t *object = counts_json(recording);
    double left = recording->state == RECORDING_RUNNING
                      ? recording->deadline - clock_seconds(CLOCK_MONOTONIC)
                      : 0;
    json_put(object, "seconds_left", json_rounded(MAX(left, 0), 1));
    return object;
}

static json_t *ending_json(const struct recording *recording)
{
    const char *cause = recording->cause.message;
    json_t *object = counts_json(recording);
    json_put(object, "ended", json_text(endings[recording->state]));
    json_put(object, "error", json_text(*cause ? cause : NULL));
    return object;
}

void teaching_status_add_fields(const struct teaching_status *status, json_t *message)
{
    const struct recording *recording = &status->recording;
    json_put(message, "teaching",
             recording->state == RECORDING_RUNNING ? recording_json(recording) : json_null());
    json_put(message, "last_recording",
             endings[recording->state] ? ending_json(recording) : json_null());
    json_put(message, "taught_changed", json_boolean(status->taught_changed));
}
