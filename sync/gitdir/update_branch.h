/* The last part of gitdir_update: moving one checkout's branch and index. */
#pragma once

#include "sync/gitdir/repo_pair.h"
#include "sync/gitdir/write.h"

struct branch_move {
    struct repo_pair *pair; /* borrowed, and open */
    struct oid commit;      /* which may be where the branch is */
    struct oid merging;     /* with it, a merge of this commit is left under way */
    struct refs objects;    /* that the workspace lacks */
    struct buf index;
};

struct branch_moves {
    struct branch_move *items;
    size_t count, room;
};

void branch_move_drop(struct branch_move *move);
void branch_moves_drop(struct branch_moves *list);

/* -EAGAIN, with the reason, if they have to stay where they are. */
int branch_move_write(const struct gitdir_writer *writer, const struct branch_move *move);

/* The subject of an update's merge, by which it is known later. The caller owns it. */
#define BRANCH_MERGE_SUBJECT "Merge the repository's commit "
char *branch_merge_message(const struct oid *host);

/* What HEAD's reflog says of an update. */
#define BRANCH_REFLOG_MESSAGE "pull: wsfs update"
