/* Connections, each with a thread of its own. */
#pragma once

#include "daemon/registry.h"

struct server;

/* `alarm` is an eventfd, which is written to when the daemon should end. */
struct server *server_new(struct registry *registry, int alarm);
/* Takes over the socket. Only this user's are served. */
void server_add(struct server *server, int socket);
/* When a command was last connected, by clock_steady. */
int64_t server_last_use(struct server *server);
/* Ends every connection, and waits for the requests under way. */
void server_drain(struct server *server);
/* Has the pages that were dirtied through mmap written to every mounted workspace. That touches the
 * mounts, so a child does it, as one last command. */
int server_flush_mounts(struct server *server);
/* Tells those who asked for the end how it went, and frees the server. Their connections stay open
 * until the process exits. */
void server_finish(struct server *server, int result);
