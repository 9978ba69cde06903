/* How one daemon follows another under live mounts. A hand-over is a death on purpose, so both take
 * the same way; it only adds the commands' connections. */
#pragma once

#include "daemon/server.h"

/* Of what outlives a daemon in memory: the journal's tape, the slots, the memos and the sessions. A
 * release that changes one raises this, and either reads the older form too or refuses it. */
#define HAND_OVER_FORMAT "1"

/* Serves the mounts that the keeper has held, beginning with the requests that were under way.
 * Mounts that cannot be served are ended. Returns the count of those requests. */
size_t succession_take_mounts(struct registry *registry);
/* Goes on with the connections of a hand-over. */
void succession_take_sessions(struct registry *registry, struct server *server);

/* Gives way to the program that a command has named. It returns only if that cannot be done now.
 * The command then asks again in a moment, or has been told why not. */
void succession_hand_over(struct registry *registry, struct server *server);
