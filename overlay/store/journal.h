/* Rows on their way to the database.
 *
 * Rows are committed in order, in groups, and the segments are synced before each group, unless
 * the group carries a copy of the few bytes that are new there. So after a crash the journal is a
 * prefix of what was appended, and every chunk that it names is there.
 *
 * A commit that finds the disk full is tried again later. Any other failure leaves the state of the
 * disk unknown, so the journal stops for good and the store is read-only. */
#pragma once

#include "overlay/store/row.h"
#include "overlay/store/segments.h"
#include "overlay/store/space.h"
#include "overlay/store/store.h"

struct journal;
struct store;
struct tape;

struct journal_parts {
    struct db *db; /* all three are borrowed */
    struct segments *segments;
    struct space *space;
    /* Called on the journal's thread, with no lock held, once replay would take too long. */
    int (*checkpoint)(struct store *store);
    struct store *store;
    /* Called in the same way once the tape is long; see spool_renew. */
    uint64_t (*renew_tape)(struct store *store);
};

struct journal *journal_new(const struct journal_parts *parts);
/* Puts what the last groups carried back into the segments. Call it before anything else. */
int journal_recover(struct journal *journal);
/* Goes on after the row `last`; `replayed` is the weight of the rows since the last checkpoint. */
void journal_place(struct journal *journal, uint64_t last, uint64_t replayed);
/* Starts committing. From now on all that is queued also goes to the tape, which is borrowed and
 * may be NULL; see spool.h. */
int journal_start(struct journal *journal, struct tape *tape);
/* Stops the thread and commits what is left. */
int journal_close(struct journal *journal);

/* Call with no lock held before a change that adds `bytes` to the store, or 0 for one that only
 * takes away. It waits while too much is unsynced. */
int journal_admit(struct journal *journal, uint64_t bytes);

/* Names a row that is still queued. Zero names none. */
struct open_row {
    uint64_t group;
    size_t index;
};

/* What goes to the tape in one step with a change, but into no row. */
struct aside {
    uint64_t volume;
    struct value limbo;      /* an effect on its files that have no name */
    struct receipt *receipt; /* or NULL */
};

/* Copies the rows, numbers them, and returns the last number. They are committed together. `tail`
 * is that of the last effect; see effect_join. `open` and `aside` may be NULL. */
uint64_t journal_append(struct journal *journal, const struct row *rows, size_t count, size_t tail,
                        struct open_row *open, const struct aside *aside);
/* Adds an effect to a queued row. False if it has left the queue, or is large enough. */
bool journal_extend(struct journal *journal, struct open_row open, struct value effect, size_t tail,
                    const struct aside *aside);
/* For a change that has no row. */
void journal_set_aside(struct journal *journal, const struct aside *aside);
uint64_t journal_tape_end(struct journal *journal);
/* For a change that a read-only store makes in memory alone. No successor can go on from there. */
void journal_give_up_tape(struct journal *journal);

struct step_row {
    uint64_t volume, number;
    const char *workspace, *kind, *command;
    uint32_t pid;
};

/* Copies it. It replaces an earlier one of that number. */
void journal_add_step(struct journal *journal, const struct step_row *step);

/* Returns once everything appended so far is durable. */
int journal_sync(struct journal *journal);
/* The same for a writer who may well ask again soon: a small group takes one sync, not two. */
int journal_sync_quickly(struct journal *journal);
/* The same, but at once if this row has been committed. */
int journal_sync_row(struct journal *journal, uint64_t row);
uint64_t journal_last_row(struct journal *journal);
/* The weight of the rows appended since the start. */
uint64_t journal_written(struct journal *journal);
/* What a row counts towards the bounds on the queue and on replay. */
uint64_t journal_weigh(const struct row *row);

/* Runs `work` in a transaction of its own, between commits. It may be run again. */
int journal_transact(struct journal *journal, int (*work)(void *context, struct db *db),
                     void *context);
/* Tells that a checkpoint holds everything up to the time when journal_written was `written`. */
void journal_checkpointed(struct journal *journal, uint64_t written);
/* Runs a statement with these two parameters until it gives no row, each time in a transaction of
 * its own, so that commits get their turn. 1 if it gave any. */
int journal_repeat(struct journal *journal, enum query_id id, uint64_t first, uint64_t second);
/* Gives the database's unused pages back to the disk. */
int journal_shrink(struct journal *journal);

/* Makes the store read-only. The first reason stays. */
void journal_fail(struct journal *journal, const char *reason);
const char *journal_failure(struct journal *journal);
