/* Keeps secrets out of git objects that cross between a workspace, the host and a remote. */
#pragma once

#include "secrets/known/search.h"
#include "sync/gitdir/repo_pair.h"
#include "sync/model/findings.h"
#include "sync/model/secret_context.h"
#include "sync/model/standins.h"

struct guard {
    struct secret_context secrets;
    struct scan_report report; /* of the host as it is now */
    struct standins standins;
};

/* Scans the host. `inherited` is an earlier scan whose stand-ins count too, or NULL. */
int guard_load(const struct repo *repo, struct client *client, struct view *inherited,
               struct guard *out);
void guard_drop(struct guard *guard);

/* Whether the host's blob of this id holds something that a workspace's stand-in lacks. */
bool guard_withholds(const struct guard *guard, struct repo_pair *pair, const struct oid *id);
/* The host's hidden file, or masked file with values in it, at this path; else NULL. */
const struct scan_finding *guard_host_secret(const struct guard *guard, const char *path);
/* Whether the host has an untracked secret file here that workspaces may read. That is no leave to
 * publish it. */
bool guard_reveals(const struct guard *guard, const char *path);
/* Whether the rules would hide a file with these bytes, or mask anything in it. */
bool guard_covers(const struct guard *guard, const char *path, const struct buf *bytes);

/* Searches one object. */
int sniffer_read(struct secret_search *sniffer, struct quarantine *q, const struct oid *id);

/* Refuses each of the objects that is a secret file or holds a known value. `advice` ends the
 * reason for the former. */
int guard_objects(const struct guard *guard, struct repo_pair *pair, const struct refs *objects,
                  const char *advice, struct findings *findings);
