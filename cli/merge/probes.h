/* Running one check on many trees, each in the sandbox of a trial workspace. */
#pragma once

#include "cli/agents/job.h"

struct prober {
    const struct cli *cli;
    const char *command;
    uint64_t timeout;       /* seconds; 0 for none */
    struct strings options; /* for the sandbox */
    char *outputs;          /* the directory for what the checks print */
    int lock;               /* on that directory; start with -1 */
};

/* Fails if no sandbox can start. The outputs are kept with the workspace, and replace those of
 * earlier probers that have ended. */
int prober_open(struct prober *prober, const struct workspace *workspace);
void prober_drop(struct prober *prober);

struct probe {
    struct view *tree; /* the caller sets these two, and the probe owns them */
    char *label;       /* names the output's file */

    char *output; /* its path */
    struct job_result ended;
    struct strings lost; /* files that the trial lacked, since gc had taken their contents */
};

void probe_drop(struct probe *probe);
/* Runs them all at once, and releases their trees. An error means that one could not run. */
int probes_run(const struct prober *prober, struct probe *probes, size_t count);
