/* A process beside a run that counts what its workspace keeps outside its tree against wsfs.quota:
 * the private home, the changes to caches, and try's output. Those are plain directories, where no
 * write can be refused. So it ends the workspace's runs if those alone grow past the quota. */
#pragma once

#include "client/workspace.h"
#include "sync/git/repo.h"

/* For a process with one thread. */
int quota_guard_start(const struct repo *repo, const struct workspace *workspace, uint64_t quota,
                      struct process *out);
/* Waits for its last count. True if it has ended the runs. */
bool quota_guard_finish(struct process *guard);
