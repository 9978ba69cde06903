#include "cli/supervise/quota_guard.h"

#include <poll.h>
#include <sys/statvfs.h>

#include "sandbox/launch/child.h"
#include "sandbox/launch/runs.h"
#include "util/thread.h"

#define COUNT_AT_LEAST_EVERY (30 * SECOND)
#define GRACE (SECOND / 2)

enum {
    TICK_MS = 50,
    SLACK = 1 << 20, /* growth that calls for no count, and ends no run */
    REST_SHARE = 10, /* after a count it rests this many times as long */
    ENDED_RUNS = 3,  /* as an exit status */
};

struct guard {
    const struct repo *repo;
    const struct workspace *workspace;
    uint64_t quota;
    uint64_t least;     /* of the counts so far */
    uint64_t most_free; /* on the disk since the last */
    int64_t counted, rested;
};

/* du complains of what it may not read, and still gives the sum of the rest. */
static uint64_t measure(const struct guard *guard)
{
    AUTO(mem) char *path = runs_private_path(guard->repo->store, guard->workspace->id, ".");
    AUTO(buf) struct buf out = { 0 };
    process_run(&(struct process_spec){ ARGV("du", "-sxk", "--", path) }, NULL, &out, NULL);
    return strtoull(buf_text(&out), NULL, 10) << 10;
}

/* Returns whether these files alone have grown past the quota. A run that only tidies up may go on.
 */
static bool count(struct guard *guard)
{
    int64_t began = clock_steady();
    uint64_t bytes = measure(guard);
    AUTO(client) struct client *client = NULL;
    if (client_join(guard->repo->store, guard->repo->worktree, &client) >= 0)
        workspace_charge(client, guard->workspace->name, bytes);
    guard->least = MIN(guard->least, bytes);
    guard->counted = clock_steady();
    guard->rested = guard->counted + REST_SHARE * (guard->counted - began);
    return bytes > MAX(guard->quota, guard->least + SLACK);
}

/* Asking for the free room costs much less than a count. */
static bool is_due(struct guard *guard)
{
    struct statvfs disk;
    int64_t now = clock_steady();
    uint64_t room = statvfs(guard->repo->store, &disk) < 0 ? 0 : disk.f_bfree * disk.f_frsize;
    guard->most_free = MAX(guard->most_free, room);
    if (now < guard->rested ||
        (guard->most_free - room < SLACK && now - guard->counted < COUNT_AT_LEAST_EVERY))
        return false;
    guard->most_free = room;
    return true;
}

static int watch(struct guard *guard, int channel)
{
    int status = EXIT_SUCCESS;
    while (TEMP_FAILURE_RETRY(poll(&(struct pollfd){ channel, POLLIN, 0 }, 1, TICK_MS)) == 0)
        if (is_due(guard) && count(guard) &&
            runs_end(guard->repo->store, guard->workspace->id, GRACE) > 0)
            status = ENDED_RUNS;
    count(guard);
    return status;
}

int quota_guard_start(const struct repo *repo, const struct workspace *workspace, uint64_t quota,
                      struct process *out)
{
    struct guard guard = { repo, workspace, quota, .least = UINT64_MAX };
    is_due(&guard);
    count(&guard);
    TRY(child_helper(NULL, 0, -1, out));
    if (out->pid)
        return 0;
    if (setsid() < 0 || chdir("/") < 0)
        _exit(EXIT_FAILURE);
    _exit(watch(&guard, out->in));
}

bool quota_guard_finish(struct process *guard)
{
    return guard->pid && process_wait(guard) == ENDED_RUNS;
}
