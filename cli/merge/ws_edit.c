/* wsfs update, undo and restore */
#include "sync/merge/ws_edit.h"

#include <inttypes.h>

#include "cli/merge/commands.h"
#include "cli/merge/summary.h"
#include "util/text.h"

/* It holds pointers to itself. */
struct editing {
    struct workspace workspace;
    struct merge_lock lock;
    struct ws_edit edit;
    struct outcome outcome;
};

static void editing_drop(struct editing *editing)
{
    outcome_drop(&editing->outcome);
    checkout_drop(&editing->edit.checkout);
    merge_lock_drop(&editing->lock);
    workspace_drop(&editing->workspace);
}

static int editing_open(struct cli *cli, struct editing *out)
{
    AUTO(workspace) struct workspace found = { 0 };
    TRY(cli_connect_to(cli, cli->args.items[0], &found));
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

static int tell(const struct cli *cli, const struct editing *editing, const char *done,
                const char *nothing, json_t *more)
{
    const struct ws_edit *edit = &editing->edit;
    const char *name = editing->workspace.name;
    return summary_print(&(struct summary){ cli, edit->checkout, &edit->options, name, name, done,
                                            nothing, "kept as the workspace changed them", more },
                         &editing->outcome);
}

static int run_update(struct cli *cli)
{
    AUTO(editing) struct editing editing = { 0 };
    TRY(cli_refuse_point(cli, cli->args.items[0]));
    TRY(editing_open(cli, &editing));
    TRY(ws_edit_update(&editing.edit, &editing.outcome));
    AUTO(mem) char *nothing = xformat("the files of '%s' are up to date", editing.workspace.name);
    return tell(cli, &editing, "updated", nothing, NULL);
}

static int run_undo(struct cli *cli)
{
    AUTO(vec) struct step_numbers steps = { 0 };
    TRY(cli_refuse_point(cli, cli->args.items[0]));
    for (size_t i = 1; i < cli->args.count; i++) {
        uint64_t number;
        if (text_parse_number(cli->args.items[i], &number) < 0)
            return fail(EINVAL, "'%s' is no step's number; see 'wsfs log %s'", cli->args.items[i],
                        cli->args.items[0]);
        VEC_PUSH(&steps, number);
    }
    AUTO(editing) struct editing editing = { 0 };
    TRY(editing_open(cli, &editing));
    TRY(ws_edit_undo(&editing.edit, &steps, &editing.outcome));
    AUTO(buf) struct buf named = { 0 };
    AUTO(json) json_t *numbers = json_array();
    buf_puts(&named, steps.count == 1 ? "step" : "steps");
    VEC_EACH (number, &steps) {
        buf_printf(&named, "%s %" PRIu64, number == steps.items ? "" : ",", *number);
        json_array_append_new(numbers, json_integer((json_int_t)*number));
    }
    AUTO(mem) char *done = xformat("undid %s", named.data);
    AUTO(mem) char *nothing = xformat("undoing %s changes no file", named.data);
    AUTO(json) json_t *more = json_pack("{s:O}", "undone", numbers);
    return tell(cli, &editing, done, nothing, more);
}

static int run_restore(struct cli *cli)
{
    const char *spec = cli->args.items[0];
    if (!strchr(spec, '@'))
        return fail(EINVAL,
                    "say which moment to restore: %s@STEP, %s@LABEL or %s@base; see 'wsfs log %s'",
                    spec, spec, spec, spec);
    AUTO(editing) struct editing editing = { 0 };
    AUTO(pathspec) struct pathspec *pathspec = NULL;
    TRY(editing_open(cli, &editing));
    TRY(pathspec_parse(&cli->repo, &cli->rest, &pathspec));
    TRY(ws_edit_restore(&editing.edit, spec, pathspec, &editing.outcome));
    AUTO(mem) char *done = xformat("restored %s", spec);
    AUTO(mem) char *nothing = xformat("no file differs from %s", spec);
    return tell(cli, &editing, done, nothing, NULL);
}

static const struct cli_option merging_options[] = {
    { "dry-run", 'n', NULL, "Say what would happen, and change nothing" },
    { "markers", 0, NULL, "Write conflicts out, between markers" },
    { 0 },
};

static const struct cli_option restore_options[] = {
    { "dry-run", 'n', NULL, "Say what would happen, and change nothing" },
    { 0 },
};

const struct cli_command cli_update = {
    .name = "update",
    .usage = "NAME",
    .summary = "Bring the repository's changes into a workspace",
    .details = "Merges, three-way, what has changed in the repository since the fork or the last\n"
               "update. On a conflict it changes nothing and exits 1. Ignored files never\n"
               "conflict: one that the workspace changed stays, and the rest follow the\n"
               "repository. The workspace's branch and index follow the repository's commits.\n"
               "It is one step, which 'wsfs undo' takes back.",
    .example = "wsfs update fix-login",
    .options = merging_options,
    .min_args = 1,
    .max_args = 1,
    .run = run_update,
};

const struct cli_command cli_undo = {
    .name = "undo",
    .usage = "NAME [STEP...]",
    .summary = "Take back the writes of some steps",
    .details = "Takes back those steps of 'wsfs log', or the last that changed a file, and keeps\n"
               "later work. If that changed the same lines, it changes nothing and exits 1.\n"
               "Commits stay: 'wsfs restore' also puts branches back. An undo is a new step, so\n"
               "a second 'wsfs undo' takes the first one back.",
    .example = "wsfs undo fix-login 4 7",
    .options = merging_options,
    .min_args = 1,
    .max_args = SIZE_MAX,
    .run = run_undo,
};

const struct cli_command cli_restore = {
    .name = "restore",
    .usage = "NAME@POINT [-- PATH...]",
    .summary = "Put a workspace's files back as they were",
    .details = "A POINT is a step from 'wsfs log', a snapshot's label or 'base'. Without paths\n"
               "the workspace's branches and index go back too, though no commit is deleted.\n"
               "Each PATH is a git pathspec. It is one step, which 'wsfs undo' takes back.",
    .example = "wsfs restore fix-login@before-refactor -- src",
    .options = restore_options,
    .min_args = 1,
    .max_args = 1,
    .takes_rest = true,
    .run = run_restore,
};
