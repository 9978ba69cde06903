/* What runs in a workspace's sandboxes. It needs no daemon, and touches no mount.
 *
 * STORE/private/ID holds what is a workspace's but not in its tree, and goes with the workspace:
 *   home/     the sandbox's home directory
 *   points    the mount points that wsfs has made there
 *   caches/   for each cache, what the workspace has changed in it
 *   sockets/  where the latest run made the Unix sockets that are mounted in its sandbox
 *   ports/    see ports.h
 *   runs/     a file for each run, locked for as long as its wsfs process lives */
#pragma once

#include <sys/types.h>

#include "sandbox/launch/layout.h"

/* In a cache's folder: the upper layer of its overlay. */
#define CACHE_CHANGES "changes"

/* In sockets/, with the pid of a far run: takes a port in 16 bits, and then leads to that. */
#define FAR_PORTS_SOCKET "%d-ports"

struct run_info {
    pid_t pid;               /* of the wsfs process that waits for it */
    int64_t started;         /* nanoseconds since the epoch */
    char *program;           /* without its arguments, which may hold a secret */
    pid_t init;              /* the sandbox's first process */
    uint64_t birth;          /* init's, which tells it from a later process with its number */
    struct strings forwards; /* each as "PORT TARGET" */
    bool is_far; /* `init` is then the relay to another machine, and has no network of its own */
};

struct run_list {
    struct run_info *items;
    size_t count, room;
};

/* Oldest first. `id` is the workspace's. One failed system call if nothing ever ran there. */
int runs_list(const char *store, uint64_t id, struct run_list *out);
void run_list_drop(struct run_list *list);

/* Returns a descriptor of the network that these runs share: -ESRCH if all have ended. */
int runs_open_network(const struct run_list *list);
/* Returns once nothing runs in that network; or with -1, once the far run of this process has
 * ended. */
int runs_await_end(const char *store, uint64_t id, int network, pid_t far_run);

/* Sends SIGTERM to every process in the workspace's sandboxes, and SIGKILL to what is left after
 * `grace` nanoseconds. A far run has longer, to bring its work home. Returns, once they are gone,
 * how many runs there were. */
int runs_end(const char *store, uint64_t id, int64_t grace);

/* The caller owns the path, which may not exist. */
char *runs_private_path(const char *store, uint64_t id, const char *name);
/* The same for the folder of a cache. */
char *runs_cache_path(const char *store, uint64_t id, const struct sandbox_place *cache);
/* Opens the private home, as O_PATH, and makes it if need be. */
int runs_open_home(const char *store, uint64_t id);

/* How a run makes itself known, and finds the network of the runs before it. */
struct run_slot {
    char *path; /* of runs/ */
    int dir;    /* locked from run_slot_open until run_slot_fill */
    int file;
    int network;   /* the namespace of the runs that are there, or -1 */
    char name[16]; /* of `file` */
    struct run_list others;
    bool is_far; /* for run_slot_fill */
};

#define RUN_SLOT_EMPTY ((struct run_slot){ NULL, -1, -1, -1 })

/* Waits for any run that is starting, so that two never make a network each. */
int run_slot_open(const char *store, uint64_t id, struct run_slot *slot);
/* `init` is the sandbox's first process. Afterwards slot->network is the sandbox's. */
int run_slot_enter(struct run_slot *slot, pid_t init);
/* Lets the next run start. */
int run_slot_fill(struct run_slot *slot, pid_t init, const char *program,
                  const struct strings *forwards);
void run_slot_drop(struct run_slot *slot);
