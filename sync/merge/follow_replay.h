/* The replay of an update whose host has dropped commits. A change that leaves with those may also
 * be in another commit of the host's, which the workspace has merged. If that one kept its id, what
 * wsfs commits on top of it would later take the change out of the host. So it is rewritten. */
#pragma once

#include "sync/git/replay.h"

/* As replay_commits, without a filter. `revs` chose the commits, and `base` has the dropped ones.
 */
int follow_replay(const struct replay *replay, const struct buf *revs, const struct oid *base,
                  struct oid *tip, struct oids *rewritten);
