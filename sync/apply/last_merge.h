/* What the store keeps of a merge into a working tree: enough to finish it, and to revert it. */
#pragma once

#include "client/workspace.h"
#include "sync/git/repo.h"

enum last_merge_view {
    LAST_MERGE_BEFORE, /* the working tree; a revert has neither of these two */
    LAST_MERGE_AFTER,
    LAST_MERGE_OLD_BASE, /* the workspace's */
    LAST_MERGE_NEW_BASE,
    LAST_MERGE_VIEWS,
};

/* The base of another workspace, which had some of the same work. */
struct shared_base {
    char *workspace;
    uint64_t workspace_id;
    struct view *old, *new;
};

struct shared_bases {
    struct shared_base *items;
    size_t count, room;
};

void shared_bases_drop(struct shared_bases *list);
/* Gives each of those workspaces that still exists its `new` base. */
int shared_bases_move(struct client *client, const struct shared_bases *bases);

struct last_merge {
    uint64_t id; /* the log's */
    char *workspace;
    uint64_t workspace_id;
    struct view *views[LAST_MERGE_VIEWS]; /* NULL where there is none */
    struct shared_bases shared;
};

/* Stores it durably as the pending one, which has no effect yet. */
int last_merge_prepare(const struct repo *repo, struct client *client,
                       const struct last_merge *record);
/* Moves the base as the pending one says, and makes it the last. Doing that twice is harmless. */
int last_merge_finish(const struct repo *repo, struct client *client);
/* The last merge, unless it was reverted: then, or if there was none, -ENOENT. */
int last_merge_read(const struct repo *repo, struct client *client, struct last_merge *out);
/* Only for one from last_merge_read. */
void last_merge_drop(struct last_merge *record);

/* A record's workspace as a live view; *out is NULL if it has been deleted. */
int last_merge_workspace(struct client *client, const char *name, uint64_t id, struct view **out);
