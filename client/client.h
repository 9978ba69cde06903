/* A command's connection to the daemon. One thread at a time; errors come with a message. */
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
/* NULL is fine. */
void client_close(struct client *client);
DEFINE_DROP(client, client_close)

pid_t client_daemon_pid(const struct client *client);
/* Returns once everything done so far is durable. */
int client_sync(struct client *client);
/* Ends the daemon, and returns once it is gone. */
int client_stop(struct client *client);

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
