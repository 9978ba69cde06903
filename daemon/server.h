/* Connections, each with a thread of its own. */
#pragma once

#include "daemon/session.h"

struct server;

/* The eventfd `alarm` is written to when the daemon should end. `pause` is readable from when a
 * command has asked for a successor until server_go_on; it must not block. */
struct server *server_new(struct registry *registry, int alarm, int pause);
/* Takes over the socket. Only this user's are served. */
void server_add(struct server *server, int socket);
/* Takes over a session that an earlier daemon began. */
void server_resume(struct server *server, struct session *session);
/* Waits until each session is between two requests, where it then stays. False if one is not,
 * within `patience`. Appends those that are; they are borrowed until server_go_on. */
bool server_pause(struct server *server, int64_t patience, struct sessions *out);
void server_go_on(struct server *server);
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
