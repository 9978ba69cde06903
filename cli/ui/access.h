/* Who may use the server. Other users of the machine can reach its port, and so can any site that
 * the browser shows. For one thread. */
#pragma once

#include "util/buf.h"

enum {
    ACCESS_KEY_LEN = 48,
};

struct ui_access {
    uint16_t port;
    char token[ACCESS_KEY_LEN + 1];
    /* What a browser is started with, since anyone can read a command line. It buys the token once,
     * and only for a short time. */
    char ticket[ACCESS_KEY_LEN + 1];
    int64_t ticket_expiry;
};

int access_open(uint16_t port, struct ui_access *out);

/* These take the values of headers, which may be NULL. */

/* -EPERM unless the request names this server, and comes from no other site. */
int access_check_place(const struct ui_access *access, const char *host, const char *origin);
/* -EACCES unless it bears the token, or else, if `takes_ticket`, the ticket. */
int access_check_bearer(struct ui_access *access, const char *authorization, bool takes_ticket);
