/* The call that lists the workspaces. Every page repeats it, so the last listing is kept. */
#include "cli/agents/attempt_record.h"
#include "cli/inspect/listing.h"
#include "cli/options.h"
#include "cli/ui/handlers.h"
#include "util/thread.h"

/* What the host does, such as a commit of merged work, shows in no fingerprint. */
#define LISTING_LASTS (10 * SECOND)

static struct {
    pthread_mutex_t lock;
    struct cli cli;
    struct buf fingerprint;
    int64_t made;
    json_t *rows;
    struct numbers ids; /* of their workspaces */
} latest = { PTHREAD_MUTEX_INITIALIZER };

void overview_release(void)
{
    cli_drop(&latest.cli);
    buf_drop(&latest.fingerprint);
    json_decref(latest.rows);
    numbers_drop(&latest.ids);
}

static int renew(void)
{
    AUTO(listing) struct listing listing = { 0 };
    if (clock_steady() - latest.made > LISTING_LASTS)
        buf_resize(&latest.fingerprint, 0);
    int made = listing_make(&latest.cli, &latest.fingerprint, &listing);
    if (made < 0)
        client_close(TAKE(latest.cli.client));
    if (made <= 0)
        return made;
    latest.made = clock_steady();
    json_decref(latest.rows);
    latest.rows = listing_json(&listing);
    latest.ids.count = 0;
    VEC_EACH (row, &listing.rows)
        VEC_PUSH(&latest.ids, row->workspace->id);
    return 0;
}

/* What `wsfs list --json` prints, and each one's attempt, or null. */
int api_workspaces(struct api_call *call)
{
    comparisons_expire();
    LOCKED(&latest.lock);
    if (!latest.cli.repo.worktree)
        call_begin_cli(call, &latest.cli);
    /* The daemon may have been restarted. */
    TRY(renew() < 0 ? renew() : 0);
    call->reply = json_deep_copy(latest.rows);
    for (size_t i = 0; i < latest.ids.count; i++)
        json_object_set_new(json_array_get(call->reply, i), "attempt",
                            attempt_record_read(call->repo->store, latest.ids.items[i])
                                ?: json_null());
    return 0;
}
