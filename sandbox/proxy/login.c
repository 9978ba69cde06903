#include "sandbox/proxy/login.h"

#include "sandbox/proxy/settings.h"
#include "util/encode.h"
#include "util/error.h"
#include "util/io.h"
#include "util/thread.h"

enum {
    FILE_LIMIT = 1 << 20,
    ATTEMPTS = 3,
    PAUSE_MICROSECONDS = 20000,
};

json_t *login_claims(const char *token)
{
    const char *dot = strchr(token, '.');
    if (!dot)
        return NULL;
    AUTO(mem) char *part = xmemdup(dot + 1, strcspn(dot + 1, "."));
    for (char *at = part; (at = strpbrk(at, "-_"));)
        *at = *at == '-' ? '+' : '/';
    AUTO(buf) struct buf text = { 0 };
    return decode_base64(part, strlen(part), &text) ? json_loadb(buf_text(&text), text.len, 0, NULL)
                                                    : NULL;
}

/* An agent that renews its token may write the file in place. */
static int load(const char *path, json_t **out)
{
    for (int attempt = 1;; attempt++) {
        AUTO(buf) struct buf text = { 0 };
        AUTO(fd) int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
        TRY(fd < 0 ? fail_bare(errno) : io_read_all(fd, FILE_LIMIT, &text));
        if ((*out = json_loadb(buf_text(&text), text.len, 0, NULL)))
            return 0;
        if (attempt == ATTEMPTS)
            return fail(EINVAL, "it is not valid JSON");
        usleep(PAUSE_MICROSECONDS);
    }
}

static bool has_expired(const json_t *object, const struct login_format *format, const char *token)
{
    AUTO(json) json_t *claims = format->expiry ? NULL : login_claims(token);
    double seconds = format->expiry
                         ? json_number_value(json_object_get(object, format->expiry)) / 1000
                         : json_number_value(json_object_get(claims, "exp"));
    return seconds > 0 && seconds * SECOND <= (double)clock_wall();
}

int login_read(const char *path, const struct login_format *format, struct buf *out)
{
    AUTO(json) json_t *file = NULL;
    int r = load(path, &file);
    if (r < 0)
        return fail(EPERM, "cannot read the login in %s: %s; %s", path, error_text(r),
                    format->renewal);
    const json_t *object = json_object_get(file, format->object);
    AUTO(buf) struct buf token = { 0 };
    buf_puts(&token, json_string_value(json_object_get(object, format->token)) ?: "");
    if (credential_check_value(&token) < 0)
        return fail(EPERM, "%s holds no access token; %s", path, format->renewal);
    buf_puts(out, token.data);
    if (has_expired(object, format, token.data))
        return fail(EPERM, "the login in %s has expired; %s", path, format->renewal);
    return 0;
}
