/* The page's HTTP server. One thread runs libevent, and judges each request before any work is done
 * for it. */
#pragma once

#include "cli/ui/access.h"
#include "sync/git/repo.h"

/* Takes the listening socket over, and calls `ready` once a signal would end it in good order.
 * Returns after SIGINT, SIGTERM or SIGHUP, once the calls that are under way have ended. */
int server_run(const struct repo *repo, struct ui_access *access, int listener,
               int (*ready)(void *context), void *context);
