/* A command's connection to the daemon. One thread at a time; errors come with a message.
 *
 * It goes on through a hand-over. After a crash it reaches the successor by itself, unless it holds
 * a view, or its request must not be made twice. It then gives -ECONNRESET. */
#pragma once

#include "overlay/volume/history.h"

struct client;

struct client_options {
    const char *store;    /* the store's directory */
    const char *worktree; /* the working tree that "the host" means on this connection */
    bool no_start;        /* give -ECONNREFUSED instead of starting a daemon */
    /* Both may be NULL. Progress replaces the line before, and "" ends it. */
    void (*progress)(const char *text);
    void (*notice)(const char *text);
    bool any_version; /* for client_stop, which every daemon understands */
    /* What a scan needs of the repository (sync/git/repo.h). Without them the daemon asks git. */
    const char *git_dir, *common_dir;
    const struct strings *env;
};

/* Where workspaces are mounted, which the caller owns; NULL if the environment names no place. */
char *client_mounts_directory(void);

int client_connect(const struct client_options *options, struct client **out);
/* For a process that serves a run: it starts no daemon, and shows nothing. */
int client_join(const char *store, const char *worktree, struct client **out);
/* NULL is fine. */
void client_close(struct client *client);
DEFINE_DROP(client, client_close)

pid_t client_daemon_pid(const struct client *client);
/* The keeper's pid or 0, and in words the limits of its starter that the daemon still has. */
int client_daemon_status(struct client *client, uint64_t *keeper, struct buf *limits);
/* Whether the last request failed since the daemon had ended. NULL is fine. */
bool client_is_lost(const struct client *client);
/* Returns once everything done so far is durable. */
int client_sync(struct client *client);
/* Ends the daemon, and returns once it is gone. With -ECONNRESET it may have a successor. */
int client_stop(struct client *client);
/* Has the daemon replaced by this program, and returns once that serves. */
int client_restart(struct client *client);

struct fault {
    char *workspace, *path, *text; /* the first two may be "" */
};

struct faults {
    struct fault *items;
    size_t count, room;
};

int client_fsck(struct client *client, struct faults *out);
void faults_drop(struct faults *list);
int client_gc(struct client *client, struct gc_report *out);
/* The store's directory. */
const char *client_store(const struct client *client);
