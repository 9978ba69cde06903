/* The store: volumes, the segments that hold their contents, and the journal that they replay. */
#pragma once

#include <sys/statvfs.h>

#include "util/buf.h"

struct store;
struct tape;
struct volume;

/* What the store cannot know by itself. Called with no lock held, from any thread. */
struct store_hooks {
    void *context;
    /* Reads exactly `len` bytes of the file that `origin` describes (see volume_import). */
    int (*read_origin)(void *context, const struct buf *origin, uint64_t offset, void *data,
                       size_t len);
    /* Puts the entries of a lazy directory into the root of `into`, an empty scratch volume. */
    int (*expand)(void *context, const struct buf *origin, struct volume *into);
    /* Where changes outlive the process until they are committed, or NULL. Borrowed. */
    struct tape *tape;
};

/* Proof of a change, for memory that outlives the process. It is filled in just before the change
 * reaches the tape, so the change is made if `position` is not 0 and the tape has got that far. */
struct receipt {
    _Atomic uint64_t position;
    uint64_t inode; /* of the file that it made */
};

/* Opens the store in the directory `path`, making it if it is empty. One process at a time. */
int store_open(const char *path, const struct store_hooks *hooks, struct store **out);
/* Whether it holds all that its tape had been given. If not, the tape starts afresh. */
bool store_is_whole(struct store *store);
/* Fails where store_open evidently would. It writes nothing, so another process may have the store
 * open. */
int store_probe(const char *path);
/* Commits what is pending. Every volume must have been released. */
int store_close(struct store *store);

/* Returns once everything done so far is durable. */
int store_sync(struct store *store);
/* The same for a program's fsync; see journal_sync_quickly. */
int store_fsync(struct store *store);
/* Writes the trees out, so that the next start replays nothing older. Also done unasked. */
int store_checkpoint(struct store *store);
/* Why the store has become read-only, or NULL. */
const char *store_failure(struct store *store);
int store_statfs(struct store *store, struct statvfs *out);
/* Bytes of contents and journal written since the store was opened. */
uint64_t store_written(struct store *store);

/* The volume whose notes and links name everything else. Borrowed. */
struct volume *store_catalog(struct store *store);

struct gc_policy {
    int64_t keep_since; /* steps that ended before this time go */
    /* Old versions of disposable files stay, newest first, only up to this many bytes. */
    uint64_t disposable_budget;
    /* The same for all the old versions in one workspace; 0 for no bound. */
    uint64_t history_budget;
    /* A workspace's oldest rows go once its journal is larger than this; 0 for no bound. */
    uint64_t row_budget;
    void *context;
    /* Sets disposable[i] for each path that the volume can do without old versions of. */
    int (*classify)(void *context, struct volume *volume, const struct strings *paths,
                    bool *disposable);
    /* Hears of every origin that is still in use, some more than once. */
    void (*origin_in_use)(void *context, const struct buf *origin);
};

struct gc_report {
    uint64_t volumes, steps, bytes; /* what went */
};

/* Drops the volumes that neither the catalog's links nor a caller reach, and old history. */
int store_gc(struct store *store, const struct gc_policy *policy, struct gc_report *out);

/* Hears of one fault. `path` is NULL where it concerns no one file. */
typedef void fault_fn(void *context, const char *path, const char *fault);
/* Checks the database, and the checksum of every row. */
int store_check(struct store *store, fault_fn *report, void *context);
