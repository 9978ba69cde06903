/* What a run may see and reach, from the user's settings and the command line. */
#pragma once

#include "cli/cli.h"
#include "cli/setup/home_files.h"
#include "cli/setup/profiles/agent.h"
#include "cli/setup/venue.h"
#include "sandbox/launch/layout.h"
#include "sandbox/proxy/forward.h"
#include "sandbox/proxy/policy.h"
#include "sync/git/config.h"

/* For every command that starts a sandbox. */
// clang-format off
#define SETUP_OPTIONS \
    { "agent", 0, "PROFILE", "Set up for claude, codex, opencode, gemini or aider" }, \
    { "allow-host", 0, "RULE", "Allow requests: [METHODS] HOST[:PORT][/PATH]" }, \
    { "registry", 0, "MANAGER", "Allow downloads by npm, pip, uv, go, cargo, maven or gradle" }, \
    { "forward", 0, "SERVICE", "Reach PORT, PORT:HOST:HOSTPORT or a socket, by any protocol" }, \
    { "env", 'e', "NAME[=VALUE]", "Pass a variable in, as it is" }, \
    { "image", 0, "IMAGE", "Run in an image, a tar of a root filesystem, or devcontainer" }, \
    { "on", 0, "TARGET", "Run on ssh://HOST, kube://CONTEXT/NAMESPACE or a named target" }, \
    { "account-is-sandbox", 0, NULL, "Over SSH, run unconfined if there is no bubblewrap" }, \
    { "memory", 0, "SIZE", "Limit the memory of the command and its children" }, \
    { "cpus", 0, "COUNT", "Limit their processor time to that of so many cores" }, \
    { "pids", 0, "COUNT", "Limit their processes and threads" }
// clang-format on

/* Zero is empty. */
struct setup {
    struct config config;
    struct venue venue;
    struct proxy_policy *policy;
    struct forwards forwards;
    bool has_registries;
    struct sandbox_layout layout; /* without the workspace */
    struct strings env;
    struct strings defaults;  /* as for environment_add_defaults */
    struct strings home_dirs; /* relative to the private home */
    struct home_files home_files;
    struct agents agents;
    struct strings command;              /* the profile's, for when none is given */
    struct strings resume, resume_batch; /* with a terminal, and without; a prompt follows */
    struct buf git_config;
    struct strings warnings;
};

/* Needs cli->repo, and no workspace. Any bad setting is an error. */
int setup_load(const struct cli *cli, struct setup *setup);
void setup_warn(const struct setup *setup);
void setup_drop(struct setup *setup);
/* Appends the SETUP_OPTIONS that were given, as words for another command. */
void setup_given_options(const struct cli *cli, struct strings *out);
/* Fails, with advice, if the command is to run on this machine and no sandbox can start here. */
int setup_probe(const struct setup *setup);
/* Appends the parts of the private home that hold what wsfs has put there for the agent. */
void setup_home_roots(const struct setup *setup, struct strings *out);
/* wsfs.quota, or 0 if there is none. A malformed one is for the daemon to name. */
uint64_t setup_quota(const struct setup *setup);
