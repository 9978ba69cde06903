/* What has moved HEAD in one checkout of a workspace, or had git rewrite its files, since its base
 * was stored. The journal says so. For steps that it no longer keeps, or that ran on another
 * machine or in the workspace from which this one was forked, git's reflog stands in. */
#pragma once

#include "sync/base/footing.h"
#include "sync/gitdir/repo_pair.h"

enum move_kind {
    MOVE_COMMIT,   /* HEAD went to a new commit, and the files stayed: a commit or an amend */
    MOVE_IN_PLACE, /* the same to a commit that was there: a soft or mixed reset */
    MOVE_CARRYING, /* the files went with HEAD: a switch, a hard reset, a rebase or a merge */
    MOVE_UNSURE,   /* one of the last two */
    MOVE_RESTORE,  /* wsfs put HEAD and the files back */
    /* In the rest HEAD stayed. */
    MOVE_STASH,
    MOVE_RESET,      /* a hard reset, or a merge that was aborted */
    MOVE_FILES,      /* any other git that wrote files */
    MOVE_UNFINISHED, /* one that still holds the lock on its index */
    MOVE_UNDO,       /* wsfs put files back */
};

struct move {
    enum move_kind kind;
    struct oid from, to;
    struct oid merging; /* MERGE_HEAD before it */
    bool by_update;     /* only the reflog gives this */

    /* For the caller to work out. */
    bool keeps_line;   /* the files kept all that they had: HEAD went on to a descendant, or no file
                          changed */
    bool keeps_anchor; /* a restore that takes back only the workspace's own commits */

    /* Only the journal gives these. */
    struct view *before, *after;
    bool wrote_index;
    struct map paths; /* the files that it changed, from the top of the workspace */
};

struct moves {
    struct move *items; /* oldest first */
    size_t count, room;
};

int moves_read(const struct repo_pair *pair, const struct footing *footing, struct moves *out);
void moves_drop(struct moves *list);

/* 1 if by the .git's own account nothing has happened since then but ordinary commits, of which
 * *first is the oldest; else 0. It does not read the journal. */
int moves_are_plain(const struct repo_pair *pair, const struct footing *footing, struct oid *first);
bool moves_only_commit(const struct moves *moves);

/* Adds to `heads` each commit from which an update took HEAD to one of them, or to an ancestor. If
 * the update replayed its commits, their copies stand for them. */
int moves_add_superseded(struct repo_pair *pair, struct oids *heads);

/* Notes the present of this .git as the point to read from. */
int moves_mark(const struct gitdir *dir, struct footing *footing);

/* The commits whose changes the files have although HEAD may have left them behind, given that they
 * had those of `anchor` at first. `replaced` gets those that HEAD's own commit stands for. */
void moves_carried(const struct moves *moves, const struct oids *anchor, bool unsure_carries,
                   struct oids *carried, struct oids *replaced);
