#include "overlay/store/journal.h"

#include <stdio.h>

#include "overlay/store/effect.h"
#include "overlay/store/spool.h"
#include "util/error.h"
#include "util/thread.h"

#define COMMIT_INTERVAL (100 * MILLISECOND)
#define RETRY_INTERVAL SECOND

enum {
    ROW_WEIGHT = 100,
    ROW_BYTES_MAX = 256 << 10, /* a row grows no further by coalescing */
    QUEUE_EAGER = 2 << 20,     /* this much is committed without waiting for the interval */
    QUEUE_MAX = 32 << 20,
    UNSYNCED_MAX = 1 << 30,
    REPLAY_MAX = 32 << 20,
    LOG_MAX = 4 << 20,
    TAPE_SLACK = 512 << 10,
};

struct queued_row {
    struct row row;
    char *names;
    struct buf effect;
    size_t tail;
    uint64_t reach; /* the last row that comes before a part of this one, or belongs with it */
};

struct group {
    VEC(struct queued_row) rows;
    VEC(struct step_row) steps;
    uint64_t weight;
};

struct journal {
    struct journal_parts parts;
    pthread_t thread;
    bool started;

    /* The thread's own. The tape is renewed at one position, and then starts at another once a
     * group is committed. */
    uint64_t renew_at, renewed_from, renewed_group;

    struct lock commit_lock; /* over the database, and changes to these four */
    struct group taken;      /* out of the queue, but not yet committed */
    _Atomic uint64_t committed_group, committed_row;
    uint64_t carried;    /* records from STATE_CARRIED on */
    atomic_uint waiting; /* threads in journal_sync that have yet to get that lock */

    struct lock lock; /* over the rest */
    pthread_cond_t wake;
    struct group queue;
    struct tape *tape;
    uint64_t group; /* the number that the queue will be committed under */
    uint64_t last_row;
    bool work_waits, closing;

    atomic_uint_fast64_t written, committed, checkpointed; /* weights of rows */
    atomic_uint_fast64_t synced_data;
    _Atomic(char *) failure;
};

static void group_drop(struct group *group)
{
    VEC_FREE(&group->rows, queued, free(queued->names), buf_drop(&queued->effect));
    VEC_FREE(&group->steps, step, free((char *)step->workspace), free((char *)step->kind),
             free((char *)step->command));
    *group = (struct group){ 0 };
}

void journal_fail(struct journal *journal, const char *reason)
{
    LOCKED(&journal->lock);
    if (journal->failure)
        return;
    /* A successor's sync would succeed, although the kernel may have dropped the pages. */
    if (journal->tape) {
        spool_put_failure(journal->tape, reason);
        spool_finish(journal->tape, NULL);
    }
    journal->failure = xstrdup(reason);
    fprintf(stderr, "the store is now read-only: %s\n", reason);
}

const char *journal_failure(struct journal *journal)
{
    return journal->failure;
}

static int check_writable(struct journal *journal)
{
    const char *failure = journal->failure;
    return failure ? fail(EROFS, "the store is read-only: %s; see 'wsfs fsck'", failure) : 0;
}

/* Passes on an error that leaves the store as it was, and stops the journal at any other. */
static int judge(struct journal *journal, int r)
{
    if (r >= 0 || r == -ENOSPC || r == -EBUSY)
        return r;
    journal_fail(journal, error_text(r));
    return check_writable(journal);
}

static int attempt(struct db *db, int (*work)(void *, struct db *), void *context)
{
    int r = db_begin(db);
    if (r >= 0)
        r = work(context, db);
    if (r >= 0)
        r = db_commit(db);
    if (r < 0)
        db_rollback(db);
    return r;
}

static int transact(struct journal *journal, int (*work)(void *, struct db *), void *context)
{
    struct db *db = journal->parts.db;
    assert_locked(&journal->commit_lock);
    TRY(check_writable(journal));
    int r = attempt(db, work, context);
    if (r == -ENOSPC) {
        space_spend_reserve(journal->parts.space);
        r = db_fold_log(db, false);
        if (r >= 0 || r == -ENOSPC)
            r = attempt(db, work, context);
    }
    return judge(journal, r);
}

