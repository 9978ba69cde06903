/* `wsfs hook` in a sandbox, which can hold no other workspace: a git worktree stands in for one. */
#pragma once

/* Reads the hook's input from stdin. Returns the exit status, or a negative errno. */
int worktrees_run_hook(const char *action);
