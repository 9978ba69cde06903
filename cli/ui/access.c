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

int access_open(uint16_t port, struct ui_access *out)
{
    *out = (struct ui_access){ port, .ticket_expiry = clock_steady() + TICKET_LIFE };
    TRY(io_random_hex(out->token, sizeof out->token));
    return io_random_hex(out->ticket, sizeof out->ticket);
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
