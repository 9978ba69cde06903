#include "cli/agents/tell.h"

#include "cli/agents/detach.h"
#include "cli/agents/session.h"
#include "cli/options.h"
#include "cli/supervise/detached.h"
#include "cli/supervise/last_agent.h"
#include "cli/supervise/status.h"
#include "cli/supervise/tmux.h"
#include "util/io.h"
#include "util/text.h"

/* A run starts where the person stands, so this moves the process. */
static int run_detached(struct cli *run, const struct workspace *workspace,
                        const struct strings *argv, const char *dir)
{
    AUTO(mem) char *on_host = path_join(run->repo.worktree, dir);
    AUTO(mem) char *in_mount = path_join(workspace->path, dir);
    TRY(tmux_check());
    if (chdir(on_host) < 0 && chdir(in_mount) < 0)
        return fail_cause(errno, "cannot enter the directory in which the agent ran");
    strings_add_all(&run->rest, (const char *const *)argv->items);
    client_close(TAKE(run->client));
    int failure = detach_start(run, workspace);
    return failure > 0 ? fail(ECHILD, "the agent did not start") : failure;
}

/* `run` is the command line of the last session. Returns a status as from waitpid. */
static int run_again(struct cli *run, const struct last_agent *last, const char *prompt,
                     bool detaches)
{
    const char *name = run->args.items[0];
    TRY(cli_connect_to(run, name, NULL));
    AUTO(setup) struct setup setup = { 0 };
    TRY(setup_load(run, &setup));
    bool has_person = detaches || (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO));
    struct strings *argv = (has_person && setup.resume.count) || !setup.resume_batch.count
                               ? &setup.resume
                               : &setup.resume_batch;
    if (!argv->count)
        return fail(ENOENT,
                    "the profile '%s' has no command to resume with; set wsfs.agent.%s.resume",
                    last->profile, last->profile);
    strings_add(argv, prompt);
    setup_warn(&setup);
    AUTO(workspace) struct workspace workspace = { 0 };
    TRY(workspace_mount(run->client, name, &workspace));
    AUTO(publisher) struct publisher publisher = { 0 };
    cli_say("resuming %s in '%s'", last->profile, name);
    if (detaches)
        return run_detached(run, &workspace, argv, last->dir);
    return agent_session_run(
        run, &setup, &(struct agent_session){ &workspace, argv, last->dir, &publisher, -1 });
}

static int resume(const struct cli *cli, const char *name, const struct last_agent *last,
                  const char *prompt)
{
    AUTO(strings) struct strings words = { 0 };
    strings_add_all(&words, ARGV("wsfs", "run", name));
    strings_add_all(&words, (const char *const *)last->options.items);
    AUTO(cli) struct cli run = { 0 };
    TRY(options_parse(&run, words.items));
    AUTO(fd) int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (output < 0 || (cli->json && dup2(STDERR_FILENO, STDOUT_FILENO) < 0))
        return fail_cause(errno, "cannot redirect the agent's output");
    int status = run_again(&run, last, prompt, cli_flag(cli, "detach"));
    dup2(output, STDOUT_FILENO);
    return status;
}

int agent_tell(const struct cli *cli, const struct workspace *workspace, const char *prompt,
               struct told *out)
{
    const char *store = cli->repo.store, *name = workspace->name;
    *out = (struct told){ 0 };
    TRY(detached_is_live(store, workspace->id));
    AUTO(status) struct status status = { 0 };
    TRY(status_of_runs(store, workspace->id, &status));
    bool is_live = status_is_live(&status);
    /* The Enter after the text would answer it. */
    if (is_live && status.asks)
        return fail(EBUSY, "the agent in '%s' asks a question; answer it in 'wsfs attach %s'", name,
                    name);
    AUTO(last_agent) struct last_agent last = { 0 };
    int found = last_agent_read(store, workspace->id, &last);
    /* A detached server beside an agent that has ended is not the one to tell. */
    if (is_live && status.is_detached && (status.may_be_agent || found == -ENOENT))
        return detached_send(store, workspace->id, prompt);
    if (is_live && status.may_be_agent)
        return fail(EBUSY,
                    "the agent in '%s' runs in another terminal; ask it there to run "
                    "'wsfs comments'",
                    name);
    TRY(found);
    int ended = resume(cli, name, &last, prompt);
    TRY(ended);
    *out = (struct told){ true, session_exit_status(ended) };
    return 0;
}
