#include "daemon/settings/config_file.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static struct settings settings;
    struct error error;
    settings_init(&settings);
    if (config_parse(&settings, (const char *)bytes, size, "/etc/fuzz.conf", &error))
        expect(settings.fps >= MIN_FPS && settings.fps <= MAX_FPS && settings.rotation % 90 == 0);
    else
        expect(strstr(error.message, "/etc/fuzz.conf:") == error.message);
    return 0;
}
