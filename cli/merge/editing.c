#include "cli/merge/editing.h"

#include "cli/merge/commands.h"
#include "cli/merge/summary.h"

void editing_drop(struct editing *editing)
{
    outcome_drop(&editing->outcome);
    checkout_drop(&editing->edit.checkout);
    merge_lock_drop(&editing->lock);
    workspace_drop(&editing->workspace);
}

int editing_open(struct cli *cli, const char *spec, struct editing *out)
{
    AUTO(workspace) struct workspace found = { 0 };
    TRY(cli_connect_to(cli, spec, &found));
    TRY(cli_take_merge_lock(cli, &out->lock));
    TRY(workspace_mount(cli->client, found.name, &out->workspace));
    out->edit = (struct ws_edit){
        cli->client,
        checkout_new(&cli->repo),
        &out->workspace,
        { cli_flag(cli, "dry-run"), cli_flag(cli, "markers"), cli->line },
    };
    return 0;
}

int editing_tell(const struct cli *cli, const struct editing *editing, const char *done,
                 const char *nothing, json_t *more, json_t *list)
{
    const struct ws_edit *edit = &editing->edit;
    const char *name = editing->workspace.name;
    return summary_print(&(struct summary){ cli, edit->checkout, &edit->options, name, name, done,
                                            nothing, "kept as the workspace changed them", more,
                                            list },
                         &editing->outcome);
}
