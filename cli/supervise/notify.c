#include "cli/supervise/notify.h"

#include <poll.h>
#include <signal.h>
#include <sys/syscall.h>

#include "sandbox/launch/runs.h"
#include "util/io.h"
#include "util/text.h"

enum {
    PATIENCE_MS = 5000,
    TASK_MAX = 1000,
};

static void finish(struct process *last)
{
    if (!last->pid)
        return;
    AUTO(fd) int handle = (int)syscall(SYS_pidfd_open, last->pid, 0);
    if (handle < 0 || poll(&(struct pollfd){ handle, POLLIN, 0 }, 1, PATIENCE_MS) <= 0)
        kill(-last->pid, SIGKILL);
    process_wait(last);
}

void notifier_tell(struct notifier *notifier, const struct status *status)
{
    const struct repo *repo = notifier->repo;
    AUTO(mem) char *cut = xformat("%.*s", TASK_MAX, status->task), *task = text_safe(cut);
    AUTO(mem) char *number = xformat("%d", status->exit_status);
    AUTO(strings) struct strings env = { 0 };
    env_copy(&env, NULL);
    env_set(&env, "WSFS_NAME", notifier->workspace->name);
    env_set(&env, "WSFS_REPOSITORY", repo->worktree);
    env_set(&env, "WSFS_STATE", status_state_name(status->state));
    env_set(&env, "WSFS_WAITS_FOR", status_waits_for(status) ?: "");
    env_set(&env, "WSFS_EXIT_STATUS", status->exit_status == PULSE_NO_STATUS ? "" : number);
    env_set(&env, "WSFS_TASK", task);

    finish(&notifier->last);
    AUTO(mem) char *path = runs_private_path(repo->store, notifier->workspace->id, "notify.log");
    AUTO(fd) int log = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    struct process_spec spec = { ARGV("/bin/sh", "-c", notifier->command), env.items,
                                 repo->worktree, .new_session = true };
    process_start(&spec, PROCESS_NULL, MAX(log, PROCESS_NULL), MAX(log, PROCESS_NULL),
                  &notifier->last);
}
