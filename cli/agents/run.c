/* wsfs run and wsfs kill */
#include <signal.h>
#include <sys/wait.h>

#include "cli/agents/commands.h"
#include "cli/agents/session.h"
#include "cli/setup/project.h"
#include "sandbox/launch/runs.h"
#include "util/text.h"
#include "util/thread.h"

#define KILL_GRACE (3 * SECOND)

static int open_ports(const struct cli *cli, struct publisher *publisher)
{
    AUTO(strings) struct strings ports = { 0 };
    cli_values(cli, "publish", &ports);
    VEC_EACH (port, &ports)
        TRY(publisher_add(publisher, *port));
    return 0;
}

/* Returns 1 if it exists, and then cli->repo is its working tree; else 0. */
static int look_up(struct cli *cli, const char *name)
{
    TRY(workspace_check_name(name, "workspace name"));
    TRY(cli_connect(cli));
    int r = cli_connect_to(cli, name, NULL);
    return r == -ENOENT ? 0 : r < 0 ? r : 1;
}

static int start(struct cli *cli)
{
    const char *name = cli->args.items[0];
    AUTO(publisher) struct publisher publisher = { 0 };
    TRY(open_ports(cli, &publisher));
    TRY(cli_find_repo(cli));
    AUTO(mem) char *prefix = xstrdup(cli->repo.prefix);
    int exists = look_up(cli, name);
    TRY(exists);
    AUTO(setup) struct setup setup = { 0 };
    TRY(setup_load(cli, &setup));
    const struct strings *argv = cli->rest.count ? &cli->rest : &setup.command;
    if (!argv->count)
        return fail(EINVAL, "no command to run; usage: wsfs run %s", cli->command->usage);
    setup_warn(&setup);

    AUTO(workspaces) struct workspaces made = { 0 };
    int r = exists
                ? 0
                : workspace_fork(cli->client, &(struct fork_request){ .names = cli->args }, &made);
    /* Another run may have been quicker. */
    TRY(r == -EEXIST ? 0 : r);
    AUTO(workspace) struct workspace workspace = { 0 };
    TRY(workspace_mount(cli->client, name, &workspace));
    if (made.count)
        cli_say("made the workspace '%s'", name);
    project_advise(cli, &setup, &workspace);
    client_close(TAKE(cli->client));
    VEC_EACH (port, &publisher.ports)
        cli_say("127.0.0.1:%u leads to port %u of '%s'", port->outer, port->inner, name);
    return agent_session_run(cli, &setup,
                             &(struct agent_session){ &workspace, argv, prefix, &publisher, -1 });
}

static int run(struct cli *cli)
{
    int status = start(cli);
    TRY(status);
    /* A shell leaves a loop only if its command died of the Ctrl-C. */
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT)
        raise(SIGINT);
    return session_exit_status(status);
}

const struct cli_command cli_run_command = {
    .name = "run",
    .usage = "NAME -- COMMAND...",
    .summary = "Run a command in a workspace, in a sandbox",
    .details = "The workspace stands at the repository's own path, and is forked first if it\n"
               "does not exist. The command sees a read-only system, your toolchains and a\n"
               "private home, and has no network but the hosts that you allow. With --agent the\n"
               "command may be left out.\n"
               "\n"
               "The exit status is the command's, or 125 if wsfs itself fails.",
    .example = "wsfs run fix-login --agent claude --registry npm -- claude",
    .options =
        (const struct cli_option[]){
            SETUP_OPTIONS,
            { "publish", 'p', "PORT[:INNER]", "Reach a server inside from 127.0.0.1:PORT" },
            { 0 },
        },
    .min_args = 1,
    .max_args = 1,
    .takes_rest = true,
    .error_status = EXIT_RUN_FAILED,
    .name_from_mount = true,
    .run = run,
};

static int kill_runs(struct cli *cli)
{
    AUTO(workspace) struct workspace workspace = { 0 };
    TRY(workspace_check_name(cli->args.items[0], "workspace name"));
    TRY(cli_connect_to(cli, cli->args.items[0], &workspace));
    int ended = runs_end(cli->repo.store, workspace.id, KILL_GRACE);
    TRY(ended);
    if (cli->json)
        cli_print_json(json_pack("{s:o, s:i}", "name", json_text(workspace.name), "ended", ended));
    else if (!ended)
        cli_say("nothing runs in '%s'", workspace.name);
    return EXIT_DONE;
}

const struct cli_command cli_kill_command = {
    .name = "kill",
    .usage = "NAME",
    .summary = "End what runs in a workspace's sandboxes",
    .details = "Every process gets SIGTERM, and SIGKILL three seconds later. The command returns\n"
               "once they are gone. The workspace keeps what they wrote.",
    .example = "wsfs kill fix-login",
    .min_args = 1,
    .max_args = 1,
    .name_from_mount = true,
    .run = kill_runs,
};
