/* wsfs run and wsfs kill */
#include <signal.h>
#include <sys/wait.h>

#include "cli/agents/commands.h"
#include "cli/agents/detach.h"
#include "cli/agents/session.h"
#include "cli/options.h"
#include "cli/setup/project.h"
#include "cli/supervise/detached.h"
#include "cli/supervise/status.h"
#include "cli/supervise/tmux.h"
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

static void say_ports(const struct port_list *ports, const char *name)
{
    VEC_EACH (port, ports)
        cli_say("127.0.0.1:%u leads to port %u of '%s'", port->outer, port->inner, name);
}

static int detach(struct cli *cli, const struct workspace *workspace)
{
    client_close(TAKE(cli->client));
    int failure = detach_start(cli, workspace);
    if (failure)
        return failure < 0 ? failure : W_EXITCODE(failure, 0);
    AUTO(status) struct status status = { 0 };
    TRY(status_of_runs(cli->repo.store, workspace->id, &status));
    TRY(ports_list(cli->repo.store, workspace->id, &status.ports));
    if (cli->json) {
        json_t *object = json_pack("{s:o}", "name", json_text(workspace->name));
        status_set_json(&status, object);
        cli_print_json(object);
        return 0;
    }
    say_ports(&status.ports, workspace->name);
    cli_say("it runs detached; 'wsfs attach %s' joins it", workspace->name);
    return 0;
}

/* Returns a status as from waitpid. `is_detached` is for the process in tmux, whose starter has
 * been through the same checks, and has given the warnings. */
static int start(struct cli *cli, bool is_detached)
{
    const char *name = cli->args.items[0];
    bool detaches = cli_flag(cli, "detach");
    TRY(detaches ? tmux_check() : 0);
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
    if (!is_detached)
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
    if (!is_detached)
        project_advise(cli, &setup, &workspace);
    if (detaches) {
        publisher_drop(&publisher);
        publisher = (struct publisher){ 0 };
        return detach(cli, &workspace);
    }
    say_ports(&publisher.ports, name);
    return agent_session_run(
        cli, &setup,
        &(struct agent_session){ &workspace, argv, prefix, &publisher, -1, is_detached });
}

static int run(struct cli *cli)
{
    int status = start(cli, false);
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
               "With --image it sees that image instead of this system. With --on it runs on\n"
               "another machine, which gets the workspace's files and no key; its changes come\n"
               "home as steps.\n"
               "\n"
               "With --detach it returns once the command runs, in a terminal of its own that\n"
               "outlasts yours; see 'attach', 'send' and 'wait'. That needs tmux.\n"
               "\n"
               "The exit status is the command's, or 125 if wsfs itself fails.",
    .example = "wsfs run fix-login --agent claude --registry npm -- claude",
    .options =
        (const struct cli_option[]){
            SETUP_OPTIONS,
            { "publish", 'p', "PORT[:INNER]", "Reach a server inside from 127.0.0.1:PORT" },
            { "detach", 'd', NULL, "Leave it running in the background" },
            { 0 },
        },
    .min_args = 1,
    .max_args = 1,
    .takes_rest = true,
    .error_status = EXIT_RUN_FAILED,
    .name_from_mount = true,
    .run = run,
};

static int run_detached(UNUSED struct cli *cli)
{
    AUTO(strings) struct strings words = { 0 };
    AUTO(cli) struct cli given = { 0 };
    TRY(detach_receive(&words, &given));
    int status = start(&given, true);
    return status < 0 ? status : session_exit_status(status);
}

const struct cli_command cli_detached_command = {
    .name = "detached-run",
    .error_status = EXIT_RUN_FAILED,
    .run = run_detached,
};

static int kill_runs(struct cli *cli)
{
    AUTO(workspace) struct workspace workspace = { 0 };
    TRY(workspace_check_name(cli->args.items[0], "workspace name"));
    TRY(cli_connect_to(cli, cli->args.items[0], &workspace));
    int ended = detached_end_runs(cli->repo.store, workspace.id, KILL_GRACE);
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
