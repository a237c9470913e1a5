#include "clients/console/announce.h"

#include <qrencode.h>
#include <stdio.h>
#include <unistd.h>

enum { QUIET_ZONE = 4, MAX_URL_BYTES = 400 };

static bool is_dark(const QRcode *code, int x, int y)
{
    return x >= 0 && y >= 0 && x < code->width && y < code->width &&
           code->data[y * code->width + x] & 1;
}

/* Two modules a character, black on white whatever the terminal's colours. */
static void draw_code(const char *url)
{
    static const char *const blocks[2][2] = {{" ", "▄"}, {"▀", "█"}};
    QRcode *code = QRcode_encodeString8bit(url, 0, QR_ECLEVEL_L);
    if (!code)
        return;
    for (int y = -QUIET_ZONE; y < code->width + QUIET_ZONE; y += 2) {
        fputs("\033[30;107m", stderr);
        for (int x = -QUIET_ZONE; x < code->width + QUIET_ZONE; x++)
            fputs(blocks[is_dark(code, x, y)][is_dark(code, x, y + 1)], stderr);
        fputs("\033[0m\n", stderr);
    }
    QRcode_free(code);
}

static void print_url(const struct guard *guard, const char *host, int port, bool with_code)
{
    char url[MAX_URL_BYTES];
    snprintf(url, sizeof url, "%s://%s:%d/%s/", guard->scheme, host, port, guard->token);
    if (with_code)
        draw_code(url);
    puts(url);
}

void announce(const struct guard *guard, const struct ip *listening, int port,
              const struct certificate *certificate)
{
    bool is_local = ip_is_loopback(listening), with_code = !is_local && isatty(STDERR_FILENO);
    const struct option_list *names = &guard->other_hosts;
    for (int index = 0; index < names->count; index++, with_code = false)
        print_url(guard, names->items[index], port, with_code);
    struct ip ips[MAX_IPS];
    for (int index = 0, count = ips_reaching(listening, ips); index < count;
         index++, with_code = false) {
        char host[IP_TEXT_BYTES];
        ip_spell(&ips[index], host);
        print_url(guard, host, port, with_code);
    }
    fflush(stdout);
    fputs("Whoever has this URL can see the camera and teach the robot. Ctrl-C ends it.\n", stderr);
    if (is_local)
        fputs("It works on this machine only. For a phone, add --listen 0.0.0.0\n", stderr);
    if (certificate->chain)
        fprintf(stderr, "If the browser warns of the certificate, compare its SHA-256 with\n%s\n",
                certificate->fingerprint);
}
