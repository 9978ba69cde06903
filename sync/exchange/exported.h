/* What `merge --branch` and `push` remember of a workspace. */
#pragma once

#include "sync/exchange/export.h"

/* The workspace's files as `merge --branch` or `push` last carried them away: a path that is the
 * same there as in `now` is not unmerged work. -ENOENT if neither has happened, which costs one
 * request to find out, or if the branch has since been deleted. */
int exported_files(const struct repo *repo, struct view *now, struct view **out);
/* Records, for exported_files, that `files` is the workspace as it was carried away, in `commit`
 * of the host's repository, or with a zero one to a remote. It changes `files`. */
int exported_record(struct view *files, const struct workspace *workspace,
                    const struct oid *commit);

/* Ids kept by name for as long as the workspace lives. Forks do not inherit them, and restore does
 * not take them back. *out is zero where none was kept. */
int exported_recall(struct client *client, const struct workspace *workspace, const char *name,
                    struct oid *out);
int exported_remember(struct client *client, const struct workspace *workspace, const char *name,
                      const struct oid *id);

/* The same for a set. */
int exported_recall_all(struct client *client, const struct workspace *workspace, const char *name,
                        struct oids *out);
int exported_remember_all(struct client *client, const struct workspace *workspace,
                          const char *name, const struct oids *ids);

/* A workspace, against how it was last pushed or pulled. */
struct synced {
    struct oid ws_commit; /* zero if it never was */
    bool worked;          /* a file or a HEAD has changed since; also true if it never was */
    bool base_moved;
};

int synced_read(struct export *export, struct synced *out);
/* Notes in `workspace` that `files` is what this workspace commit holds. */
int synced_record(struct view *workspace, struct view *files, const struct oid *ws_commit);
/* Kept before the push, so that one whose answer was lost is not taken for someone else's. */
int synced_will_push(struct export *export, const struct oid *ws_commit);
/* 1 if this workspace made the workspace commit, else 0. */
int synced_was_pushed(struct export *export, const struct oid *ws_commit);

/* Pushes of comments alone make workspace commits with the same work. This gives the first of such
 * a run, which is the commit itself unless another was noted. */
int synced_first_with_work(struct client *client, const struct workspace *workspace,
                           const struct oid *ws_commit, struct oid *out);
/* A zero `first` notes nothing. */
int synced_note_same_work(struct client *client, const struct workspace *workspace,
                          const struct oid *ws_commit, const struct oid *first);
