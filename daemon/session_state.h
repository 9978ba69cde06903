/* A session as bytes, for a hand-over: its command goes on with the same handles, and notices
 * nothing. */
#pragma once

#include "daemon/session.h"

/* For a daemon that is about to exit. It makes the session's trees part of the store. */
int session_save(struct session *session, struct buf *out);
/* Into a new session, before any gc. */
int session_load(struct session *session, struct wire in);
