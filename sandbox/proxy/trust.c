#include "sandbox/proxy/trust.h"

#include <nettle/sha1.h>

#include "secrets/rules/words.h"
#include "util/encode.h"
#include "util/io.h"
#include "util/map.h"
#include "util/process.h"
#include "util/text.h"

#define SYSTEM_DIRECTORY "/etc/ssl/certs"

enum {
    BUNDLE_LIMIT = 16 << 20,
};

static const char opening[] = "-----BEGIN CERTIFICATE-----",
                  closing[] = "-----END CERTIFICATE-----";

const char *const trust_variables[] = {
    "SSL_CERT_FILE",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "REQUESTS_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
    "PIP_CERT",
    "AWS_CA_BUNDLE",
    "CARGO_HTTP_CAINFO",
    "NIX_SSL_CERT_FILE",
    "npm_config_cafile",
    NULL,
};

const char *const trust_system_bundles[] = {
    (SYSTEM_DIRECTORY "/ca-certificates.crt"), /* Debian, Arch */
    "/etc/pki/tls/certs/ca-bundle.crt",        /* Fedora */
    "/etc/ssl/ca-bundle.pem",                  /* SUSE */
    "/etc/ssl/cert.pem",                       /* Alpine */
    NULL,
};

/* OpenSSL finds a certificate in a directory under the hash of its subject: "1a2b3c4d.0". */
static void list_directory(const char *dir, struct strings *files)
{
    AUTO(strings) struct strings names = { 0 };
    if (text_equal(dir, SYSTEM_DIRECTORY) || io_list(AT_FDCWD, dir, &names) < 0)
        return;
    VEC_EACH (name, &names)
        if (strspn(*name, "0123456789abcdef") == 8 && (*name)[8] == '.')
            strings_adopt(files, path_join(dir, *name));
}

static void list_custom(const struct strings *env, struct strings *files)
{
    for (const char *const *name = trust_variables; *name; name++) {
        const char *path = env_get(env, *name);
        if (path && *path && !text_equal(path, trust_system_bundles[0]) &&
            !strings_has(files, path))
            strings_add(files, path);
    }
    const char *list = env_get(env, "SSL_CERT_DIR");
    AUTO(strings) struct strings dirs = { 0 };
    if (list)
        strings_split(&dirs, list, strlen(list), ':');
    VEC_EACH (dir, &dirs)
        list_directory(*dir, files);
}

bool trust_is_custom(const struct strings *env)
{
    AUTO(strings) struct strings files = { 0 };
    list_custom(env, &files);
    return files.count;
}

/* Each line is copied without the blanks around it. A block with anything but base64 in it is left
 * out: some programs give up on a whole bundle at the first such block. */
static bool copy_certificate(const char *at, const char *end, struct buf *out)
{

    size_t total = 0;
    while ((at += strspn(at, " \t\r\n")) < end) {
        size_t len = strspn(at, ALNUM "+/=");
        if (!len)
            return false;
        buf_add(out, at, len);
        buf_putc(out, '\n');
        at += len;
        total += len;
    }
    return total && total % 4 == 0;
}

/* A file may hold a private key beside its certificates. */
static bool copy_file(const char *path, struct map *seen, struct buf *out)
{
    AUTO(buf) struct buf text = { 0 }, body = { 0 };
    if (io_read_file(AT_FDCWD, path, BUNDLE_LIMIT, &text) < 0)
        return false;
    for (const char *at = buf_text(&text), *stop; (at = strstr(at, opening)); at = stop) {
        at += strlen(opening);
        stop = strchrnul(at, '-');
        buf_resize(&body, 0);
        if (!text_starts(stop, closing) || !copy_certificate(at, stop, &body) ||
            map_find(seen, body.data, body.len))
            continue;
        map_insert(seen, body.data, body.len);
        buf_printf(out, "%s\n%s%s\n", opening, body.data, closing);
    }
    return true;
}

void trust_collect(const struct strings *env, struct buf *out)
{
    AUTO(map) struct map seen = { 0 };
    for (const char *const *path = trust_system_bundles; *path; path++)
        if (copy_file(*path, &seen, out))
            break;
    AUTO(strings) struct strings files = { 0 };
    list_custom(env, &files);
    VEC_EACH (file, &files)
        copy_file(*file, &seen, out);
}

static void put_number(struct buf *out, uint64_t number, size_t bytes)
{
    while (bytes--)
        buf_putc(out, (char)(number >> 8 * bytes));
}

static void put_counted(struct buf *out, const char *data, size_t len, size_t bytes)
{
    put_number(out, len, bytes);
    buf_add(out, data, len);
}

void trust_write_java_store(const char *bundle, struct buf *out)
{
    enum {
        VERSION = 2,
        TRUSTED_CERTIFICATE = 2
    };
    /* The digest begins with the usual password in UTF-16, and with these words. */
    static const char lead[] = "\0c\0h\0a\0n\0g\0e\0i\0tMighty Aphrodite";
    AUTO(buf) struct buf entries = { 0 };
    size_t count = 0;
    for (const char *at = bundle; (at = strstr(at, opening));) {
        AUTO(buf) struct buf text = { 0 }, certificate = { 0 };
        for (at += strlen(opening); *at == '\n' && at[1] != '-'; at += 1 + strcspn(at + 1, "\n"))
            buf_add(&text, at + 1, strcspn(at + 1, "\n"));
        if (!decode_base64(buf_text(&text), text.len, &certificate))
            continue;
        AUTO(mem) char *alias = xformat("root-%zu", count++);
        put_number(&entries, TRUSTED_CERTIFICATE, 4);
        put_counted(&entries, alias, strlen(alias), 2);
        put_number(&entries, 0, 8); /* when it was added */
        put_counted(&entries, "X.509", strlen("X.509"), 2);
        put_counted(&entries, certificate.data, certificate.len, 4);
    }
    size_t start = out->len;
    put_number(out, 0xfeedfeed, 4);
    put_number(out, VERSION, 4);
    put_number(out, count, 4);
    buf_add(out, entries.data, entries.len);
    struct sha1_ctx hash;
    uint8_t digest[SHA1_DIGEST_SIZE];
    sha1_init(&hash);
    sha1_update(&hash, sizeof lead - 1, (const uint8_t *)lead);
    sha1_update(&hash, out->len - start, (const uint8_t *)out->data + start);
    sha1_digest(&hash, sizeof digest, digest);
    buf_add(out, digest, sizeof digest);
}
