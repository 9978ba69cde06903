/* What would be lost with a workspace. */
#pragma once

#include "client/workspace.h"
#include "sync/diff/changeset.h"

enum {
    UNMERGED_NAMED = 3 /* paths in a message */
};

/* Known secrets in the paths are redacted. */
struct unmerged {
    struct strings changed; /* files that differ from the base, sorted; ignored ones aside */
    struct strings files;   /* those of them that exist nowhere else */
    struct strings git;     /* a phrase for each branch, stash or index that holds more */
    size_t ignored;         /* ignored files that differ from the base, which no merge takes */
};

/* `view` is the workspace's present, from view_open or view_peek; give the same one to
 * workspace_remove. The checkout is that of workspace->worktree. */
int unmerged_find(struct checkout *checkout, const struct workspace *workspace, struct view *view,
                  struct unmerged *out);
void unmerged_drop(struct unmerged *unmerged);

static inline bool unmerged_any(const struct unmerged *unmerged)
{
    return unmerged->files.count || unmerged->git.count;
}

/* Appends one line: "2 changed files (README, src/a.c); 1 commit on branch side". */
void unmerged_describe(const struct unmerged *unmerged, struct buf *out);
