/* The variables of a transport, and of a far command. */
#pragma once

#include "sandbox/launch/launch.h"
#include "sandbox/link/control.h"
#include "sandbox/remote/target.h"

/* This process's, less the credentials: ssh may be set to pass variables on. kubectl passes none,
 * and its plugins may need them. */
void far_env_for_transport(enum target_kind kind, const struct proxy_policy *policy,
                           struct strings *out);
/* The same without a run, for the credentials that the settings name. */
void far_env_by_settings(enum target_kind kind, const struct config *config, struct strings *out);

/* Where a path of a sandbox at home, with the workspace at `top`, is on the far side. The caller
 * owns the result. */
char *far_env_translate(const struct launch *launch, const char *top,
                        const struct far_report *report, const char *value);
/* Fills `out` with the run's own variables, and beneath them those of the far side's. */
void far_env_for_command(const struct launch *launch, const char *top,
                         const struct remote_target *target, const struct far_report *report,
                         struct strings *out);
