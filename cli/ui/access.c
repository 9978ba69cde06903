#include "cli/ui/access.h"

#include <nettle/memops.h>

#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

#define TICKET_LIFE (120 * SECOND)
#define BEARER "Bearer "

enum {
    PORT_IMPLIED = 80, /* a browser leaves it out */
};

static int make_key(char out[ACCESS_KEY_LEN + 1])
{
    uint8_t bytes[ACCESS_KEY_LEN / 2];
    AUTO(buf) struct buf hex = { 0 };
    int r = io_random(bytes, sizeof bytes);
    if (r < 0)
        return fail_cause(r, "cannot make a token");
    text_hex(&hex, bytes, sizeof bytes);
    memcpy(out, buf_text(&hex), hex.len + 1);
    return 0;
}

int access_open(uint16_t port, struct ui_access *out)
{
    *out = (struct ui_access){ port, .ticket_expiry = clock_steady() + TICKET_LIFE };
    TRY(make_key(out->token));
    return make_key(out->ticket);
}

static bool names_server(const struct ui_access *access, const char *host)
{
    for (const char *const *name = ARGV("127.0.0.1", "localhost"); *name; name++) {
        AUTO(mem) char *own = xformat("%s:%u", *name, access->port);
        if (text_equal(host, access->port == PORT_IMPLIED ? *name : own))
            return true;
    }
    return false;
}

int access_check_place(const struct ui_access *access, const char *host, const char *origin)
{
    if (!host || !names_server(access, host))
        return fail(EPERM, "this server answers only as 127.0.0.1:%u or localhost:%u", access->port,
                    access->port);
    AUTO(mem) char *own = xformat("http://%s", host);
    return origin && !text_equal(origin, own) ? fail(EPERM, "no other site may call this server")
                                              : 0;
}

static bool bears(const char *authorization, const char *key)
{
    return authorization && strncasecmp(authorization, BEARER, strlen(BEARER)) == 0 &&
           strlen(authorization) == strlen(BEARER) + ACCESS_KEY_LEN &&
           memeql_sec(authorization + strlen(BEARER), key, ACCESS_KEY_LEN);
}

int access_check_bearer(struct ui_access *access, const char *authorization, bool takes_ticket)
{
    if (bears(authorization, access->token))
        return 0;
    if (!takes_ticket || clock_steady() >= access->ticket_expiry ||
        !bears(authorization, access->ticket))
        return fail(EACCES,
                    "the token is missing or wrong; open the address that 'wsfs ui' printed");
    access->ticket_expiry = 0;
    return 0;
}
