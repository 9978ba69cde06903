/* A tracked file that is masked by its contents, on its way into the host's commits. Only values
 * that a parent commit has already go back into it, so a branch never gains a secret. */
#pragma once

#include "sync/exchange/export.h"

/* Stores `text`, which has placeholders, with the real values of the blob among `parents` that
 * suits it best. It holds the path where that is not the whole story. */
int unmask_blob(struct export *export, struct repo_pair *pair, const char *path,
                const struct oids *parents, const struct buf *text, struct oid *out);
/* Replaces each of the workspace's commits in `tips` by a copy in whose history every such file has
 * its values. A commit that needs no change keeps its id. */
int unmask_commits(struct export *export, struct repo_pair *pair, struct oid *tips, size_t count);
