#include "clients/console/certificate.h"

#include "core/base/file.h"
#include "core/base/numbers.h"

#include <gnutls/crypto.h>
#include <gnutls/x509.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Apple's systems trust no certificate that lasts more than 825 days. */
enum { DAY = 24 * 3600, LIFETIME = 800 * DAY, MAX_PEM_BYTES = 1 << 20, OWN_PEM_BYTES = 16 << 10 };

static gnutls_datum_t datum(char *text)
{
    return (gnutls_datum_t){(unsigned char *)text, strlen(text)};
}

/* GnuTLS makes this check itself for some kinds of key, but lets any Ed25519 key pass. */
static int check_pair(gnutls_certificate_credentials_t credentials, gnutls_x509_crt_t leaf)
{
    gnutls_x509_privkey_t key = NULL;
    unsigned char ours[32] = {0}, certified[32] = {0};
    int status;
    if (!(status = gnutls_certificate_get_x509_key(credentials, 0, &key)) &&
        !(status = gnutls_x509_privkey_get_key_id(key, 0, ours, &(size_t){sizeof ours})) &&
        !(status = gnutls_x509_crt_get_key_id(leaf, 0, certified, &(size_t){sizeof certified})) &&
        memcmp(ours, certified, sizeof ours) != 0)
        status = GNUTLS_E_CERTIFICATE_KEY_MISMATCH;
    gnutls_x509_privkey_deinit(key);
    return status;
}

static int examine(struct certificate *certificate, time_t *expiry)
{
    gnutls_certificate_credentials_t credentials;
    int status = gnutls_certificate_allocate_credentials(&credentials);
    if (status < 0)
        return status;
    gnutls_datum_t chain = datum(certificate->chain), key = datum(certificate->key);
    gnutls_x509_crt_t *list = NULL;
    unsigned count = 0;
    unsigned char digest[32];
    status = gnutls_certificate_set_x509_key_mem(credentials, &chain, &key, GNUTLS_X509_FMT_PEM);
    if (status >= 0)
        status = gnutls_certificate_get_x509_crt(credentials, 0, &list, &count);
    if (status >= 0)
        status = check_pair(credentials, list[0]);
    if (status >= 0)
        status = gnutls_x509_crt_get_fingerprint(list[0], GNUTLS_DIG_SHA256, digest,
                                                 &(size_t){sizeof digest});
    if (status >= 0) {
        *expiry = gnutls_x509_crt_get_expiration_time(list[0]);
        char *end = certificate->fingerprint;
        for (size_t index = 0; index < sizeof digest; index++)
            end += sprintf(end, "%s%02X", index ? ":" : "", digest[index]);
    }
    for (unsigned index = 0; index < count; index++)
        gnutls_x509_crt_deinit(list[index]);
    gnutls_free(list);
    gnutls_certificate_free_credentials(credentials);
    return status;
}

static bool load(struct certificate *certificate, const char *chain_path, const char *key_path,
                 time_t *expiry, struct error *error)
{
    size_t size;
    if (!(certificate->chain = (char *)file_read(chain_path, MAX_PEM_BYTES, &size, error)) ||
        !(certificate->key = (char *)file_read(key_path, MAX_PEM_BYTES, &size, error)))
        return false;
    int status = examine(certificate, expiry);
    return status >= 0 || fail(error, "%s and %s are not a PEM certificate and its key: %s",
                               chain_path, key_path, gnutls_strerror(status));
}

bool certificate_load(struct certificate *certificate, const char *chain_path, const char *key_path,
                      struct error *error)
{
    return load(certificate, chain_path, key_path, &(time_t){0}, error);
}

static int add_address(gnutls_x509_crt_t draft, const struct ip *address)
{
    size_t size = ip_is_ipv4(address) ? sizeof(in_addr_t) : sizeof address->bits;
    return gnutls_x509_crt_set_subject_alt_name(draft, GNUTLS_SAN_IPADDRESS,
                                                address->bits.s6_addr + sizeof address->bits - size,
                                                size, GNUTLS_FSAN_APPEND);
}

