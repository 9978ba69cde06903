/* What the files of overlay/ share.
 *
 * Every change holds the barrier shared, from storing its chunks to appending its row. Checkpoints
 * and gc hold it alone, for a moment, to see all trees as of one row. It prefers them, so no thread
 * may take it twice. */
#pragma once

#include "overlay/store/journal.h"
#include "overlay/volume/history.h"
#include "overlay/volume/items.h"
#include "util/error.h"
#include "util/idmap.h"
#include "util/thread.h"

enum {
    CATALOG_ID = 1
};

/* A volume as of one instant. It holds a reference to the root. */
struct capture {
    uint64_t id, moment, horizon;
    struct node *root;
};

struct captures {
    struct capture *items; /* by id */
    size_t count, room;
};

struct store {
    int dir;
    struct store_hooks hooks;
    struct db *db;
    struct segments *segments;
    struct space space;
    struct journal *journal;
    bool is_whole;
    uint64_t secret; /* the key of the name hashes */
    atomic_uint_fast64_t next_inode;
    struct volume *catalog;
    pthread_rwlock_t barrier;

    struct lock lock;          /* over the next three */
    VEC(struct volume *) kept; /* by id; one with no reference stays until gc */
    struct volume *scratch;    /* a list */
    uint64_t next_volume;

    struct lock checkpoint_lock; /* over the next three */
    struct captures checkpointed;
    uint64_t checkpointed_row, next_node;

    /* For gc and fsck, which go through all of the store. */
    struct lock survey_lock; /* over the next two */
    struct db *surveyor;
    uint32_t pass;

    struct lock history_lock; /* over the rest; no horizon moves meanwhile */
    struct db *reader;
    struct captures *rewound; /* while gc marks: the old trees that were made since it began */
};

struct open_file {
    uint64_t inode;
    struct open_row row;
};

struct volume {
    struct store *store;
    atomic_uint refs;
    struct volume *next, **previous;

    struct lock lock; /* over the rest */
    _Atomic uint64_t id;
    struct node *root;
    struct node *limbo; /* files with no name left; on the tape, but in no row */
    uint64_t moment;
    uint64_t horizon; /* the earliest moment that can be reached */
    uint64_t last_step;
    uint64_t changes;      /* counts them */
    struct volume *source; /* of a scratch volume: the kept one that it descends from */
    bool diverged;         /* from that one's history */
    const struct volume_watcher *watcher;
    int64_t usage;
    _Atomic uint64_t quota;

    /* While `joinable`, the rows that later writes of one step may join; see txn_commit. */
    struct open_file *open;
    int64_t open_step;
    bool joinable;
    struct buf effect, limbo_effect, path, from; /* room for the change under way */
};

static inline pthread_rwlock_t *barrier_enter(struct store *store)
{
    if (pthread_rwlock_tryrdlock(&store->barrier) != 0) {
        thread_may_block();
        pthread_rwlock_rdlock(&store->barrier);
    }
    lock_note_taking(&store->barrier, RANK_BARRIER);
    return &store->barrier;
}

static inline pthread_rwlock_t *barrier_close(struct store *store)
{
    lock_note_taking(&store->barrier, RANK_BARRIER);
    pthread_rwlock_wrlock(&store->barrier);
    return &store->barrier;
}

static inline void barrier_drop(pthread_rwlock_t **barrier)
{
    if (!*barrier)
        return;
    lock_note_release(*barrier);
    pthread_rwlock_unlock(*barrier);
}

/* volume.c */

/* Takes over the reference to `root`. With an id, which must be the highest yet, it is kept. */
struct volume *volume_new(struct store *store, uint64_t id, struct node *root);
void volume_free(struct volume *volume);
/* Borrowed, or NULL. The caller holds the store's lock, or is alone. */
struct volume *store_volume(struct store *store, uint64_t id);
/* A reference to the present root. */
struct node *volume_root(struct volume *volume);
/* Finds an inode, named or not, and the tree that holds it. The caller holds the lock. */
int volume_locate(struct volume *volume, uint64_t inode, struct attr *attr, struct node ***root);
/* Passes a result on, unless it rests on a damaged part of the tree. */
int volume_vouch(int result);

/* directory.c. The caller holds the volume's lock, or a reference to the root. */

/* -EINPROGRESS for a lazy directory; see lazy_retry. */
int dir_attr(const struct node *root, uint64_t dir, struct attr *out);
/* The position of a name, and its inode's attributes. */
int dir_find(const struct store *store, const struct node *root, uint64_t dir, const char *name,
             uint64_t *position, struct attr *out);
/* A position for a new name of `inode`. */
int dir_place(const struct store *store, const struct node *root, uint64_t dir, const char *name,
              uint64_t inode, uint64_t *position);
bool dir_is_empty(const struct node *root, uint64_t dir);

/* lazy.c */

/* -EINPROGRESS if the directory has yet to be expanded. */
int lazy_check(const struct attr *dir);
/* Call with no lock held. If *result came from lazy_check, expands that directory and returns true
 * for another try. */
bool lazy_retry(struct volume *volume, int *result);

#define EXPANDING(volume, call) \
    ({ \
        int result_; \
        do \
            result_ = (call); \
        while (lazy_retry(volume, &result_)); \
        volume_vouch(result_); \
    })

/* history.c */

/* The earliest moment that can be reached. */
uint64_t history_horizon(struct volume *volume);

/* step.c */

/* A remark is a note's row with no effect, whose name has this before it. */
#define REMARK_SIGN "@"

/* The step's number in this volume, or 0 for none. The caller holds the lock. */
int64_t step_number(struct volume *volume, struct step *step);
/* Journals the step's remarks, ahead of this row of its. */
void step_put_remarks(struct volume *volume, struct step *step, struct row row);
