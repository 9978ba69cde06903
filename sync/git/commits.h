/* Commits and trees in a quarantine. A zero id stands for no commit, or the empty tree. */
#pragma once

#include "sync/git/quarantine.h"
#include "sync/git/tree_edit.h"

/* Adds a line for git's --stdin: the commit and its history, or with `exclude` none of that. */
void revs_add(struct buf *revs, const struct oid *id, bool exclude);

void revs_add_all(struct buf *revs, const struct oids *ids, bool exclude);

enum commits_except {
    EXCEPT_NONE,
    EXCEPT_HOST,      /* what the host's HEAD, branches, tags and remote branches reach */
    EXCEPT_HOST_PAST, /* and what its reflogs do */
};

/* Appends the commits, oldest first, with their subjects as names. */
int commits_list(struct quarantine *q, const struct buf *revs, enum commits_except except,
                 struct refs *out);
/* Appends every object that the commits need, with a path as its name where it has one. Fails as
 * quarantine_lacks does unless all are there. */
int commits_objects(struct quarantine *q, const struct buf *revs, enum commits_except except,
                    struct refs *out);
/* 1 or 0: whether `commit` is `tip` or one of its ancestors, and whether the host's refs reach it.
 * One that does not exist is neither. */
int commits_contain(struct quarantine *q, const struct oid *tip, const struct oid *commit);
int commits_on_host(struct quarantine *q, const struct oid *commit);
/* Appends the short name of the oldest of the host's refs that reaches it, if there is any. */
int commits_holder(struct quarantine *q, const struct oid *commit, struct buf *out);
/* Both take ids out of the set: those of no commit here, and those that another one reaches. The
 * rest keep their order. */
int commits_keep_present(struct quarantine *q, struct oids *commits);
int commits_reduce(struct quarantine *q, struct oids *commits);
/* Replaces *out, which may be either set, with the best ancestors that the two sets share. */
int commits_bases(struct quarantine *q, const struct oids *tips, const struct oids *others,
                  struct oids *out);
/* One of those, for two commits. *out is zero if they share none. */
int commits_ancestor(struct quarantine *q, const struct oid *a, const struct oid *b,
                     struct oid *out);
int commits_tree(struct quarantine *q, const struct oid *commit, struct oid *out);
/* By the user, or by "wsfs" where git knows no name. Zero and repeated parents are dropped. */
int commits_make(struct quarantine *q, const struct oid *tree, const struct oid *parents,
                 size_t count, const char *message, struct oid *out);
/* The error for a git that was to sign a commit, and failed with `code`. */
int commits_not_signed(int code);
/* A commit that only serves to ask git a question. It costs no process. */
int commits_scaffold(struct quarantine *q, const struct oid *tree, const struct oids *parents,
                     struct oid *out);
/* A commit of `tree` on `parent`, or the parent itself if it has that tree already. */
int commits_extend(struct quarantine *q, const struct oid *parent, const struct oid *tree,
                   const char *message, struct oid *out);
/* Merges two commits into a tree. Returns 1, or 0 where they conflict: then the tree has markers,
 * and the paths are appended. */
int commits_merge(struct quarantine *q, const struct oid *ours, const struct oid *theirs,
                  struct oid *out, struct strings *conflicts);
/* The same from a given base. Each of the three may be a tree. */
int commits_merge_from(struct quarantine *q, const struct oid *base, const struct oid *ours,
                       const struct oid *theirs, struct oid *out, struct strings *conflicts);
/* One commit that stands for several bases, as in git's own merges; zero for none. */
int commits_virtual(struct quarantine *q, const struct oids *commits, struct oid *out);

/* What each commit does that none of its parents had done. The old side is the first parent's. */
int commits_edits(struct quarantine *q, const struct refs *commits, struct tree_edits *out);
/* Either may be a commit or a tree. */
int commits_tree_diff(struct quarantine *q, const struct oid *from, const struct oid *to,
                      struct tree_edits *out);
/* Appends the entries of a commit's or a tree's top; with a `name`, only that one. */
int tree_list(struct quarantine *q, const struct oid *id, const char *name, struct tree_edits *out);
/* The mode of what `path` names in a commit or a tree, or 0; *id is zero then. */
int tree_lookup(struct quarantine *q, const struct oid *root, const char *path, struct oid *id);
/* The tree of `from` with the edits. */
int tree_edit(struct quarantine *q, const struct oid *from, const struct tree_edits *edits,
              struct oid *out);

/* Replaces *tree by one that has these files as `source` does. */
int tree_take(struct quarantine *q, const struct oid *source, const struct strings *paths,
              struct oid *tree);
