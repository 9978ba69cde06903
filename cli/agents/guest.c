#include "cli/agents/guest.h"
#include "sandbox/launch/runs.h"

#include "sandbox/guest/outside.h"
#include "sync/review/comment_text.h"

static int connect_for(const struct guest *guest, struct client **out)
{
    return client_join(guest->repo->store, guest->repo->worktree, out);
}

static int list_comments(void *context, bool json, struct buf *out)
{
    const struct guest *guest = context;
    AUTO(client) struct client *client = NULL;
    TRY(connect_for(guest, &client));
    AUTO(checkout) struct checkout *checkout = checkout_new(guest->repo);
    int count =
        comments_print_open(&(struct commented){ client, checkout, guest->workspace },
                            json ? COMMENTS_JSON : COMMENTS_PROMPT, OUTSIDE_MESSAGE_MAX / 2, out);
    if (!count && !json)
        buf_puts(out, "No open comments\n");
    return MIN(count, 0);
}

static int reply(void *context, const char *id, const char *text)
{
    const struct guest *guest = context;
    AUTO(client) struct client *client = NULL;
    TRY(connect_for(guest, &client));
    AUTO(checkout) struct checkout *checkout = checkout_new(guest->repo);
    return comments_reply(&(struct commented){ client, checkout, guest->workspace }, id, BY_AGENT,
                          text);
}

static int mark(void *context, pid_t caller, const struct step_mark *given)
{
    const struct guest *guest = context;
    AUTO(client) struct client *client = NULL;
    AUTO(run_list) struct run_list runs = { 0 };
    pulse_note_mark(guest->pulse, given);
    TRY(connect_for(guest, &client));
    TRY(runs_list(guest->repo->store, guest->workspace->id, &runs));
    VEC_EACH (run, &runs) {
        if (run->pid != getppid())
            continue;
        /* A far run's relay makes its own steps, and is itself the caller. */
        bool is_turn = given->kind == MARK_TURN || given->kind == MARK_END_TURN;
        if (run->is_far && !is_turn)
            return 0;
        return workspace_mark(client, guest->workspace->name, caller,
                              run->is_far ? run->pid : run->init, given);
    }
    return fail(ESRCH, "the run has ended");
}

struct guest_service guest_service(struct guest *guest)
{
    return (struct guest_service){ guest->repo->worktree, guest, list_comments, reply, mark };
}
