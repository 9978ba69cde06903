/* What `merge --branch` and `push` share: a workspace on its way into commits. */
#pragma once

#include "sync/base/base.h"
#include "sync/gate/gate.h"
#include "sync/merge/selection.h"

struct export
{
    const struct workspace *workspace;
    struct gate gate;    /* export_begin opens it */
    bool leaves_machine; /* then no file that a secret rule covers is taken, whoever wrote it */
    const struct selection *selection; /* an instant, and what of it to take; or NULL */

    /* Filled in by export_begin. */
    struct view *now;
    struct base base;
    struct work_rules *rules;

    struct changeset changes;         /* since the inherited scan */
    struct secret_rules *given_rules; /* of the inherited scan, once they are needed */
    struct map left;                  /* the paths among those that stay behind */
};

int export_begin(struct export *export, struct client *client);
void export_drop(struct export *export);

/* Notes that the workspace's change at this path, if it has one, stays behind. A NULL reason says
 * nothing to the user. */
void export_leave(struct export *export, const char *path, const char *reason);
/* Records what has not stayed behind as delivered; see exported_record. */
int export_finish(struct export *export, const struct oid *commit);
/* Adds a note for each branch and stash, and for what only its own rules ignore, that stays in the
 * workspace. */
int export_note_git_work(struct export *export);
/* Adds one for a rebase or the like that is half done there. A branch concludes a merge. */
void export_note_busy(struct export *export, const struct repo_pair *pair);
/* True for the top and for submodules. The changes in a nested repository stay behind. */
bool export_takes_checkout(struct export *export, const struct scan_layout_checkout *checkout);

/* Appends the paths in this checkout at which the workspace's files may differ from its commit,
 * apart from the user's uncommitted work that it has not touched. */
int export_changed_paths(struct export *export, struct repo_pair *pair, struct strings *out);
/* Appends the paths of that work. */
int export_inherited_paths(struct export *export, struct repo_pair *pair, struct strings *out);

/* Appends the edits that make the commit `onto` agree with `files` at these paths, as `git add`
 * would store them. Secrets, ignored files and what is absent by design are passed over. */
int export_capture(struct export *export, struct repo_pair *pair, struct view *files,
                   const struct oid *onto, const struct strings *paths, struct tree_edits *out);

/* One such path, at which `old` is a secret file in the commit, or the host has one. */
int export_capture_masked(struct export *export, struct repo_pair *pair, struct view *files,
                          const struct tree_edit *old, struct tree_edits *out);
