/* What the store keeps of a merge into a working tree: enough to finish it, and to revert it. */
#pragma once

#include "client/workspace.h"
#include "sync/git/repo.h"

enum record_view {
    RECORD_BEFORE, /* the working tree; a revert has neither of these two */
    RECORD_AFTER,
    RECORD_OLD_BASE, /* the workspace's */
    RECORD_NEW_BASE,
    RECORD_VIEWS,
};

struct record {
    uint64_t id; /* the intent's */
    char *workspace;
    uint64_t workspace_id;
    struct view *views[RECORD_VIEWS]; /* NULL where there is none */
};

/* Stores it durably as the pending one, which has no effect yet. */
int record_prepare(const struct repo *repo, struct client *client, const struct record *record);
/* Moves the base as the pending one says, and makes it the last. Doing that twice is harmless. */
int record_finish(const struct repo *repo, struct client *client);
/* The last merge, unless it was reverted: then, or if there was none, -ENOENT. */
int record_last(const struct repo *repo, struct client *client, struct record *out);
/* Only for one from record_last. */
void record_drop(struct record *record);

/* The record's workspace as a live view; *out is NULL if it has been deleted. */
int record_workspace(struct client *client, const struct record *record, struct view **out);
