/* What Claude Code sends to its WorktreeCreate and WorktreeRemove hooks. */
#pragma once

#include "util/buf.h"

/* Zero is empty. */
struct hook_input {
    char *name; /* to create: one that a workspace may have */
    char *path; /* to remove: an absolute one */
    char *dir;  /* where the harness is, or NULL */
};

/* Fails unless it is "create" or "remove". */
int hook_check_action(const char *action);
int hook_input_parse(const char *action, const char *json, size_t len, struct hook_input *out);
void hook_input_drop(struct hook_input *input);
