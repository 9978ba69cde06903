#include "cli/merge/check.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/eventfd.h>

#include "cli/agents/job.h"
#include "cli/setup/project.h"
#include "util/io.h"

static const int endings[] = { SIGINT, SIGTERM, SIGHUP };
static int interrupted = -1;

static void on_signal(UNUSED int number)
{
    int saved = errno;
    uint64_t one = 1;
    UNUSED ssize_t written = write(interrupted, &one, sizeof one);
    errno = saved;
}

/* The daemon removes it if this process is killed. */
static int fork_trial(struct client *client, const char *name, struct view *result,
                      struct workspace *out)
{
    AUTO(view) struct view *tree = NULL;
    TRY(view_copy(result, &tree));
    TRY(view_set_link(tree, LINK_BASE, result));
    return workspace_fork_trial(client, name, tree, out);
}

static int run_in_trial(struct check *check, struct view *result)
{
    const struct cli *cli = check->cli;
    uint32_t random;
    TRY(io_random(&random, sizeof random));
    AUTO(mem) char *name = xformat("check-%08" PRIx32, random);
    AUTO(workspace) struct workspace trial = { 0 };
    TRY(fork_trial(cli->client, name, result, &trial));
    project_note_path(cli);
    struct job job = { .workspace = name,
                       .argv = ARGV("sh", "-c", check->command),
                       .in = PROCESS_NULL,
                       .out = STDERR_FILENO,
                       .err = STDERR_FILENO,
                       .cancel = &interrupted };
    struct job_result ended = { 0 };
    int r = job_run(&cli->repo, &job, &ended);
    AUTO(mem) char *cause = xstrdup(r < 0 ? error_text(r) : "");
    workspace_remove(cli->client, name, true, NULL);
    if (r < 0)
        return fail(r, "cannot run the check, so nothing was merged: %s", cause);
    check->status = ended.status;
    return 0;
}

int check_run(void *context, struct view *result)
{
    struct check *check = context;
    AUTO(fd) int event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (event < 0)
        return fail_cause(errno, "cannot run the check");
    /* Ctrl-C ends the check, and the trial workspace still goes. */
    interrupted = event;
    struct sigaction before[COUNT(endings)];
    struct sigaction ours = { .sa_handler = on_signal, .sa_flags = SA_RESTART };
    for (size_t i = 0; i < COUNT(endings); i++)
        if (sigaction(endings[i], NULL, &before[i]) == 0 && before[i].sa_handler != SIG_IGN)
            sigaction(endings[i], &ours, NULL);
    int r = run_in_trial(check, result);
    for (size_t i = 0; i < COUNT(endings); i++)
        sigaction(endings[i], &before[i], NULL);
    eventfd_t signals;
    if (eventfd_read(event, &signals) == 0)
        return fail(EINTR, "the check was interrupted, and nothing was merged");
    TRY(r);
    if (check->status)
        cli_say("the check failed with status %d", check->status);
    return check->status == 0;
}
