/* One command in a workspace's sandbox, with the user's settings, for other commands to call. */
#pragma once

#include "cli/cli.h"

struct job {
    const char *workspace;      /* it must exist, and is mounted if need be */
    const char *const *argv;    /* for a command line: { "sh", "-c", line, NULL } */
    const char *dir;            /* relative to the top of the workspace; NULL for the top */
    const char *const *env;     /* more NAME=VALUE, or NULL */
    const char *const *options; /* from setup_given_options, or NULL */
    /* Descriptors to lend, or PROCESS_NULL. What the command writes to a terminal is relayed. */
    int in, out, err;
    uint64_t timeout; /* seconds; 0 for none */
    /* The job ends when this descriptor is readable or hung up; nothing is read. NULL for none. */
    const int *cancel;
    /* If set, all that the command writes is one step of the journal, under this command line. */
    const char *step;
    /* If set, `out` and `err` are one pipe instead, and this is called whenever it has input. */
    int (*drain)(void *context, int fd);
    void *context;
    bool is_trial; /* the workspace goes after the job, and so does its copy on another machine */
};

struct job_result {
    int status; /* the exit status, or 128 plus the signal */
    bool timed_out, cancelled;
    int64_t elapsed; /* nanoseconds */
    uint64_t step;   /* with job->step: its number, or 0 if nothing was written */
};

/* Returns once every process of the job is gone; they also end if the caller dies. An error means
 * that nothing ran. It changes no signal's handling and has its own connection to the daemon, so
 * several threads may call it at once. */
int job_run(const struct repo *repo, const struct job *job, struct job_result *out);
