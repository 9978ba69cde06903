/* Runs the user's wsfs.notify on the host. */
#pragma once

#include "cli/supervise/status.h"
#include "sync/git/repo.h"

#define NOTIFY_SETTING "wsfs.notify"

struct notifier {
    const struct repo *repo;
    const struct workspace *workspace;
    const char *command;
    struct process last; /* zero at first */
};

/* It does not wait for the command, whose output goes to a file, but ends the one before if that
 * takes long. The facts are in variables alone. */
void notifier_tell(struct notifier *notifier, const struct status *status);
