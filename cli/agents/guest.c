#include "cli/agents/guest.h"
#include "sandbox/launch/runs.h"

static int connect_for(const struct guest *guest, struct client **out)
{
    return client_connect(
        &(struct client_options){ guest->repo->store, guest->repo->worktree, .no_start = true },
        out);
}

static int list_comments(void *context, UNUSED bool json, UNUSED struct buf *out)
{
    AUTO(client) struct client *client = NULL;
    TRY(connect_for(context, &client));
    return fail_bare(ENOSYS);
}

static int reply(UNUSED void *context, UNUSED const char *id, UNUSED const char *text)
{
    return fail_bare(ENOSYS);
}

static int mark(void *context, pid_t caller, const struct step_mark *given)
{
    const struct guest *guest = context;
    AUTO(client) struct client *client = NULL;
    AUTO(run_list) struct run_list runs = { 0 };
    pulse_note_mark(guest->pulse, given->kind);
    TRY(connect_for(guest, &client));
    TRY(runs_list(guest->repo->store, guest->workspace->id, &runs));
    VEC_EACH (run, &runs)
        if (run->pid == getppid())
            return workspace_mark(client, guest->workspace->name, caller, run->init, given);
    return fail(ESRCH, "the run has ended");
}

struct guest_service guest_service(struct guest *guest)
{
    return (struct guest_service){ guest->repo->worktree, guest, list_comments, reply, mark };
}
