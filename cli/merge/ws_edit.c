/* wsfs undo and restore */

#include <inttypes.h>

#include "cli/merge/commands.h"
#include "cli/merge/editing.h"
#include "util/text.h"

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
    TRY(editing_open(cli, cli->args.items[0], &editing));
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
    return editing_tell(cli, &editing, done, nothing, more, NULL);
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
    TRY(editing_open(cli, cli->args.items[0], &editing));
    TRY(pathspec_parse(&cli->repo, &cli->rest, &pathspec));
    TRY(ws_edit_restore(&editing.edit, spec, pathspec, &editing.outcome));
    AUTO(mem) char *done = xformat("restored %s", spec);
    AUTO(mem) char *nothing = xformat("no file differs from %s", spec);
    return editing_tell(cli, &editing, done, nothing, NULL, NULL);
}

static const struct cli_option undo_options[] = {
    { "dry-run", 'n', NULL, "Say what would happen, and change nothing" },
    { "markers", 0, NULL, "Write conflicts out, between markers" },
    { 0 },
};

static const struct cli_option restore_options[] = {
    { "dry-run", 'n', NULL, "Say what would happen, and change nothing" },
    { 0 },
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
    .options = undo_options,
    .min_args = 1,
    .max_args = SIZE_MAX,
    .name_from_mount = true,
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
    .name_from_mount = true,
    .run = run_restore,
};
