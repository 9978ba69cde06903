/* wsfs push and pull */
#include <stdio.h>

#include "cli/findings.h"
#include "cli/merge/commands.h"
#include "sync/exchange/transfer.h"
#include "util/text.h"

static int read_request(struct cli *cli, struct checkout *checkout, bool pushing,
                        struct transfer_request *out)
{
    const char *name = cli->args.items[0], *other = cli_value(cli, "as") ?: name;
    TRY(cli_refuse_point(cli, name));
    TRY(workspace_check_name(name, "workspace name"));
    TRY(workspace_check_name(other, "workspace name"));
    *out = (struct transfer_request){ .checkout = checkout,
                                      .name = pushing ? name : other,
                                      .remote_name = pushing ? other : name,
                                      .remote = cli->args.items[1],
                                      .command = cli->line,
                                      .force = cli_flag(cli, "force"),
                                      .dry_run = cli_flag(cli, "dry-run") };
    return 0;
}

static json_t *describe(const struct transfer_request *request,
                        const struct transfer_result *result, const char *done_key)
{
    bool blocked = findings_block(&result->findings);
    return json_pack(
        "{so so so so sb sb sb}", "name", json_text(request->name), "remote",
        json_text(result->remote), "ref", json_text(result->ref), "id",
        json_text(!blocked && oid_set(&result->ws_commit) ? result->ws_commit.hex : NULL), done_key,
        !blocked && !request->dry_run && !result->up_to_date, "up_to_date", result->up_to_date,
        "dry_run", request->dry_run);
}

static int run_push(struct cli *cli)
{
    AUTO(checkout) struct checkout *checkout = checkout_new(&cli->repo);
    struct transfer_request request;
    AUTO(workspace) struct workspace workspace = { 0 };
    AUTO(transfer_result) struct transfer_result result = { 0 };
    TRY(read_request(cli, checkout, true, &request));
    TRY(cli_connect_to(cli, request.name, &workspace));
    request.workspace = &workspace;
    TRY(transfer_push(cli->client, &request, &result));
    int status = findings_block(&result.findings) ? EXIT_NO : EXIT_DONE;
    if (cli->json) {
        TRY(cli_print_with_findings(describe(&request, &result, "pushed"), checkout,
                                    &result.findings));
        return status;
    }
    TRY(cli_say_findings(checkout, &result.findings));
    if (status)
        cli_say("nothing was pushed");
    else if (result.up_to_date)
        cli_say("%s already has '%s' as it is now", result.remote, request.name);
    else
        cli_say("%s '%s' to %s as %s", request.dry_run ? "would push" : "pushed", request.name,
                result.remote, result.ref);
    return status;
}

static void show_pull(const struct transfer_request *request, const struct transfer_result *result)
{

    if (findings_block(&result->findings))
        cli_say("nothing was pulled");
    else if (result->up_to_date)
        cli_say("'%s' already has all that %s has of it", request->name, result->remote);
    else
        cli_say("%s '%s' from %s", request->dry_run ? "would pull" : "pulled", request->name,
                result->remote);
}

/* Leaves *out empty if there is no such workspace. */
static int find_target(struct cli *cli, const char *name, struct workspace *out)
{
    AUTO(workspace) struct workspace found = { 0 };
    TRY(cli_connect(cli));
    int r = workspace_get(cli->client, name, &found);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    TRY(cli_connect_to(cli, name, NULL));
    return workspace_mount(cli->client, name, out);
}

static int run_pull(struct cli *cli)
{
    AUTO(checkout) struct checkout *checkout = checkout_new(&cli->repo);
    struct transfer_request request;
    AUTO(workspace) struct workspace workspace = { 0 };
    AUTO(merge_lock) struct merge_lock lock = { 0 };
    AUTO(transfer_result) struct transfer_result result = { 0 };
    TRY(read_request(cli, checkout, false, &request));
    TRY(find_target(cli, request.name, &workspace));
    if (workspace.name) {
        request.workspace = &workspace;
        TRY(cli_take_merge_lock(cli, &lock));
    }
    TRY(transfer_pull(cli->client, &request, &result));
    bool blocked = findings_block(&result.findings);
    if (!workspace.name && !blocked && !request.dry_run)
        TRY(workspace_mount(cli->client, request.name, &workspace));
    const char *path = blocked ? NULL : workspace.path;
    if (cli->json) {
        json_t *object = describe(&request, &result, "pulled");
        json_object_set_new(object, "path", json_text(path));
        TRY(cli_print_with_findings(object, checkout, &result.findings));
    } else {
        TRY(cli_say_findings(checkout, &result.findings));
        show_pull(&request, &result);
        if (path && isatty(STDOUT_FILENO))
            cli_print("%s\n", path);
        else if (path)
            puts(path);
    }
    return blocked ? EXIT_NO : EXIT_DONE;
}

static const struct cli_command push_command = {
    .name = "push",
    .usage = "NAME [REMOTE]",
    .summary = "Send a workspace to a git remote",
    .details = "Writes refs/wsfs/NAME there, with the workspace's base, the commits of its\n"
               "current branch, its uncommitted and untracked files, its comments, and the list\n"
               "of its steps. Ignored and secret files stay here. It refuses, and exits 1, if\n"
               "that would send a secret, or replace a push that this workspace has not seen.\n"
               "\n"
               "REMOTE is a remote's name, a URL or a path; by default remote.pushDefault, or\n"
               "else origin.",
    .example = "wsfs push fix-login",
    .options =
        (const struct cli_option[]){
            { "as", 0, "OTHER", "Give it this name on the remote" },
            { "force", 'f', NULL, "Replace someone else's newer push" },
            { "dry-run", 'n', NULL, "Check everything, and send nothing" },
            { 0 },
        },
    .min_args = 1,
    .max_args = 2,
    .name_from_mount = true,
    .run = run_push,
};

static const struct cli_command pull_command = {
    .name = "pull",
    .usage = "NAME [REMOTE]",
    .summary = "Take a workspace from a git remote, and print its path",
    .details = "Makes the workspace that 'wsfs push' sent, with this machine's ignored files and\n"
               "placeholders. The repository itself gains no object and no ref, and a merge\n"
               "judges the work like any agent's. If the workspace exists, it follows the remote\n"
               "in one new step; that is refused, with status 1, if it has work that was not\n"
               "pushed, unless only comments are new there.\n"
               "\n"
               "REMOTE is a remote's name, a URL or a path; by default origin.",
    .example = "cd \"$(wsfs pull fix-login)\"",
    .options =
        (const struct cli_option[]){
            { "as", 0, "OTHER", "Give it this name here" },
            { "force", 'f', NULL, "Replace work that was not pushed; the log keeps it" },
            { "dry-run", 'n', NULL, "Check everything, and change nothing" },
            { 0 },
        },
    .min_args = 1,
    .max_args = 2,
    .run = run_pull,
};

const struct cli_command *const cli_exchange_commands[] = { &push_command, &pull_command, NULL };
