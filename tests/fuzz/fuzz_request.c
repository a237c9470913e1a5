/* The input as a control request, and as a published message that a client reads. */
#include "daemon/control/request.h"
#include "tests/fuzz/fuzz.h"
#include "wire/control.h"
#include "wire/message.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct error error = {""};
    struct request request;
    if (request_parse(&request, bytes, size, &error))
        expect(request.kind < REQUEST_KIND_COUNT && request.seconds >= MIN_TEACHING_SECONDS &&
               request.seconds <= MAX_TEACHING_SECONDS);
    else
        expect(*error.message);

    struct message message;
    json_t *fields = message_split(bytes, size, &message) ? message_parse(&message, &error) : NULL;
    stamp_from_json(json_object_get(fields, "stamp"), &(int64_t){0});
    json_decref(fields);
    return 0;
}
