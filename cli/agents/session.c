#include "cli/agents/session.h"

#include <sys/wait.h>

#include "cli/agents/guest.h"
#include "cli/agents/requests.h"
#include "sandbox/launch/launch.h"
#include "util/text.h"

static void explain_exec_error(const struct setup *setup, const char *program, int cause)
{
    AUTO(mem) char *name = text_safe(program);
    AUTO(mem) char *found = *program == '/' ? xstrdup(program) : process_find(program);
    AUTO(mem) char *real = found ? realpath(found, NULL) : NULL;
    if (cause == ENOENT && real &&
        !(layout_shares(&setup->layout, found) && layout_shares(&setup->layout, real)))
        cli_say("cannot run %s: the sandbox does not see %s; to show a directory, "
                "git config --add wsfs.sandbox.share DIR",
                name, layout_shares(&setup->layout, real) ? found : real);
    else
        cli_say("cannot run %s in the sandbox: %s", name, strerror(cause));
}

int agent_session_run(const struct cli *cli, struct setup *setup,
                      const struct agent_session *session)
{
    const struct workspace *workspace = session->workspace;
    AUTO(fd) int approvals = requests_open_approvals(&cli->repo);
    TRY(approvals);
    AUTO(mem) char *dir = path_join(cli->repo.worktree, session->dir);
    for (size_t len = strlen(dir); len > 1 && dir[len - 1] == '/'; len--)
        dir[len - 1] = '\0';
    layout_add_workspace(&setup->layout, workspace->path, cli->repo.worktree);
    env_set(&setup->env, "PWD", dir);
    env_set(&setup->env, "WSFS_NAME", workspace->name);

    AUTO(strings) struct strings warnings = { 0 };
    TRY(home_files_install(&setup->home_files, cli->repo.store, workspace->id, &warnings));
    VEC_EACH (warning, &warnings)
        cli_say("%s", *warning);

    AUTO(buf) struct buf label = { 0 };
    VEC_EACH (word, session->argv) {
        buf_puts(&label, label.len ? " " : "");
        text_shell_quote(&label, *word);
    }
    struct request_log log = { &cli->repo, workspace->name, buf_text(&label),
                               setup->has_registries };
    struct guest guest = { &cli->repo, workspace };
    struct guest_service service = guest_service(&guest);
    struct launch launch = {
        .store = cli->repo.store,
        .id = workspace->id,
        .layout = &setup->layout,
        .dir = dir,
        .argv = session->argv,
        .env = &setup->env,
        .defaults = &setup->defaults,
        .home_dirs = &setup->home_dirs,
        .git_config = buf_text(&setup->git_config),
        .proxy = { setup->policy, workspace->name, approvals, request_log_report,
                   request_log_finish, &log, &setup->forwards, .guest_service = &service },
        .say = cli_say,
        .publisher = session->publisher,
        .lifeline = session->lifeline,
    };
    int exec_error = 0, status = launch_run(&launch, &exec_error);
    if (status >= 0 && exec_error)
        explain_exec_error(setup, session->argv->items[0], exec_error);
    return status;
}

int session_exit_status(int status)
{
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
