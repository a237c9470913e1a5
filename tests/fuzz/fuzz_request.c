/* The input as a robot's reading, and as a published message. Requests share their parser. */
#include "tests/fuzz/fuzz.h"
#include "wire/message.h"
#include "wire/reading.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct error error = {""};
    struct reading reading;
    char text[MAX_READING_BYTES];
    if (reading_parse(&reading, bytes, size, &error))
        expect(reading_parse(&reading, text, reading_write(&reading, text), &error));
    else
        expect(*error.message);
    json_decref(protocol_parse(bytes, size, &error));

    struct message message;
    json_t *fields = message_split(bytes, size, &message) ? message_parse(&message, &error) : NULL;
    stamp_from_json(json_object_get(fields, "stamp"), &(int64_t){0});
    json_decref(fields);
    return 0;
}
