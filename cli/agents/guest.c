#include "cli/agents/guest.h"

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

struct guest_service guest_service(struct guest *guest)
{
    return (struct guest_service){ guest->repo->worktree, guest, list_comments, reply };
}
