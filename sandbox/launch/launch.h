/* One command in a workspace's sandbox, from start to end. */
#pragma once

#include "sandbox/launch/layout.h"
#include "sandbox/launch/publish.h"
#include "sandbox/launch/run_limits.h"
#include "sandbox/proxy/proxy.h"

struct launch {
    const char *store;
    uint64_t id; /* the workspace's */
    struct sandbox_layout *layout;
    const struct run_limits *limits;
    const char *dir;
    const struct strings *argv;
    struct strings *env;            /* the proxy's variables are added to it */
    const struct strings *defaults; /* and then these, as by environment_add_defaults */
    const struct strings *home_dirs;
    const char *git_config;
    struct proxy_spec proxy;              /* less its entrances and its answers */
    void (*say)(const char *format, ...); /* for warnings */
    struct publisher *publisher;
    /* -1, or a descriptor whose input or hang-up ends the run. Such a run is part of another
     * command, and leaves it the keyboard. */
    int lifeline;
    _Atomic uint64_t *shown; /* counts the pieces of output to its terminal */
    /* Called once the command runs, with the sandbox's first process. */
    void (*started)(void *context, pid_t init);
    void *context;
};

/* The command gets this process's stdin, stdout, stderr and signals, and the process must have one
 * thread. Returns its status, as from waitpid, once nothing of the sandbox is left. *exec_error is
 * the errno of a command that could not be executed, or 0. */
int launch_run(const struct launch *launch, int *exec_error);
