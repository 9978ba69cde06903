/* wsfs publish */
#include "sandbox/launch/publish.h"

#include "cli/agents/commands.h"
#include "sandbox/launch/runs.h"

static int publish(struct cli *cli)
{
    AUTO(workspace) struct workspace workspace = { 0 };
    TRY(workspace_check_name(cli->args.items[0], "workspace name"));
    TRY(cli_connect_to(cli, cli->args.items[0], &workspace));
    AUTO(run_list) struct run_list runs = { 0 };
    TRY(runs_list(cli->repo.store, workspace.id, &runs));
    AUTO(fd) int network = runs_open_network(&runs);
    pid_t far_run = 0;
    VEC_EACH (run, &runs)
        far_run = network == -ESRCH && run->is_far ? run->pid : far_run;
    if (network == -ESRCH && !far_run)
        return fail(network, "nothing runs in '%s'; start a server with 'wsfs run --publish'",
                    workspace.name);
    TRY(far_run ? 0 : network);
    AUTO(publisher)
    struct publisher publisher = {
        .store = cli->repo.store, .id = workspace.id, .far_run = far_run, .outlives = true
    };
    TRY(publisher_add(&publisher, cli->args.items[1]));
    TRY(publisher_start(&publisher, MAX(network, -1)));
    const struct published_port *port = publisher.ports.items;
    if (cli->json)
        cli_print_json(json_pack("{s:o, s:i, s:i}", "name", json_text(workspace.name), "port",
                                 port->outer, "inner", port->inner));
    else
        cli_print("127.0.0.1:%u leads to port %u of '%s'\n", port->outer, port->inner,
                  workspace.name);
    return EXIT_DONE;
}

const struct cli_command cli_publish_command = {
    .name = "publish",
    .usage = "NAME PORT[:INNER]",
    .summary = "Reach a server that runs in a workspace's sandbox",
    .details = "As 'run --publish', for a sandbox that already runs. It returns at once, and\n"
               "127.0.0.1:PORT leads there until the workspace's last run has ended. A PORT of\n"
               "0 takes one that is free.",
    .example = "wsfs publish fix-login 8080:3000",
    .min_args = 2,
    .max_args = 2,
    .name_from_mount = true,
    .run = publish,
};
