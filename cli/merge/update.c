/* wsfs update */
#include "cli/merge/commands.h"
#include "cli/merge/editing.h"
#include "sync/exchange/unmerged.h"
#include "sync/exchange/unsaved.h"
#include "sync/review/since.h"
#include "util/error.h"
#include "util/json.h"
#include "util/text.h"

enum {
    NAMED_MAX = 20
};

/* 1 if nothing would be lost with the workspace. What cannot be told is for the update to name. */
static int is_merged(const struct editing *editing)
{
    AUTO(view) struct view *view = NULL;
    AUTO(unmerged) struct unmerged work = { 0 };
    TRY(view_open(editing->edit.client, editing->workspace.name, &view));
    return unmerged_find(editing->edit.checkout, &editing->workspace, view, &work) >= 0 &&
           !unmerged_any(&work);
}

static int update_one(struct cli *cli, const char *name, json_t *list)
{
    AUTO(editing) struct editing editing = { 0 };
    AUTO(view) struct view *updated = NULL;
    TRY(editing_open(cli, name, &editing));
    int merged = editing.edit.options.dry_run ? 0 : is_merged(&editing);
    TRY(merged);
    if (!editing.edit.options.dry_run)
        TRY(since_catch_up(editing.edit.client, editing.edit.checkout, &editing.workspace));
    TRY(ws_edit_update(&editing.edit, cli_value(cli, "rev"), &editing.outcome, &updated));
    TRY(merged && updated ? unsaved_settle(updated, &editing.workspace) : 0);
    AUTO(mem) char *nothing = xformat("the files of '%s' are up to date", name);
    return editing_tell(cli, &editing, "updated", nothing, NULL, list);
}

/* One that conflicts or fails does not stop the others. */
static int update_all(struct cli *cli)
{
    AUTO(workspaces) struct workspaces all = { 0 };
    AUTO(strings) struct strings conflicting = { 0 };
    AUTO(json) json_t *list = json_array();
    TRY(cli_connect(cli));
    TRY(workspace_list(cli->client, &all));
    int worst = EXIT_DONE;
    VEC_EACH (workspace, &all) {
        if (!cli->json)
            cli_say("%s:%s", workspace->name,
                    workspace->read_only ? " it is read-only, and stays as it is" : "");
        int status = workspace->read_only ? EXIT_DONE : update_one(cli, workspace->name, list);
        if (status < 0) {
            json_array_append_new(list, json_pack("{s:o, s:b, s:o}", "workspace",
                                                  json_text(workspace->name), "applied", false,
                                                  "error", json_text(error_text(status))));
            cli_say("%s", error_text(status));
        }
        if (status == EXIT_NO)
            strings_add(&conflicting, workspace->name);
        worst = MAX(worst, status < 0 ? EXIT_ERROR : status);
    }
    AUTO(mem) char *names = text_name_some(&conflicting, NAMED_MAX);
    if (cli->json)
        cli_print_json(TAKE(list));
    else if (conflicting.count)
        cli_say("%zu of %zu workspaces conflict%s: %s", conflicting.count, all.count,
                conflicting.count == 1 ? "s" : "", names);
    return worst;
}

static int run_update(struct cli *cli)
{
    const char *rev = cli_value(cli, "rev");
    if (rev && !*rev)
        return fail(EINVAL, "--rev needs a value that is not empty");
    if (cli_flag(cli, "all"))
        return cli->args.count ? fail(EINVAL, "--all updates every workspace, so name none")
                               : update_all(cli);
    TRY(cli_default_name(cli));
    if (!cli->args.count)
        return fail(EINVAL, "too few arguments; usage: wsfs update %s", cli->command->usage);
    TRY(cli_refuse_point(cli, cli->args.items[0]));
    return update_one(cli, cli->args.items[0], NULL);
}

static const struct cli_option options[] = {
    { "dry-run", 'n', NULL, "Say what would happen, and change nothing" },
    { "markers", 0, NULL, "Write conflicts out, between markers" },
    { "rev", 0, "REV", "Follow this commit, and not the checkout" },
    { "all", 'a', NULL, "Update every workspace, and list those that conflict" },
    { 0 },
};

const struct cli_command cli_update = {
    .name = "update",
    .usage = "NAME | --all",
    .summary = "Bring the repository's changes into a workspace",
    .details = "Merges, three-way, what has changed in the repository since the fork or the last\n"
               "update. On a conflict it changes nothing and exits 1; with --markers it leaves\n"
               "the conflict in the files and in git, for the agent. Ignored files never\n"
               "conflict: one that the workspace changed stays, and the rest follow.\n"
               "\n"
               "The workspace's branch follows by a merge commit. Where the repository has\n"
               "dropped a commit that the workspace was on, its own commits are replayed. It is\n"
               "one step, which 'wsfs undo' takes back.",
    .example = "wsfs update fix-login\nwsfs update --all --rev origin/main",
    .options = options,
    .max_args = 1,
    .run = run_update,
};
