/* Moving a workspace between machines, through a git remote. */
#pragma once

#include "sync/gate/gate.h"

struct transfer_request {
    struct checkout *checkout;
    const struct workspace *workspace; /* NULL for a pull that makes it; else, for one, mounted */
    const char *name;                  /* here */
    const char *remote_name;           /* there */
    const char *remote;  /* a remote's name, a URL or a path; NULL for the usual one */
    const char *command; /* to label a step with */
    bool force, dry_run;
};

struct transfer_result {
    struct findings findings; /* if they block, nothing was done */
    char *remote;             /* without credentials */
    char *ref;
    struct oid ws_commit;
    bool up_to_date; /* so nothing was done */
};

int transfer_push(struct client *client, const struct transfer_request *request,
                  struct transfer_result *out);
/* Hold the merge lock for a workspace that exists: its base moves. */
int transfer_pull(struct client *client, const struct transfer_request *request,
                  struct transfer_result *out);

static inline void transfer_result_drop(struct transfer_result *result)
{
    findings_drop(&result->findings);
    free(result->remote);
    free(result->ref);
}
