/* Workspaces, as a command sees them. */
#pragma once

#include "client/view.h"

enum {
    WORKSPACE_NAME_MAX = 200,
    WORKSPACES_MAX = 10000,
};

/* Links that the daemon gives every workspace. */
#define LINK_BASE "base" /* what it is compared with; a fork inherits it, a merge moves it */
#define LINK_FORKED_FROM \
    "origin" /* the state that it was forked from, which may have an origin too */

/* In the catalog, followed by NAME/NANOSECONDS: a workspace as it was when it was removed. */
#define LINK_REMOVED "removed/"

struct workspace {
    char *name;
    char *parent;   /* the workspace that it was forked from, or "" */
    char *worktree; /* the working tree that it came from and merges into */
    char *path;     /* where it mounts */
    uint64_t id;    /* never reused, unlike the name */
    int64_t created;
    uint64_t size; /* bytes beyond its origin; only workspace_list fills this in */
    bool mounted;
    bool read_only;
    struct strings writable; /* globs; none means everything */
};

struct workspaces {
    struct workspace *items;
    size_t count, room;
};

void workspace_drop(struct workspace *workspace);
void workspaces_drop(struct workspaces *list);

/* -EINVAL, with the reason, for a bad name. `what` is "workspace name" or "label". */
int workspace_check_name(const char *name, const char *what);

/* -ENOENT if there is none. */
int workspace_get(struct client *client, const char *name, struct workspace *out);
/* Oldest first. */
int workspace_list(struct client *client, struct workspaces *out);

struct fork_request {
    struct strings names; /* all are made, from one instant, or none; -EEXIST if one is taken */
    const char *from;     /* NAME or NAME@POINT; NULL for the host */
    const char *rev;      /* with the host: tracked files from this commit */
    struct view *tree;    /* instead of those: this tree, which must have its LINK_BASE */
    const char *at;       /* the mount point, or with several names the directory for them */
    bool read_only;
    struct strings writable;
    bool advise; /* give notice of what a person should know of a new workspace */
};

/* Makes and mounts the workspaces, durably. */
int workspace_fork(struct client *client, const struct fork_request *request,
                   struct workspaces *out);
/* The same for a trial: a workspace of that tree which no list shows, and which the daemon removes
 * when this connection ends, however it does. */
int workspace_fork_trial(struct client *client, const char *name, struct view *tree,
                         struct workspace *out);
/* Mounts it if it is not mounted. */
int workspace_mount(struct client *client, const char *name, struct workspace *out);
/* Asks nothing about unmerged work. -EBUSY if the mount is in use, unless `force`. With `seen`, the
 * view that the caller judged, -EAGAIN if the workspace has changed since. */
int workspace_remove(struct client *client, const char *name, bool force, struct view *seen);
/* With a NULL label one is chosen. Appends the label to `out`. */
int workspace_snapshot(struct client *client, const char *name, const char *label, struct buf *out);

struct snapshot {
    char *label;
    uint64_t moment;
    uint64_t serial; /* their order; only in the daemon */
    uint64_t step;   /* the last to have written by then, or 0 if none is kept */
};

struct snapshots {
    struct snapshot *items;
    size_t count, room;
};

/* Oldest first. */
int workspace_snapshots(struct client *client, const char *name, struct snapshots *out);
void snapshots_drop(struct snapshots *list);

/* Until workspace_end_step or the end of the connection, what this process writes through the
 * mount, and the notes, links and events of this connection, are one new step. The command line is
 * redacted by the daemon. */
int workspace_begin_step(struct client *client, const char *name, const char *kind,
                         const char *command);
/* Makes it durable. *number, if wanted, is 0 if the step did nothing. */
int workspace_end_step(struct client *client, uint64_t *number);
/* Adds an event to the open step. The text is redacted by the daemon. */
int workspace_record(struct client *client, enum event_kind event, const char *text);

/* Appends a command line as the journal would keep it. */
int workspace_redact(struct client *client, const char *name, const char *text, struct buf *out);

/* Ends the step of the process that has made a request from this TCP port, unless a mark has it. */
int workspace_split_step(struct client *client, const char *name, uint16_t port);

/* For the child of a daemon that is ending: has the pages that were dirtied through mmap written to
 * these workspaces. Takes over the socket, on which that daemon needs no greeting. */
int workspaces_flush(int socket, const struct strings *names);

/* Counts what the workspace keeps outside its tree against wsfs.quota, in the place of the last
 * such figure. */
int workspace_charge(struct client *client, const char *name, uint64_t bytes);

/* Prepares the workspace's index for git in a sandbox that shows it at this path. */
int workspace_expect_sandbox(struct client *client, const char *name, const char *path);
