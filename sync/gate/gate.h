/* What may reach the host, or leave it. A merge's files, a branch's commits, a push and a pull all
 * pass here, and the gate adds what it finds to `findings`. What is held can be approved. What is
 * refused cannot. */
#pragma once

#include "sync/diff/changeset.h"
#include "sync/gitdir/repo_pair.h"
#include "sync/model/findings.h"
#include "sync/model/secret_context.h"

/* The host's side, in conflict markers; and in the name of its file beside another. */
#define GATE_HOST_LABEL "the repository"
#define GATE_HOST_SUFFIX "~the-repository"

#define GATE_REAL_VALUE "it holds the real value of a secret, which you should rotate"

#define GATE_PLACEHOLDER "it has a placeholder where your own file has the real value"

/* What --allow approved: paths as findings name them, and from the current directory. */
struct gate_approvals {
    struct map exact;     /* single paths */
    struct strings named; /* and all under them */
    struct pathspec *pathspec;
    bool everything;
};

int gate_approvals_add(struct gate_approvals *approvals, const struct repo *repo,
                       const struct strings *words);
/* As --branch takes them: a directory counts from the top too, and a bad word is passed over. */
void gate_approvals_add_loosely(struct gate_approvals *approvals, const struct repo *repo,
                                const struct strings *words);
void gate_approvals_drop(struct gate_approvals *approvals);

/* The caller sets the first three, which are borrowed. */
struct gate {
    struct checkout *checkout;
    struct findings *findings;
    struct gate_approvals *approvals; /* with NULL, what would be held is refused */

    struct scan_report report; /* of the host as it is now */
    struct secret_context secrets;
    struct standins standins;
    struct map in_git; /* for commits: tracked files that are masked by their contents, or whose
                          blobs are */
    struct gate_executables *executables;
    struct map filtered;   /* the ids of blobs that the host's own filters have just made */
    bool is_cleaned;       /* the commits have been rid of the user's uncommitted work */
    struct map restored;   /* see gate_note_restored */
    struct strings leaked; /* the paths whose changes hold a real secret */
};

/* `host` is a scan of the working tree as it is now. */
int gate_open(struct gate *gate, struct view *host);
/* For commits: scans the host itself, and learns what that scan and `inherited` withhold. */
int gate_open_for_commits(struct gate *gate, struct view *inherited);
void gate_drop(struct gate *gate);

/* Holds the path, unless it is approved. Further reasons for one path join the first. */
void gate_hold(const struct gate *gate, const char *path, const char *reason);

/* Files on their way into the working tree: `set` leads from a scan of that to the result. */
int gate_files(struct gate *gate, const struct changeset *set);
/* Holds what reaches a file or directory that the host has and ignores, only because the workspace
 * tracks it or has changed the rules. `offered` leads from the base to the workspace. */
int gate_ignored_on_host(struct gate *gate, const struct changeset *set,
                         const struct changeset *offered);
/* Holds each file of `offered` that still has a conflict which `update --markers` wrote. What
 * `concludes` that merge is also held for a deletion that is undecided, and so no change. */
int gate_unresolved(struct gate *gate, const struct changeset *offered, struct pathspec *pathspec,
                    struct view *work, bool concludes);
/* 1 if the file has the markers of such a conflict, else 0. git can write them anew with other
 * labels. */
int gate_has_markers(struct view *view, const char *path, bool any_label);
/* Holds what discards the work that the user had not committed when the workspace took it over.
 * `taken` is what the merge takes of the workspace, whose present is `work`, with renames. */
int gate_lost_work(struct gate *gate, const struct changeset *set, const struct changeset *taken,
                   struct view *work);

/* Commits that cross in any direction: no path that git must not check out, no withheld blob at a
 * path where it never stood, and no plain text where git-crypt should have encrypted it. Every
 * commit counts, since any could be checked out. */
int gate_commits_crossing(struct gate *gate, struct repo_pair *pair, const struct refs *commits);
/* That, and the rules for files, for commits that enter the host's repository. It also reports the
 * user's own uncommitted work that they hold. */
int gate_commits(struct gate *gate, struct repo_pair *pair, const struct refs *commits);
/* The blob is the parent commit's secret file with an edit, whose text was `masked`. At that path
 * it passes for what it is. */
void gate_note_restored(struct gate *gate, const char *path, const struct oid *id,
                        const struct buf *masked);

/* Objects on their way to or from a remote: refuses each that is a secret file or holds a known
 * value. `advice` ends the reason for the former. */
int gate_objects(struct gate *gate, struct repo_pair *pair, const struct refs *objects,
                 const char *advice);

/* Whether the host's blob of this id holds something that a workspace's stand-in lacks. */
bool gate_withholds(const struct gate *gate, struct repo_pair *pair, const struct oid *id);
/* The host's hidden file, or masked file with values in it, at this path; else NULL. */
const struct scan_finding *gate_host_secret(const struct gate *gate, const char *path);
/* Whether a file with these bytes must stay on this machine: the rules would hide it or mask
 * anything in it, or it is an untracked secret that workspaces may read. */
bool gate_keeps_home(const struct gate *gate, const char *path, const struct buf *bytes);