int journal_transact(struct journal *journal, int (*work)(void *context, struct db *db),
                     void *context)
{
    LOCKED(&journal->commit_lock);
    return transact(journal, work, context);
}

static int write_step(struct db *db, const struct step_row *step)
{
    AUTO(query) struct query query = DB_QUERY(db, Q_STEP_PUT, step->volume, step->number);
    query_text(&query, step->workspace);
    query_text(&query, step->kind);
    query_text(&query, step->command);
    query_number(&query, step->pid);
    return query_step(&query);
}

struct commit {
    struct group *group;
    uint64_t carried; /* before it */
    bool carries;     /* else the segments are synced */
    struct buf contents;
};

static void commit_drop(struct commit *commit)
{
    buf_drop(&commit->contents);
}

static int write_group(void *context, struct db *db)
{
    const struct commit *commit = context;
    struct group *group = commit->group;
    if (commit->carries && commit->contents.len)
        TRY(record_write(db, Q_STATE_PUT, STATE_CARRIED + commit->carried, &commit->contents));
    if (!commit->carries && commit->carried)
        TRY(DB_RUN(db, Q_STATE_DELETE_FROM, STATE_CARRIED));
    VEC_EACH (step, &group->steps)
        TRY(write_step(db, step));
    if (!group->rows.count)
        return 0;
    uint64_t reach = 0, last = group->rows.items[group->rows.count - 1].row.seq;
    /* The new rows replace any that the table has under their numbers. */
    TRY(DB_RUN(db, Q_ROWS_DELETE_BETWEEN, group->rows.items[0].row.seq, last));
    VEC_EACH (queued, &group->rows) {
        reach = MAX(reach, queued->reach);
        queued->row.more = queued->row.seq < reach;
        queued->row.effect = (struct value){ (uint8_t *)queued->effect.data, queued->effect.len };
        TRY(row_write(db, Q_ROW_ADD, &queued->row));
    }
    AUTO(buf) struct buf record = { 0 };
    wire_put(&record, last);
    return record_write(db, Q_STATE_PUT, STATE_LAST_ROW, &record);
}

static bool is_empty(const struct group *group)
{
    return !group->rows.count && !group->steps.count;
}

static int commit_group(struct journal *journal, struct group *group, bool may_carry)
{
    struct segments *segments = journal->parts.segments;
    TRY(check_writable(journal));
    uint64_t data = segments_written(segments);
    AUTO(commit) struct commit commit = { group, journal->carried };
    commit.carries = may_carry && segments_copy_recent(segments, &commit.contents);
    /* After a failed sync the kernel may have dropped the pages, so there is no second try. */
    int r = commit.carries ? 0 : segments_sync(segments);
    if (r < 0)
        journal_fail(journal, error_text(r));
    journal->synced_data = data;
    r = transact(journal, write_group, &commit);
    if (r < 0 && commit.carries)
        segments_doubt(segments);
    TRY(r);
    journal->carried = commit.carries ? commit.carried + (commit.contents.len > 0) : 0;
    return 0;
}

/* Syncs the segments, so that the database need carry nothing. */
static int unburden(struct journal *journal)
{
    LOCKED(&journal->commit_lock);
    return journal->carried && !journal->failure
               ? commit_group(journal, &(struct group){ 0 }, false)
               : 0;
}

int journal_recover(struct journal *journal)
{
    uint64_t last;
    TRY(query_answer(DB_QUERY(journal->parts.db, Q_STATE_LAST), &last));
    for (; STATE_CARRIED + journal->carried <= last; journal->carried++) {
        AUTO(buf) struct buf contents = { 0 };
        TRY(record_read(journal->parts.db, Q_STATE_GET, STATE_CARRIED + journal->carried,
                        &contents));
        TRY(segments_restore(journal->parts.segments, &contents));
        journal->work_waits = true;
    }
    return 0;
}

