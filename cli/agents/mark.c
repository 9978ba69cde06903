/* wsfs mark, in a mount. A sandbox has its own (sandbox/guest/mark.c). */
#include "cli/agents/commands.h"
#include "sandbox/launch/hook_mark.h"
#include "util/io.h"
#include "util/text.h"

enum {
    INPUT_MAX = 256 << 20
};

static int give(struct cli *cli, const struct step_mark *mark)
{
    AUTO(workspace) struct workspace workspace = { 0 };
    TRY(cli_workspace_here(cli, &workspace));
    return workspace_mark(cli->client, workspace.name, getpid(), 0, mark);
}

/* The same lines serve the agent in the user's own checkout, where there is nothing to mark. */
static int follow_hook(struct cli *cli)
{
    AUTO(buf) struct buf input = { 0 };
    AUTO(hook_mark) struct hook_mark hook = { 0 };
    if (isatty(STDIN_FILENO))
        return fail(EINVAL, "an agent runs this, with JSON on stdin");
    int r = io_read_all(STDIN_FILENO, INPUT_MAX, &input);
    if (r < 0)
        return fail_cause(r, "cannot read the hook's input");
    if (cli_find_repo(cli) < 0 || !cli->repo.mount)
        return 0;
    r = hook_mark_parse(buf_text(&input), input.len, cli->repo.mount, &hook);
    return r <= 0 ? r : give(cli, &hook.mark);
}

static int mark(struct cli *cli)
{
    bool turn = cli_flag(cli, "turn"), end = cli_flag(cli, "end"), hook = cli_flag(cli, "hook");
    AUTO(buf) struct buf text = { 0 };
    strings_add_all(&cli->args, (const char *const *)cli->rest.items);
    VEC_EACH (word, &cli->args)
        buf_printf(&text, "%s%s", word == cli->args.items ? "" : " ", *word);
    if (hook ? turn || end || cli->args.count : end == (cli->args.count != 0))
        return fail(EINVAL, "usage: wsfs mark [--turn] TEXT, mark [--turn] --end, or mark --hook");
    if (!hook)
        return give(cli, &(struct step_mark){ turn  ? (end ? MARK_END_TURN : MARK_TURN)
                                              : end ? MARK_END
                                                    : MARK_BEGIN,
                                              text.data });
    /* Status 2 would make the agent drop the call or the prompt. */
    int r = follow_hook(cli);
    if (r < 0)
        cli_say("%s", error_text(r));
    return r < 0 ? EXIT_NO : EXIT_DONE;
}

const struct cli_command cli_mark_command = {
    .name = "mark",
    .usage = "[--turn] TEXT",
    .summary = "Name the step or the turn that an agent begins",
    .details = "Run it in a workspace's mount or sandbox. What the caller's run writes until its\n"
               "next mark is one step, with TEXT as its command. Programs that were started\n"
               "earlier, such as a dev server, keep their own steps. A turn groups the steps of\n"
               "one prompt. 'wsfs log --all' still shows the real command lines.\n"
               "\n"
               "'run --agent' installs 'mark --hook' as the agent's hooks. Outside a workspace\n"
               "that does nothing, and it never exits 2.",
    .example = "wsfs mark 'Edit src/login.py'",
    .options =
        (const struct cli_option[]){
            { "turn", 0, NULL, "TEXT is a prompt, and begins a turn" },
            { "end", 0, NULL, "End the step, or with --turn the turn" },
            { "hook", 0, NULL, "Take the mark from a hook's JSON on stdin" },
            { 0 },
        },
    .max_args = SIZE_MAX,
    .takes_rest = true,
    .run = mark,
};
