/* From a command to its repository and daemon. */
#include <stdio.h>

#include "cli/cli.h"
#include "sync/apply/merge_lock.h"
#include "util/mounts.h"
#include "util/text.h"

static bool progress_shown;

static void show_progress(const char *text)
{
    if (!*text && !progress_shown)
        return;
    AUTO(mem) char *safe = text_safe(text);
    fprintf(stderr, "\r%.79s\033[K", safe);
    progress_shown = *text;
}

static void show_notice(const char *text)
{
    show_progress("");
    cli_say("%s", text);
}

int cli_find_repo(struct cli *cli)
{
    return cli->repo.worktree ? 0 : repo_find(".", NULL, &cli->repo);
}

struct client_options cli_client_options(const struct repo *repo)
{
    const char *terminal = getenv("TERM");
    bool watched = isatty(STDERR_FILENO) && !(terminal && text_equal(terminal, "dumb"));
    return (struct client_options){ .store = repo->store,
                                    .worktree = repo->worktree,
                                    .progress = watched ? show_progress : NULL,
                                    .notice = show_notice,
                                    .git_dir = repo->git_dir,
                                    .common_dir = repo->common_dir,
                                    .env = &repo->env };
}

void cli_child_environment(const struct repo *repo, struct strings *out)
{
    env_copy(out, NULL);
    env_set(out, "PATH", mount_given_path());
    env_set(out, "GIT_DIR", env_get(&repo->env, "GIT_DIR"));
    env_set(out, "GIT_WORK_TREE", env_get(&repo->env, "GIT_WORK_TREE"));
}

int cli_connect(struct cli *cli)
{
    if (cli->client)
        return 0;
    TRY(cli_find_repo(cli));
    struct client_options options = cli_client_options(&cli->repo);
    TRY(client_connect(&options, &cli->client));
    AUTO(buf) struct buf notice = { 0 };
    int r = merge_recover(&cli->repo, cli->client, &notice);
    for (int i = 0; i < CLI_REPEATS && r < 0 && client_is_lost(cli->client); i++)
        r = merge_recover(&cli->repo, cli->client, &notice);
    if (notice.len)
        cli_say("%s", notice.data);
    return r;
}

static int move_to_worktree(struct cli *cli, const char *worktree)
{
    struct repo repo;
    TRY(repo_find_other(&cli->repo, worktree, &repo));
    /* Paths on the command line still count from where the person stands. */
    free(repo.prefix);
    repo.prefix = TAKE(cli->repo.prefix);
    repo.mount = TAKE(cli->repo.mount);
    repo_drop(&cli->repo);
    cli->repo = repo;
    client_close(TAKE(cli->client));
    return cli_connect(cli);
}

int cli_connect_to(struct cli *cli, const char *spec, struct workspace *out)
{
    AUTO(mem) char *name = xmemdup(spec, strcspn(spec, "@"));
    AUTO(workspace) struct workspace unwanted = { 0 };
    out = out ? out : &unwanted;
    TRY(workspace_check_name(name, "workspace name"));
    TRY(cli_connect(cli));
    TRY(workspace_get(cli->client, name, out));
    return text_equal(out->worktree, cli->repo.worktree) ? 0 : move_to_worktree(cli, out->worktree);
}

/* No word at all, "@POINT", or a first word that names no workspace and could be a second. */
static int lacks_name(struct cli *cli)
{
    const char *first = cli->args.count ? cli->args.items[0] : "@";
    if (*first == '@' || cli->args.count >= cli->command->max_args)
        return *first == '@';
    AUTO(mem) char *name = xmemdup(first, strcspn(first, "@"));
    AUTO(workspace) struct workspace named = { 0 };
    int r = workspace_get(cli->client, name, &named);
    return r == -ENOENT || r == -EINVAL ? 1 : r;
}

int cli_workspace_here(struct cli *cli, struct workspace *out)
{
    AUTO(workspaces) struct workspaces all = { 0 };
    TRY(cli_find_repo(cli));
    if (cli->repo.mount) {
        TRY(cli_connect(cli));
        TRY(workspace_list(cli->client, &all));
    }
    VEC_EACH (workspace, &all)
        if (text_equal(workspace->path, cli->repo.mount))
            return workspace_get(cli->client, workspace->name, out);
    return fail(ENOENT, "this is no workspace's mount; run the command in one");
}

int cli_default_name(struct cli *cli)
{
    bool has_name = cli->args.count >= cli->command->max_args && *cli->args.items[0] != '@';
    /* Outside a repository the command says so itself, once its words have been checked. */
    if (has_name || cli_find_repo(cli) < 0 || !cli->repo.mount)
        return 0;
    TRY(cli_connect(cli));
    int lacks = lacks_name(cli);
    if (lacks <= 0)
        return lacks;
    AUTO(workspace) struct workspace here = { 0 };
    int r = cli_workspace_here(cli, &here);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    struct strings args = { 0 };
    bool has_point = cli->args.count && *cli->args.items[0] == '@';
    strings_adopt(&args, xformat("%s%s", here.name, has_point ? cli->args.items[0] : ""));
    strings_add_all(&args,
                    cli->args.count ? (const char *const *)cli->args.items + has_point : NULL);
    strings_drop(&cli->args);
    cli->args = args;
    return 0;
}
