#include "cli/merge/commands.h"

const struct cli_command *const cli_merge_commands[] = {
    &cli_merge, &cli_review,  &cli_comment, &cli_comments, &cli_update,
    &cli_undo,  &cli_restore, &cli_bisect,  NULL,
};

int cli_take_merge_lock(const struct cli *cli, struct merge_lock *out)
{
    AUTO(buf) struct buf notice = { 0 };
    int r = merge_lock_take(&cli->repo, cli->client, false, out, &notice);
    if (r == -EWOULDBLOCK && !out->repo) {
        cli_say("waiting for another merge, update, undo or restore in this repository");
        r = merge_lock_take(&cli->repo, cli->client, true, out, &notice);
    }
    if (notice.len)
        cli_say("%s", notice.data);
    return r;
}

int cli_refuse_point(const struct cli *cli, const char *spec)
{
    if (!strchr(spec, '@'))
        return 0;
    return fail(EINVAL, "%s takes a workspace as it is now, not '%s'; see 'wsfs help %s'",
                cli->command->name, spec, cli->command->name);
}
