/* A temporary object directory in front of the host's, where the host's git can read objects that
 * came from a workspace or a remote. Whatever is in it has the id that its contents hash to, so it
 * cannot pose as an object of the host's, and a stand-in cannot get in under the id it borrows. */
#pragma once

#include <stdio.h>

#include "sync/git/repo.h"
#include "sync/gitdir/gitdir.h"

enum {
    /* Bounds what git may print about objects from outside: a small tree can expand for ever. */
    QUARANTINE_OUTPUT_MAX = 512 << 20,
    QUARANTINE_BLOB_MAX = 1 << 30, /* for one that has to be in memory whole */
};

/* As arguments or as lines: the commits that the user has put in the host's repository. */
#define HOST_REFS "--branches", "--tags", "--remotes"

struct quarantine {
    const struct repo *repo; /* borrowed */
    char *path;
    size_t id_len;
    struct oid head;        /* the host's; zero if it has no commits */
    struct strings env;     /* more NAME=VALUE for git; the index is one of the quarantine's own */
    struct strings damaged; /* the workspace's object files that were turned away */
    struct process reader;
    FILE *replies;
    struct map trees; /* to struct buf: those read lately, by the id that they were asked for */
    size_t tree_bytes;
};

int quarantine_open(const struct repo *repo, struct quarantine *out);
/* Deletes it, with all that was not imported. */
void quarantine_drop(struct quarantine *q);

/* Takes in the loose objects and packs of a workspace's .git. Damaged ones are passed over: they
 * are named later if something turns out to need them. */
int gitdir_import_objects(struct quarantine *q, const struct gitdir *dir);
/* Lets git also read the packs in a directory that wsfs made itself. */
int quarantine_borrow(struct quarantine *q, const char *pack_dir);
/* And the objects of another quarantine of the same repository, which must outlive this one. */
int quarantine_share(struct quarantine *q, const struct quarantine *other);
int quarantine_put_blob(struct quarantine *q, const struct buf *bytes, struct oid *out);

/* As repo_git and repo_git_status. */
int quarantine_git(struct quarantine *q, const char *const *args, const struct buf *input,
                   struct buf *out);
int quarantine_status(struct quarantine *q, const char *const *args, const struct buf *input,
                      struct buf *out, struct buf *err);
/* For a command that prints one id. */
int quarantine_git_id(struct quarantine *q, const char *const *args, const struct buf *input,
                      struct oid *out);

struct object_info {
    struct oid id;
    char type[8];
    uint64_t size;
};

/* `name` is an id or an expression such as "ID^{commit}", on one line. -ENOENT if there is none. */
int quarantine_stat(struct quarantine *q, const char *name, struct object_info *out);

int quarantine_stream(struct quarantine *q, const struct oid *id, piece_fn *take, void *context);
/* Appends the object; -EFBIG past `limit`. */
int quarantine_read(struct quarantine *q, const struct oid *id, size_t limit, struct buf *out);
/* The tree of this id, or of this commit. It is borrowed until the next call. */
int quarantine_tree(struct quarantine *q, const struct oid *id, const struct buf **out);
/* Fails with -EBADMSG, naming the object and the files that were turned away. */
int quarantine_lacks(const struct quarantine *q, const char *what);

/* Packs the objects, checks them as `git fsck` would, and appends the pack's path without ".pack".
 * -EBADMSG if one is malformed. `objects` is not empty. */
int quarantine_pack(struct quarantine *q, const struct refs *objects, struct buf *out);
/* Appends such a pack's "pack" or "idx" file. */
int quarantine_read_pack(const char *pack, const char *suffix, struct buf *out);
/* Copies such a pack into the host's repository, durably. */
int quarantine_import(struct quarantine *q, const char *pack);
