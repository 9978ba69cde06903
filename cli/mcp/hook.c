/* `wsfs hook`: Claude Code's WorktreeCreate and WorktreeRemove hooks. */
#include "cli/inspect/remove.h"
#include "cli/mcp/commands.h"
#include "cli/mcp/fork.h"
#include "sandbox/launch/hook_input.h"
#include "util/io.h"
#include "util/text.h"

enum {
    INPUT_MAX = 1 << 20
};

/* Finds the repository from `dir`, and leaves whatever mount the harness started this in. */
static int connect_from(struct cli *cli, const char *dir)
{
    TRY(repo_find(dir, NULL, &cli->repo));
    if (chdir(cli->repo.worktree) < 0)
        return fail_cause(errno, "cannot change to %s", cli->repo.worktree);
    return cli_connect(cli);
}

static const struct workspace *find_by_path(const struct workspaces *all, const char *path)
{
    VEC_EACH (workspace, all)
        if (path && text_equal(workspace->path, path))
            return workspace;
    return NULL;
}

/* A harness that names a worktree again means to go back to it. */
static int reopen(struct cli *cli, const char *name, struct workspace *out)
{
    TRY(workspace_mount(cli->client, name, out));
    if (!text_equal(out->worktree, cli->repo.worktree))
        return fail(EEXIST, "'%s' is a workspace of %s; choose another name", name, out->worktree);
    cli_say("'%s' exists, and goes on where it was left", name);
    return 0;
}

static int create(struct cli *cli, const char *name, const char *dir)
{
    TRY(connect_from(cli, dir));
    AUTO(workspaces) struct workspaces all = { 0 };
    if (cli->repo.mount)
        TRY(workspace_list(cli->client, &all));
    const struct workspace *parent = find_by_path(&all, cli->repo.mount);
    AUTO(workspace) struct workspace made = { 0 };
    int r = harness_fork(cli->client, name, parent, parent ? parent->name : NULL, &made);
    TRY(r == -EEXIST ? reopen(cli, name, &made) : r);
    if (cli->json) {
        cli_print_json(
            json_pack("{s:o, s:o}", "name", json_text(made.name), "path", json_text(made.path)));
        return EXIT_DONE;
    }
    printf("%s\n", made.path);
    return EXIT_DONE;
}

static int remove_at(struct cli *cli, const char *given, const char *dir)
{
    AUTO(mem) char *path = realpath(given, NULL);
    bool gone = !path && errno == ENOENT;
    /* A mount knows its repository, wherever the harness is. */
    AUTO(repo) struct repo around = { 0 };
    bool mounted = path && repo_find(path, NULL, &around) == 0 && around.mount;
    TRY(connect_from(cli, mounted ? path : dir));
    AUTO(workspaces) struct workspaces all = { 0 };
    TRY(workspace_list(cli->client, &all));
    const struct workspace *workspace = find_by_path(&all, path ? path : given);
    if (!workspace && !gone)
        return fail(ENOENT, "%s is not a workspace, and was left alone; see 'wsfs list'", given);
    int status = workspace ? remove_workspace(cli, workspace->name, false) : EXIT_DONE;
    if (status >= 0 && cli->json)
        cli_print_json(json_pack("{s:o, s:b}", "name",
                                 json_text(workspace ? workspace->name : NULL), "removed",
                                 status == EXIT_DONE));
    return status;
}

static int run_hook(struct cli *cli)
{
    const char *action = cli->args.items[0];
    TRY(hook_check_action(action));
    if (isatty(STDIN_FILENO))
        return fail(EINVAL, "a harness runs this, with JSON on stdin; see 'wsfs help hook'");
    AUTO(buf) struct buf json = { 0 };
    int r = io_read_all(STDIN_FILENO, INPUT_MAX, &json);
    if (r < 0)
        return fail_cause(r, "cannot read the hook's input");
    AUTO(hook_input) struct hook_input input = { 0 };
    TRY(hook_input_parse(action, buf_text(&json), json.len, &input));
    const char *dir = input.dir && !cli_flag(cli, "directory") ? input.dir : ".";
    return input.name ? create(cli, input.name, dir) : remove_at(cli, input.path, dir);
}

const struct cli_command cli_hook_command = {
    .name = "hook",
    .usage = "create|remove",
    .summary = "Give a harness workspaces in place of git worktrees",
    .details = "For Claude Code's WorktreeCreate and WorktreeRemove hooks, which send JSON on\n"
               "stdin. 'create' forks the repository at \"cwd\" as \"name\", and prints the path.\n"
               "'remove' deletes the workspace at \"worktree_path\"; one that has unmerged work\n"
               "or is in use stays, and the exit status is 1.\n"
               "\n"
               "In a sandbox they make and remove a git worktree inside its own workspace.\n",
    .example = "echo '{\"name\": \"fix-login\"}' | wsfs hook create",
    .min_args = 1,
    .max_args = 1,
    .run = run_hook,
};
