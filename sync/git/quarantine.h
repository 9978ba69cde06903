/* A temporary object directory in front of the host's, where the host's git can read objects that
 * came from a workspace or a remote. Whatever is in it has the id that its contents hash to, so it
 * cannot pose as an object of the host's, and a stand-in cannot get in under the id it borrows. */
#pragma once

#include <stdio.h>

#include "sync/git/objects.h"
#include "sync/git/refs.h"
#include "util/map.h"
#include "util/tempdir.h"

enum {
    /* Bounds what git may print about objects from outside: a small tree can expand for ever. */
    QUARANTINE_OUTPUT_MAX = 512 << 20,
    QUARANTINE_BLOB_MAX = 1 << 30, /* for one that has to be in memory whole */
};

/* As arguments or as lines: the commits that the user has put in the host's repository. */
#define HOST_REFS "--branches", "--tags", "--remotes"

/* It holds pointers to itself, so it must stay where it was opened. */
struct quarantine {
    const struct repo *host; /* borrowed */
    struct repo git;         /* to run git on the quarantine, with an index of its own */
    struct tempdir dir;
    size_t id_len;
    struct oid head;        /* the host's; zero if it has no commits */
    bool signs;             /* the commits that are made in it; set by the caller */
    struct strings damaged; /* the workspace's object files that were turned away */
    struct object_reader objects;
    struct map trees; /* to struct buf: those read lately, by the id that they were asked for */
    size_t tree_bytes;
};

int quarantine_open(const struct repo *repo, struct quarantine *out);
/* Deletes it, with all that was not imported. */
void quarantine_drop(struct quarantine *q);

/* Lets git also read a directory of objects that wsfs trusts, through a link of this name. With
 * "NAME/pack" it is a directory of packs. */
int quarantine_borrow(struct quarantine *q, const char *name, const char *objects);
/* Takes the host's objects out of git's sight, or brings them back. */
int quarantine_show_host(struct quarantine *q, bool shown);
/* Gives a file that was written at the top of the quarantine its place as the loose object `id`. */
int quarantine_place(struct quarantine *q, const char *name, const struct oid *id);
int quarantine_put(struct quarantine *q, const char *type, const struct buf *bytes,
                   struct oid *out);
/* Whether it has the object loose, as it does the workspace's recent ones and its own. */
bool quarantine_has_loose(const struct quarantine *q, const struct oid *id);

/* For a command that walks history, and complains of an object that it cannot read. A silent
 * status 1 is an error, unless `may_decline`. */
int quarantine_walk(struct quarantine *q, const char *const *args, bool may_decline,
                    const struct buf *input, struct buf *out);
/* For a command that prints one id. */
int quarantine_git_id(struct quarantine *q, const char *const *args, const struct buf *input,
                      struct oid *out);

/* For objects that must be there: a missing one fails as quarantine_lacks does. */
int quarantine_stream(struct quarantine *q, const struct oid *id, piece_fn *take, void *context);
/* Appends the object; -EFBIG past `limit`. */
int quarantine_read(struct quarantine *q, const struct oid *id, size_t limit, struct buf *out);
/* The tree of this id, or of this commit. It is borrowed until the next call. */
int quarantine_tree(struct quarantine *q, const struct oid *id, const struct buf **out);
/* Fails with -EBADMSG, naming the object and the files that were turned away. */
int quarantine_lacks(const struct quarantine *q, const char *what);

/* Packs the objects, if there are any, checks them as `git fsck` would, and appends the pack's
 * name. -EBADMSG if one is malformed. `out` may be NULL. */
int quarantine_pack(struct quarantine *q, const struct refs *objects, struct buf *out);
/* Appends such a pack's "pack" or "idx" file. */
int quarantine_read_pack(struct quarantine *q, const char *pack, const char *suffix,
                         struct buf *out);
/* Copies such a pack into the host's repository, durably. */
int quarantine_import(struct quarantine *q, const char *pack);
