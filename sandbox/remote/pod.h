/* A run's pod, through kubectl. */
#pragma once

#include "sandbox/launch/run_limits.h"
#include "sandbox/remote/target.h"

struct pod_spec {
    const struct remote_target *target;
    const char *name, *workspace;
    const char *top;  /* where the workspace is to stand */
    const char *home; /* the user's, or NULL */
    const struct run_limits *limits;
};

/* Also sees to the namespace's policy, which denies such pods all traffic. */
int pod_create(const struct pod_spec *spec);
/* Returns once it runs. -ECANCELED when `stop` is readable. `say` tells of a long wait. */
int pod_await(const struct remote_target *target, const char *name, int stop,
              void (*say)(const char *format, ...));
/* -ESRCH, with the cause, if the cluster says that it is gone or will never run again. */
int pod_check(const struct remote_target *target, const char *name);
int pod_delete(const struct remote_target *target, const char *name);
