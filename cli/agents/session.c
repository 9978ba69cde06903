#include "cli/agents/session.h"

#include <sys/wait.h>

#include "cli/agents/detach.h"
#include "cli/agents/guest.h"
#include "cli/agents/requests.h"
#include "cli/supervise/last_agent.h"
#include "cli/supervise/notify.h"
#include "cli/supervise/quota_guard.h"
#include "cli/supervise/watcher.h"
#include "sandbox/launch/launch.h"
#include "sandbox/remote/remote.h"
#include "util/text.h"

static void explain_exec_error(const struct setup *setup, const char *program, int cause)
{
    AUTO(mem) char *name = text_safe(program);
    AUTO(mem) char *found = *program == '/' ? xstrdup(program) : process_find(program);
    AUTO(mem) char *real = found ? realpath(found, NULL) : NULL;
    if (!venue_is_host(&setup->venue))
        cli_say("cannot run %s %s%s: %s", name,
                venue_is_far(&setup->venue) ? "on " : "in the image",
                setup->venue.target.name ?: "", strerror(cause));
    else if (cause == ENOENT && real &&
             !(layout_shares(&setup->layout, found) && layout_shares(&setup->layout, real)))
        cli_say("cannot run %s: the sandbox does not see %s; to show a directory, "
                "git config --add wsfs.sandbox.share DIR",
                name, layout_shares(&setup->layout, real) ? found : real);
    else
        cli_say("cannot run %s in the sandbox: %s", name, strerror(cause));
}

static void note_start(void *context, pid_t init)
{
    struct pulse *pulse = context;
    pulse->init = init;
    if (pulse->is_detached)
        detach_report_start();
}

static int launch_far(const struct cli *cli, const struct setup *setup, const struct launch *launch,
                      const struct agent_session *session, const char *label, int *exec_error)
{
    AUTO(strings) struct strings roots = { 0 };
    setup_home_roots(setup, &roots);
    return remote_run(&(struct remote_launch){ launch, &setup->venue.target, session->workspace,
                                               cli->repo.worktree, label, &roots,
                                               setup_quota(setup), session->is_trial },
                      exec_error);
}

static int launch_session(const struct cli *cli, struct setup *setup,
                          const struct agent_session *session, const char *label,
                          struct pulse *pulse)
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

    TRY(setup->venue.image.root ? image_keep(&setup->venue.image, cli->repo.store, workspace->id)
                                : 0);

    struct request_log log = { &cli->repo, workspace->name, label, setup->has_registries, pulse };
    struct guest guest = { &cli->repo, workspace, pulse };
    struct guest_service service = guest_service(&guest);
    struct launch launch = {
        .store = cli->repo.store,
        .id = workspace->id,
        .layout = &setup->layout,
        .limits = &setup->venue.limits,
        .dir = dir,
        .argv = session->argv,
        .env = &setup->env,
        .defaults = &setup->defaults,
        .home_dirs = &setup->home_dirs,
        .git_config = buf_text(&setup->git_config),
        .proxy = { setup->policy, workspace->name, approvals, request_log_report,
                   request_log_finish, &log, &setup->forwards, .guest_service = &service,
                   .track = request_log_track },
        .say = cli_say,
        .publisher = session->publisher,
        .lifeline = session->lifeline,
        .shown = &pulse->shown,
        .started = note_start,
        .context = pulse,
    };
    int exec_error = 0;
    int status = venue_is_far(&setup->venue)
                     ? launch_far(cli, setup, &launch, session, label, &exec_error)
                     : launch_run(&launch, &exec_error);
    if (status >= 0 && exec_error)
        explain_exec_error(setup, session->argv->items[0], exec_error);
    return status;
}

/* A profile also serves other programs, which need its keys. */
static bool runs_profile(const struct setup *setup, const char *program)
{
    const char *name = path_name(program);
    VEC_EACH (agent, &setup->agents)
        if (text_equal(agent->name, name))
            return true;
    return setup->command.count && text_equal(path_name(setup->command.items[0]), name);
}

static int remember_agent(const struct cli *cli, const struct agent_session *session)
{
    if (session->lifeline >= 0 || !cli_flag(cli, "agent"))
        return 0;
    AUTO(strings) struct strings options = { 0 };
    setup_given_options(cli, &options);
    return last_agent_save(cli->repo.store, session->workspace->id, session->dir, &options);
}

int agent_session_run(struct cli *cli, struct setup *setup, const struct agent_session *session)
{
    const struct workspace *workspace = session->workspace;
    AUTO(buf) struct buf label = { 0 }, redacted = { 0 };
    text_shell_line(&label, session->argv);
    TRY(workspace_redact(cli->client, workspace->name, buf_text(&label), &redacted));
    /* A far git has no use for that, and the index would have to be sent again. */
    if (!venue_is_far(&setup->venue))
        TRY(workspace_expect_sandbox(cli->client, workspace->name, cli->repo.worktree));
    if (session->lifeline < 0)
        client_close(TAKE(cli->client));
    AUTO(own_pulse) struct own_pulse pulse = { 0 };
    TRY(pulse_begin(cli->repo.store, workspace->id, buf_text(&redacted), session->is_detached,
                    runs_profile(setup, session->argv->items[0]), &pulse));
    pulse.shared->has_profile = cli_flag(cli, "agent");
    const char *notify = config_get(&setup->config, NOTIFY_SETTING);
    struct watcher_spec watched = { &cli->repo, workspace, pulse.shared,
                                    notify && *notify ? notify : NULL };
    AUTO(watcher) struct process watcher = { 0 };
    int status = remember_agent(cli, session);
    if (status >= 0)
        status = watcher_start(&watched, &watcher);
    struct process guard = { 0 };
    if (status >= 0 && setup_quota(setup))
        status = quota_guard_start(&cli->repo, workspace, setup_quota(setup), &guard);
    if (status >= 0)
        status = launch_session(cli, setup, session, buf_text(&label), pulse.shared);
    KEEP_ERROR;
    if (quota_guard_finish(&guard))
        cli_say("ended what ran in '%s', since its private home has grown past wsfs.quota; delete "
                "files there with 'wsfs run', or raise the quota",
                workspace->name);
    pulse_end(pulse.shared, status < 0 ? EXIT_RUN_FAILED : session_exit_status(status));
    return status;
}

int session_exit_status(int status)
{
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
