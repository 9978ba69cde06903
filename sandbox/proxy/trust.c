#include "sandbox/proxy/trust.h"

#include "secrets/rules/words.h"
#include "util/io.h"
#include "util/map.h"
#include "util/process.h"
#include "util/text.h"

#define SYSTEM_DIRECTORY "/etc/ssl/certs"

enum {
    BUNDLE_LIMIT = 16 << 20,
};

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

static const char *const system_bundles[] = {
    SYSTEM_DIRECTORY "/ca-certificates.crt", /* Debian, Arch */
    "/etc/pki/tls/certs/ca-bundle.crt",      /* Fedora */
    "/etc/ssl/ca-bundle.pem",                /* SUSE */
    "/etc/ssl/cert.pem",                     /* Alpine */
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
        if (path && *path && !text_equal(path, system_bundles[0]) && !strings_has(files, path))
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
    static const char begin[] = "-----BEGIN CERTIFICATE-----", end[] = "-----END CERTIFICATE-----";
    AUTO(buf) struct buf text = { 0 }, body = { 0 };
    if (io_read_file(AT_FDCWD, path, BUNDLE_LIMIT, &text) < 0)
        return false;
    for (const char *at = buf_text(&text), *stop; (at = strstr(at, begin)); at = stop) {
        at += strlen(begin);
        stop = strchrnul(at, '-');
        buf_resize(&body, 0);
        if (!text_starts(stop, end) || !copy_certificate(at, stop, &body) ||
            map_find(seen, body.data, body.len))
            continue;
        map_insert(seen, body.data, body.len);
        buf_printf(out, "%s\n%s%s\n", begin, body.data, end);
    }
    return true;
}

void trust_collect(const struct strings *env, struct buf *out)
{
    AUTO(map) struct map seen = { 0 };
    for (size_t i = 0; i < COUNT(system_bundles); i++)
        if (copy_file(system_bundles[i], &seen, out))
            break;
    AUTO(strings) struct strings files = { 0 };
    list_custom(env, &files);
    VEC_EACH (file, &files)
        copy_file(*file, &seen, out);
}
