/* The part of a checkout's history that its workspaces get. */
#pragma once

#include "sync/history/pack_set.h"
#include "sync/scan/git_checkout.h"

struct host_refs {
    struct buf packed;       /* the text of packed-refs */
    struct strings symbolic; /* pairs: a ref's name, and the text of its file */
};

/* Reads the branches and tags. `spec` comes with its id_len, its history and the tips that are no
 * refs, HEAD first, and gets the other tips and its shallow commits. */
int host_refs_read(const struct git_checkout *git, struct pack_set_spec *spec,
                   struct host_refs *out);
void host_refs_drop(struct host_refs *refs);
