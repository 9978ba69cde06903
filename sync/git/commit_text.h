/* One commit object: reading its header, and writing a copy of it elsewhere in history. */
#pragma once

#include "sync/git/quarantine.h"

struct commit_text {
    struct buf bytes;
    struct oid tree;
    struct oids parents;
    const char *message; /* points into the bytes */
    bool is_signed;
};

int commit_text_read(struct quarantine *q, const struct oid *id, struct commit_text *out);
void commit_text_drop(struct commit_text *commit);

/* A commit with the same author and message. Unless the quarantine signs, it has the same committer
 * too, so that a copy which is put back in its first place has its first id. */
int commit_text_copy(struct quarantine *q, const struct commit_text *commit, const struct oid *tree,
                     const struct oids *parents, struct oid *out);