static int commit_taken(struct journal *journal, bool may_carry)
{
    TRY(is_empty(&journal->taken) ? 0 : commit_group(journal, &journal->taken, may_carry));
    journal->committed += journal->taken.weight;
    if (journal->taken.rows.count)
        journal->committed_row = journal->taken.rows.items[journal->taken.rows.count - 1].row.seq;
    journal->committed_group++;
    group_drop(&journal->taken);
    return 0;
}

static void wake_thread(struct journal *journal)
{
    if (!journal->work_waits || journal->queue.weight >= QUEUE_EAGER)
        pthread_cond_signal(&journal->wake);
    journal->work_waits = true;
}

/* On a small disk, a checkpoint has to fit into the reserve. */
static uint64_t replay_bound(const struct journal *journal)
{
    return MIN(REPLAY_MAX, MAX(journal->parts.space->size * 2, LOG_MAX / 16));
}

static void fold_long_log(struct journal *journal)
{
    assert_locked(&journal->commit_lock);
    struct db *db = journal->parts.db;
    if (!journal->failure && db_log_bytes(db) >= MIN(LOG_MAX, replay_bound(journal) / 4))
        judge(journal, db_fold_log(db, false));
}

static int sync_groups(struct journal *journal, bool may_carry)
{
    lock_take(&journal->lock);
    uint64_t wanted = journal->group - is_empty(&journal->queue);
    lock_release(&journal->lock);
    if (journal->committed_group >= wanted)
        return 0;
    thread_may_block();
    journal->waiting++;
    LOCKED(&journal->commit_lock);
    journal->waiting--;
    /* A run of fsyncs outpaces the thread, and a log that grows takes twice as long to sync. */
    if (may_carry)
        fold_long_log(journal);
    while (journal->committed_group < wanted) {
        if (is_empty(&journal->taken)) {
            LOCKED(&journal->lock);
            journal->taken = journal->queue;
            journal->queue = (struct group){ 0 };
            journal->group++;
        }
        TRY(commit_taken(journal, may_carry));
    }
    return 0;
}

int journal_sync(struct journal *journal)
{
    return sync_groups(journal, false);
}

int journal_sync_quickly(struct journal *journal)
{
    /* A successor finds the rows of a commit whose sync failed, and has none left to commit. */
    TRY(check_writable(journal));
    return sync_groups(journal, true);
}

int journal_sync_row(struct journal *journal, uint64_t row)
{
    return journal->committed_row >= row ? 0 : journal_sync(journal);
}

static void tidy(struct journal *journal)
{
    uint64_t bound = replay_bound(journal);
    if (journal->committed >= journal->checkpointed + bound) {
        int r = journal->parts.checkpoint(journal->parts.store);
        if (r < 0) {
            fprintf(stderr, "no checkpoint: %s\n", error_text(r));
            journal->checkpointed = journal->committed - bound / 2;
        }
    }
    LOCKED(&journal->commit_lock);
    fold_long_log(journal);
}

static void forget_committed(struct journal *journal)
{
    LOCKED(&journal->commit_lock);
    LOCKED(&journal->lock);
    if (!journal->renewed_from || journal->committed_group < journal->renewed_group)
        return;
    tape_forget(journal->tape, journal->renewed_from);
    journal->renewed_from = 0;
}

/* It syncs nothing itself, but waits for the next commit. */
static void shorten_tape(struct journal *journal)
{
    if (!journal->tape || journal->failure)
        return;
    forget_committed(journal);
    if (journal->renewed_from || journal_tape_end(journal) < journal->renew_at)
        return;
    journal->renewed_from = journal->parts.renew_tape(journal->parts.store);
    lock_take(&journal->lock);
    uint64_t end = tape_end(journal->tape);
    journal->renew_at = end + (end - journal->renewed_from) + TAPE_SLACK;
    journal->renewed_group = journal->group - is_empty(&journal->queue);
    lock_release(&journal->lock);
    forget_committed(journal);
}

