/* git's refs, and the files that hold them. Bytes in, refs out: the bytes may be an agent's. Each
 * parser gives false for what it cannot understand. */
#pragma once

#include "sync/git/oid.h"

struct ref {
    char *name; /* of a stash: its message */
    struct oid id;
};

struct refs {
    struct ref *items;
    size_t count, room;
};

void refs_add(struct refs *list, const char *name, const struct oid *id);
/* For a list that is sorted by name. */
const struct ref *refs_find(const struct refs *list, const char *name);
void refs_sort(struct refs *list);
void refs_drop(struct refs *list);

/* Whether git takes this as the whole name of a ref under refs/. */
bool ref_name_valid(const char *name);

/* A loose ref: an id, or with *target set the name of another ref, which points into `text`. */
bool ref_parse(struct buf *text, struct oid *id, const char **target);
/* Appends those of packed-refs whose names are valid. */
bool refs_parse_packed(const struct buf *text, struct refs *out);
/* Appends the entries of a ref's log, oldest first, with their messages as names. */
bool refs_parse_log(const struct buf *text, struct refs *out);

/* Appends the loose ref of this name, or gives -ENOENT. */
typedef int ref_read_fn(void *context, const char *name, struct buf *out);
/* Follows HEAD. `branch` stays empty if it is detached, and *id is zero before the first commit.
 * -EBADMSG, with no message, if it makes no sense. */
int refs_resolve_head(ref_read_fn *read, void *context, const struct refs *packed,
                      struct buf *branch, struct oid *id);