static int add_host(gnutls_x509_crt_t draft, const char *host)
{
    struct ip address;
    if (strcasecmp(host, "localhost") != 0 && ip_parse(host, &address))
        return add_address(draft, &address);
    return gnutls_x509_crt_set_subject_alt_name(draft, GNUTLS_SAN_DNSNAME, host, strlen(host),
                                                GNUTLS_FSAN_APPEND);
}

static int add_hosts(gnutls_x509_crt_t draft, const struct guard *guard, const struct ip *listening)
{
    const char *names[] = {"localhost", "127.0.0.1", guard->machine, guard->machine_local};
    struct ip addresses[MAX_IPS];
    int address_count = ips_reaching(listening, addresses), status = 0;
    for (size_t index = 0; index < COUNT_OF(names) && !status; index++)
        status = add_host(draft, names[index]);
    for (int index = 0; index < guard->other_hosts.count && !status; index++)
        status = add_host(draft, guard->other_hosts.items[index]);
    for (int index = 0; index < address_count && !status; index++)
        status = add_address(draft, &addresses[index]);
    return status;
}

static int sign(gnutls_x509_crt_t draft, gnutls_x509_privkey_t key)
{
    unsigned char serial[16] = {1}; /* positive, and with no leading zero */
    time_t now = time(NULL);
    int status;
    if ((status = gnutls_rnd(GNUTLS_RND_NONCE, serial + 1, sizeof serial - 1)) ||
        (status = gnutls_x509_privkey_generate(
             key, GNUTLS_PK_ECDSA, GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1), 0)) ||
        (status = gnutls_x509_crt_set_version(draft, 3)) ||
        (status = gnutls_x509_crt_set_serial(draft, serial, sizeof serial)) ||
        (status = gnutls_x509_crt_set_dn(draft, "CN=roomd console", NULL)) ||
        (status = gnutls_x509_crt_set_activation_time(draft, now > DAY ? now - DAY : 0)) ||
        (status = gnutls_x509_crt_set_expiration_time(draft, now + LIFETIME)) ||
        (status = gnutls_x509_crt_set_basic_constraints(draft, false, -1)) ||
        (status = gnutls_x509_crt_set_key_purpose_oid(draft, GNUTLS_KP_TLS_WWW_SERVER, false)) ||
        (status = gnutls_x509_crt_set_key(draft, key)))
        return status;
    return gnutls_x509_crt_sign2(draft, draft, key, GNUTLS_DIG_SHA256, 0);
}

/* The certificate and its key share a file, so that no crash can leave half of the pair. */
static bool make(const char *path, const struct guard *guard, const struct ip *listening,
                 struct error *error)
{
    gnutls_x509_crt_t draft = NULL;
    gnutls_x509_privkey_t key = NULL;
    char pem[2 * OWN_PEM_BYTES];
    size_t chain_size = OWN_PEM_BYTES, key_size = OWN_PEM_BYTES;
    int status;
    if (!(status = gnutls_x509_crt_init(&draft)) && !(status = gnutls_x509_privkey_init(&key)) &&
        !(status = add_hosts(draft, guard, listening)) && !(status = sign(draft, key)) &&
        !(status = gnutls_x509_crt_export(draft, GNUTLS_X509_FMT_PEM, pem, &chain_size)))
        status = gnutls_x509_privkey_export(key, GNUTLS_X509_FMT_PEM, pem + chain_size, &key_size);
    gnutls_x509_crt_deinit(draft);
    gnutls_x509_privkey_deinit(key);
    if (status)
        return fail(error, "cannot make a certificate: %s", gnutls_strerror(status));
    return file_replace(path, pem, chain_size + key_size, 0600, error);
}

bool certificate_keep(struct certificate *certificate, const char *path, const struct guard *guard,
                      const struct ip *listening, struct error *error)
{
    if (!access(path, F_OK)) {
        time_t expiry = 0;
        if (!load(certificate, path, path, &expiry, error))
            return false;
        if (expiry > time(NULL))
            return true;
        certificate_free(certificate);
    }
    return make(path, guard, listening, error) && certificate_load(certificate, path, path, error);
}

void certificate_free(struct certificate *certificate)
{
    free(certificate->chain);
    free(certificate->key);
    *certificate = (struct certificate){0};
}