/* Sleeps without a timer while there is nothing to do. False when the journal closes. */
static bool await_work(struct journal *journal, bool retry)
{
    LOCKED(&journal->lock);
    while (!retry && !journal->work_waits && !journal->closing)
        pthread_cond_wait(&journal->wake, &journal->lock.mutex);
    int64_t deadline = clock_steady() + (retry ? RETRY_INTERVAL : COMMIT_INTERVAL);
    while (!journal->closing && (retry || journal->queue.weight < QUEUE_EAGER) &&
           thread_wait_until(&journal->wake, &journal->lock.mutex, deadline))
        continue;
    journal->work_waits = false;
    return !journal->closing;
}

static void *commit_loop(void *context)
{
    struct journal *journal = context;
    for (bool retry = false; await_work(journal, retry);) {
        retry = journal_sync(journal) < 0 && !journal->failure;
        if (retry)
            continue;
        unburden(journal); /* on a full disk that can wait */
        tidy(journal);
        shorten_tape(journal);
    }
    return NULL;
}

struct journal *journal_new(const struct journal_parts *parts)
{
    struct journal *journal = xmalloc(sizeof *journal);
    *journal = (struct journal){ .parts = *parts,
                                 .commit_lock = LOCK_INIT(RANK_COMMIT),
                                 .lock = LOCK_INIT(RANK_LAST),
                                 .wake = PTHREAD_COND_INITIALIZER,
                                 .group = 1 };
    return journal;
}

void journal_place(struct journal *journal, uint64_t last, uint64_t replayed)
{
    journal->committed_row = journal->last_row = last;
    journal->written = replayed;
    journal->committed = replayed;
}

int journal_start(struct journal *journal, struct tape *tape)
{
    journal->tape = tape;
    if (tape && journal->failure) {
        spool_put_failure(tape, journal->failure);
        spool_finish(tape, NULL);
    }
    journal->renew_at = tape ? tape_start(tape) + TAPE_SLACK : 0;
    TRY(thread_start(&journal->thread, "journal", commit_loop, journal));
    journal->started = true;
    return 0;
}

int journal_close(struct journal *journal)
{
    if (!journal)
        return 0;
    lock_take(&journal->lock);
    journal->closing = true;
    pthread_cond_signal(&journal->wake);
    lock_release(&journal->lock);
    if (journal->started)
        pthread_join(journal->thread, NULL);
    int r = journal_sync(journal);
    if (r >= 0 && journal->started)
        unburden(journal);
    group_drop(&journal->taken);
    group_drop(&journal->queue);
    free(journal->failure);
    free(journal);
    return r;
}

int journal_admit(struct journal *journal, uint64_t bytes)
{
    assert_unlocked(RANK_BARRIER);
    TRY(check_writable(journal));
    /* Read in this order, neither difference can be negative. */
    uint64_t committed = journal->committed, synced = journal->synced_data;
    uint64_t queued = journal->written - committed;
    if (queued > QUEUE_MAX || segments_written(journal->parts.segments) - synced > UNSYNCED_MAX)
        TRY(journal_sync(journal));
    /* A row is written to the log and to the database, and so are the nodes that it changed. */
    return bytes ? space_admit(journal->parts.space, bytes, 4 * queued) : 0;
}

uint64_t journal_weigh(const struct row *row)
{
    return ROW_WEIGHT + row->effect.len + strlen(row->path) + strlen(row->from);
}

static void add_weight(struct journal *journal, uint64_t weight)
{
    journal->queue.weight += weight;
    journal->written += weight;
    wake_thread(journal);
}

