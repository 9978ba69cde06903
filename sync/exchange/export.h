/* What `merge --branch` and `push` share: a workspace on its way into commits. */
#pragma once

#include "client/workspace.h"
#include "sync/diff/changeset.h"
#include "sync/gate/secrets.h"

struct carry {
    const struct repo *repo;
    const struct workspace *workspace;
    struct findings *findings;
    bool leaves_machine; /* then no file that a secret rule covers is taken, whoever wrote it */

    /* Filled in by carry_begin. */
    struct view *now;
    struct checkout *checkout;
    struct heritage heritage;
    struct guard guard;
    struct changeset changes; /* since the inherited scan */
    struct map left;          /* the paths among those that stay behind */
};

int carry_begin(struct carry *carry, struct client *client);
void carry_drop(struct carry *carry);

/* Notes that the workspace's change at this path, if it has one, stays behind. A NULL reason says
 * nothing to the user. */
void carry_leave(struct carry *carry, const char *path, const char *reason);
/* Records what has not stayed behind as delivered; see delivery_record. */
int carry_finish(struct carry *carry, const struct oid *commit);
/* Adds a note for each branch and stash that stays in the workspace. */
int carry_note_git_work(struct carry *carry);
/* Adds one for a merge or a rebase that is half done there. */
void carry_note_busy(struct carry *carry, const struct repo_pair *pair);
/* True for the top and for submodules. The changes in a nested repository stay behind. */
bool carry_takes_checkout(struct carry *carry, const struct scan_layout_checkout *checkout);

/* Appends the paths in this checkout at which the workspace's files may differ from its commit,
 * apart from the user's uncommitted work that it has not touched. */
int carry_changed_paths(struct carry *carry, struct repo_pair *pair, struct strings *out);
/* Appends the paths of that work. */
int carry_inherited_paths(struct carry *carry, struct repo_pair *pair, struct strings *out);

/* Appends the edits that make the commit `onto` agree with `files` at these paths, as `git add`
 * would store them. Secrets, ignored files and what is absent by design are passed over. */
int carry_capture(struct carry *carry, struct repo_pair *pair, struct view *files,
                  const struct oid *onto, const struct strings *paths, struct tree_edits *out);
/* The blob that git would make of a file or link. `path` is from the top of the working tree. */
int carry_blob(struct carry *carry, struct view *files, const char *path, const struct attr *attr,
               struct buf *out);
/* view_stat, with a zero *out where there is no regular file or link. */
int carry_stat(struct view *files, const char *path, struct attr *out);
