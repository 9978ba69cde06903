/* wsfs undo and restore */

#include <inttypes.h>

#include "cli/merge/commands.h"
#include "cli/merge/editing.h"
#include "util/text.h"

static void undo_request_drop(struct undo_request *request)
{
    free(request->steps.items);
    pathspec_drop(&request->pathspec);
}

static int read_request(const struct cli *cli, struct undo_request *out)
{
    const char *turn = cli_value(cli, "turn");
    out->by_turn = turn;
    if (turn && !text_equal(turn, "last"))
        TRY(cli_number(cli, "turn", 1, INT64_MAX, &out->turn));
    if (turn && cli->args.count > 1)
        return fail(EINVAL, "give steps or --turn, not both");
    for (size_t i = 1; i < cli->args.count; i++) {
        uint64_t number;
        if (text_parse_number(cli->args.items[i], &number) < 0)
            return fail(EINVAL, "'%s' is no step's number; see 'wsfs log %s'", cli->args.items[i],
                        cli->args.items[0]);
        VEC_PUSH(&out->steps, number);
    }
    return 0;
}

static int run_undo(struct cli *cli)
{
    AUTO(undo_request) struct undo_request request = { 0 };
    const struct numbers *steps = &request.steps;
    TRY(cli_refuse_point(cli, cli->args.items[0]));
    TRY(read_request(cli, &request));
    AUTO(editing) struct editing editing = { 0 };
    TRY(editing_open(cli, cli->args.items[0], &editing));
    TRY(pathspec_parse(&cli->repo, &cli->rest, &request.pathspec));
    TRY(ws_edit_undo(&editing.edit, &request, &editing.outcome));
    AUTO(buf) struct buf named = { 0 };
    AUTO(json) json_t *numbers = json_array();
    if (request.by_turn)
        buf_printf(&named, "turn %" PRIu64, request.turn);
    else
        buf_puts(&named, steps->count == 1 ? "step" : "steps");
    VEC_EACH (number, steps) {
        if (!request.by_turn)
            buf_printf(&named, "%s %" PRIu64, number == steps->items ? "" : ",", *number);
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
    { "turn", 0, "N", "Take back the steps of a turn, or of the last",
      (const char *const[]){ "last", CHOICE_NUMBER, NULL } },
    { 0 },
};

static const struct cli_option restore_options[] = {
    { "dry-run", 'n', NULL, "Say what would happen, and change nothing" },
    { 0 },
};

const struct cli_command cli_undo = {
    .name = "undo",
    .usage = "NAME [STEP...] [-- PATH...]",
    .summary = "Take back the writes of some steps",
    .details = "Takes back those steps of 'wsfs log', or the last that changed a file, and keeps\n"
               "later work. If that changed the same lines, it changes nothing and exits 1.\n"
               "Commits stay: 'wsfs restore' also puts branches back. An undo is a new step, so\n"
               "a second 'wsfs undo' takes the first one back. With pathspecs, only what the\n"
               "steps did to those paths is taken back.",
    .example = "wsfs undo fix-login 4 7",
    .options = undo_options,
    .min_args = 1,
    .max_args = SIZE_MAX,
    .takes_rest = true,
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