uint64_t journal_append(struct journal *journal, const struct row *rows, size_t count, size_t tail,
                        struct open_row *open, const struct aside *aside)
{
    LOCKED(&journal->lock);
    if (journal->tape) {
        spool_put_rows(journal->tape, journal->last_row + 1, rows, count, tail);
        spool_finish(journal->tape, aside);
    }
    for (const struct row *row = rows; row < rows + count; row++) {
        size_t path_size = strlen(row->path) + 1, from_size = strlen(row->from) + 1;
        struct queued_row queued = { *row, xmalloc(path_size + from_size), .tail = tail };
        queued.reach = journal->last_row + (rows + count - row);
        queued.row.seq = ++journal->last_row;
        queued.row.path = memcpy(queued.names, row->path, path_size);
        queued.row.from = memcpy(queued.names + path_size, row->from, from_size);
        buf_add(&queued.effect, row->effect.data, row->effect.len);
        VEC_PUSH(&journal->queue.rows, queued);
        add_weight(journal, journal_weigh(row));
    }
    if (open)
        *open = (struct open_row){ journal->group, journal->queue.rows.count - 1 };
    return journal->last_row;
}

bool journal_extend(struct journal *journal, struct open_row open, struct value effect, size_t tail,
                    const struct aside *aside)
{
    LOCKED(&journal->lock);
    if (open.group != journal->group)
        return false;
    struct queued_row *queued = &journal->queue.rows.items[open.index];
    size_t before = queued->effect.len;
    if (before + effect.len > ROW_BYTES_MAX)
        return false;
    if (journal->tape) {
        spool_put_join(journal->tape, queued->row.seq, queued->row.volume, effect, tail);
        spool_finish(journal->tape, aside);
    }
    queued->reach = journal->last_row;
    effect_join(&queued->effect, &queued->tail, effect, tail);
    add_weight(journal, MAX(queued->effect.len, before) - before);
    return true;
}

void journal_set_aside(struct journal *journal, const struct aside *aside)
{
    if (!aside->limbo.len)
        return;
    LOCKED(&journal->lock);
    if (!journal->tape)
        return;
    spool_finish(journal->tape, aside);
    wake_thread(journal);
}

uint64_t journal_tape_end(struct journal *journal)
{
    LOCKED(&journal->lock);
    return tape_end(journal->tape);
}

void journal_give_up_tape(struct journal *journal)
{
    LOCKED(&journal->lock);
    if (journal->tape)
        tape_give_up(journal->tape);
}

void journal_add_step(struct journal *journal, const struct step_row *step)
{
    struct step_row copy = *step;
    copy.workspace = xstrdup(step->workspace);
    copy.kind = xstrdup(step->kind);
    copy.command = xstrdup(step->command);
    LOCKED(&journal->lock);
    if (journal->tape) {
        spool_put_step(journal->tape, journal->last_row, step);
        spool_finish(journal->tape, NULL);
    }
    VEC_PUSH(&journal->queue.steps, copy);
    add_weight(journal, ROW_WEIGHT + strlen(copy.command));
}

uint64_t journal_last_row(struct journal *journal)
{
    LOCKED(&journal->lock);
    return journal->last_row;
}

uint64_t journal_written(struct journal *journal)
{
    return journal->written;
}

void journal_checkpointed(struct journal *journal, uint64_t written)
{
    journal->checkpointed = written;
}

struct piece {
    enum query_id id;
    const uint64_t *numbers;
    size_t count;
    int rows;
};

static int run_piece(void *context, struct db *db)
{
    struct piece *piece = context;
    return piece->rows = query_run(db_query(db, piece->id, piece->numbers, piece->count));
}

static int run_pieces(struct journal *journal, struct piece piece)
{
    for (int any = 0;; any = 1) {
        /* A mutex would go straight back to this thread. */
        if (journal->waiting)
            usleep(1000);
        LOCKED(&journal->commit_lock);
        TRY(transact(journal, run_piece, &piece));
        if (!piece.rows)
            return any;
        TRY(judge(journal, db_fold_log(journal->parts.db, false)));
    }
}

int journal_repeat(struct journal *journal, enum query_id id, uint64_t first, uint64_t second)
{
    return run_pieces(journal, (struct piece){ id, (const uint64_t[]){ first, second }, 2 });
}

int journal_shrink(struct journal *journal)
{
    TRY(run_pieces(journal, (struct piece){ Q_VACUUM }));
    LOCKED(&journal->commit_lock);
    return judge(journal, db_fold_log(journal->parts.db, true));
}
