/* wsfs attach and wsfs send */
#include "cli/agents/commands.h"
#include "cli/supervise/detached.h"
#include "cli/supervise/status.h"
#include "cli/supervise/tmux.h"
#include "sandbox/launch/runs.h"
#include "util/text.h"

static void print_output(const struct cli *cli, const char *name, const struct buf *output,
                         bool running, int status)
{
    if (cli->json)
        cli_print_json(json_pack("{s:o, s:b, s:o, s:o}", "name", json_text(name), "running",
                                 running, "exit_status", status_exit_json(status), "output",
                                 json_text(buf_text(output))));
    else
        cli_print("%s", buf_text(output));
}

static int show_remains(const struct cli *cli, const struct workspace *workspace)
{
    const char *name = workspace->name;
    AUTO(buf) struct buf output = { 0 };
    int status, r = detached_read_remains(cli->repo.store, workspace->id, &output, &status);
    if (r == -ENOENT)
        return fail(r, "'%s' has had no detached run; start one with 'wsfs run %s -d'", name, name);
    TRY(r);
    print_output(cli, name, &output, false, status);
    if (!cli->json && status == PULSE_NO_STATUS)
        cli_say("the run in '%s' was cut off, and has left no status", name);
    else if (!cli->json)
        cli_say("the run in '%s' has ended with status %d", name, status);
    return EXIT_DONE;
}

static int attach(struct cli *cli)
{
    AUTO(workspace) struct workspace workspace = { 0 };
    TRY(workspace_check_name(cli->args.items[0], "workspace name"));
    TRY(cli_connect_to(cli, cli->args.items[0], &workspace));
    client_close(TAKE(cli->client));
    int live = detached_is_live(cli->repo.store, workspace.id);
    if (live <= 0)
        return live ?: show_remains(cli, &workspace);

    AUTO(mem) char *dir = runs_private_path(cli->repo.store, workspace.id, ".");
    AUTO(buf) struct buf screen = { 0 };
    bool person = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && !cli->json;
    int r = person ? tmux_attach(dir) : tmux_capture(dir, &screen);
    if (detached_is_live(cli->repo.store, workspace.id) == 0)
        return show_remains(cli, &workspace);
    TRY(r);
    if (!person)
        print_output(cli, workspace.name, &screen, true, PULSE_NO_STATUS);
    return EXIT_DONE;
}

const struct cli_command cli_attach_command = {
    .name = "attach",
    .usage = "NAME",
    .summary = "Join a detached run, or show what it left",
    .details = "Ctrl-\\ leaves it running, and the mouse wheel scrolls back. Several terminals\n"
               "may join at once. Without a terminal it prints the output so far, and for a run\n"
               "that has ended, its output and status.",
    .example = "wsfs attach fix-login",
    .min_args = 1,
    .max_args = 1,
    .name_from_mount = true,
    .run = attach,
};

static int send_text(struct cli *cli)
{
    const char *name = cli->args.items[0];
    AUTO(workspace) struct workspace workspace = { 0 };
    TRY(workspace_check_name(name, "workspace name"));
    TRY(cli_connect_to(cli, name, &workspace));
    int r = detached_send(cli->repo.store, workspace.id, cli->args.items[1]);
    if (r == -ESRCH)
        return fail(r, "'%s' has no detached run; start one with 'wsfs run %s -d'", name, name);
    TRY(r);
    if (cli->json)
        cli_print_json(json_pack("{s:o, s:b}", "name", json_text(name), "sent", true));
    return EXIT_DONE;
}

const struct cli_command cli_send_command = {
    .name = "send",
    .usage = "NAME TEXT",
    .summary = "Type a text to a detached run, and submit it",
    .details = "The text is pasted as one piece, and Enter follows. No word in it names a key,\n"
               "and control characters are typed as visible escapes. An agent that is still\n"
               "starting may miss it: 'wsfs wait --idle' returns once it is ready.",
    .example = "wsfs send fix-login 'Now add a test'",
    .min_args = 2,
    .max_args = 2,
    .name_from_mount = true,
    .run = send_text,
};
