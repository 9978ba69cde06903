/* The store and its workspaces, as the daemon has them open. Safe from any thread. */
#pragma once

#include <stdatomic.h>

#include "client/workspace.h"
#include "daemon/custody.h"
#include "fs/mount.h"
#include "sync/scan/scanner.h"
#include "util/error.h"
#include "util/map.h"
#include "util/thread.h"

/* An open workspace. Up to `writers`, it does not change once others can find it. */
struct ws {
    struct registry *registry;
    atomic_uint refs;
    char *name, *parent, *worktree;
    char *at;     /* the mount point that the user chose, or "" */
    bool made_at; /* wsfs made that directory */
    int64_t created;
    bool read_only;
    struct strings writable;
    bool trial;        /* see trials.h */
    const void *owner; /* of a trial: the session that made it, if this daemon had that */
    pid_t maker;       /* of a trial: that session's process, and when that started */
    uint64_t maker_started;
    struct volume *volume;
    struct writers *writers;
    atomic_bool at_home;    /* `worktree` was seen to have this store */
    bool recorded, removed; /* in the catalog; under change_lock */

    struct lock lock;    /* over the rest; who changes the next three holds change_lock too */
    struct mount *mount; /* NULL, or perhaps one whose session has ended */
    char *path;          /* of that mount */
    struct tape_map *memo;
    unsigned borrowers; /* who use those without the lock */
    pthread_cond_t given_back;
};

struct registry {
    char *path;
    struct store *store;
    struct scanner *scanner;
    /* The daemon's, for mounts. */
    struct custody *custody;
    struct slots *slots;
    const char *limits; /* those of its starter that it still has, in words */
    /* Held while a workspace is made, mounted, unmounted or removed, or gets a snapshot. */
    struct lock change_lock;
    struct lock gc_lock;
    _Atomic(char *) complaint; /* of the automatic gc, for the next command */
    atomic_bool has_garbage;
    atomic_bool has_orphans; /* trials that outlived their connection, but not their maker */
    atomic_uint_fast64_t written_at_gc;

    struct lock lock;
    struct map by_name;
};

/* `tape` is as in struct store_hooks. */
int registry_open(const char *path, struct tape *tape, struct registry **out);
/* Nothing may be mounted, and nobody may hold a workspace. */
int registry_close(struct registry *registry);

/* A new workspace that nobody can find yet. It takes the strings of `fields` and a reference to its
 * volume. */
struct ws *ws_new(struct registry *registry, const struct ws *fields);
struct ws *ws_ref(struct ws *ws);
void ws_unref(struct ws *ws);
DEFINE_DROP(ws, ws_unref)

/* Holds a reference to each. */
struct ws_list {
    struct ws **items;
    size_t count, room;
};

void ws_list_drop(struct ws_list *list);

/* -ENOENT, with the message for a person, if there is none. */
int registry_find(struct registry *registry, const char *name, struct ws **out);
/* Oldest first. The caller owns the list. */
struct ws_list registry_list(struct registry *registry);

/* The caller of these two holds change_lock. Both are durable when they return. */

/* Adds all or none. */
int registry_add(struct registry *registry, const struct ws_list *list);
/* With its snapshots, and all else that is kept for it. */
int registry_delete(struct registry *registry, struct ws *ws);
