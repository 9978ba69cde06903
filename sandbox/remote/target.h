/* Another machine, as --on and the settings wsfs.target.NAME.* describe it. */
#pragma once

#include "sync/git/config.h"

enum target_kind {
    TARGET_SSH,
    TARGET_KUBE,
    TARGET_COMMAND,
};

/* Texts are NULL where they do not apply. */
struct remote_target {
    enum target_kind kind;
    char *name;      /* as it was given, and safe to show */
    char *address;   /* ssh://HOST, kube://CONTEXT/NAMESPACE, or the command */
    char *directory; /* that holds each workspace's folder; if relative, to the account's home */
    char *image, *template;
    bool account_is_sandbox;
    uint64_t patience; /* seconds: for a pod to start, and for a lost connection to come back */
    uint64_t deadline; /* seconds that a pod may live */
};

/* `name` is a URL, or has settings. A template's path counts from `worktree`. */
int target_load(const struct config *config, const char *name, const char *worktree,
                struct remote_target *out);
void remote_target_drop(struct remote_target *target);
/* Appends kubectl and the options that choose the context and the namespace. */
void target_add_kubectl(const struct remote_target *target, struct strings *argv);
