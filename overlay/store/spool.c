#include "overlay/store/spool.h"

#include "overlay/store/checkpoint.h"
#include "overlay/store/effect.h"

/* A newer daemon reads an older one's tape; see HAND_OVER_FORMAT. */
enum record {
    RECORD_ROWS,
    RECORD_JOIN,
    RECORD_STEP,
    RECORD_LIMBO,
    RECORD_FAILURE,
};

static void put_numbers(struct tape *tape, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        tape_put(tape, numbers[i]);
}

#define PUT_NUMBERS(tape, ...) \
    put_numbers(tape, (const uint64_t[]){ __VA_ARGS__ }, COUNT(((const uint64_t[]){ __VA_ARGS__ })))

void spool_put_rows(struct tape *tape, uint64_t first, const struct row *rows, size_t count,
                    size_t tail)
{
    PUT_NUMBERS(tape, RECORD_ROWS, first, count, tail);
    for (const struct row *row = rows; row < rows + count; row++) {
        PUT_NUMBERS(tape, row->volume, row->step + 1, row->time, row->pid, row->op);
        tape_put_text(tape, row->path);
        tape_put_text(tape, row->from);
        tape_put_bytes(tape, row->effect.data, row->effect.len);
    }
}

void spool_put_join(struct tape *tape, uint64_t seq, uint64_t volume, struct value effect,
                    size_t tail)
{
    PUT_NUMBERS(tape, RECORD_JOIN, seq, volume, tail);
    tape_put_bytes(tape, effect.data, effect.len);
}

void spool_put_step(struct tape *tape, uint64_t seq, const struct step_row *step)
{
    PUT_NUMBERS(tape, RECORD_STEP, seq, step->volume, step->number, step->pid);
    tape_put_text(tape, step->workspace);
    tape_put_text(tape, step->kind);
    tape_put_text(tape, step->command);
}

void spool_put_failure(struct tape *tape, const char *reason)
{
    tape_put(tape, RECORD_FAILURE);
    tape_put_text(tape, reason);
}

void spool_finish(struct tape *tape, const struct aside *aside)
{
    if (aside && aside->limbo.len) {
        PUT_NUMBERS(tape, RECORD_LIMBO, aside->volume);
        tape_put_bytes(tape, aside->limbo.data, aside->limbo.len);
    }
    if (aside && aside->receipt)
        aside->receipt->position = tape_end(tape);
    tape_publish(tape);
}

static void add_item(void *context, struct key key, UNUSED struct value before, struct value after)
{
    effect_add(context, &(struct edit){ .key = key, .after = after });
}

uint64_t spool_renew(struct store *store)
{
    AUTO(barrier) UNUSED pthread_rwlock_t *barrier = barrier_close(store);
    uint64_t start = journal_tape_end(store->journal);
    VEC_EACH (each, &store->kept) {
        struct volume *volume = *each;
        AUTO(buf) struct buf items = { 0 };
        LOCKED(&volume->lock);
        tree_diff(NULL, volume->limbo, add_item, &items);
        journal_set_aside(store->journal,
                          &(struct aside){ volume->id, { (uint8_t *)items.data, items.len } });
    }
    return start;
}

struct replay {
    struct store *store;
    struct wire in;
    uint64_t committed;     /* the database's last row */
    struct open_row latest; /* the row that was queued last */
};

static struct value get_value(struct wire *in)
{
    size_t len;
    const uint8_t *data = wire_get_bytes(in, &len);
    return (struct value){ data, len };
}

static struct row get_row(struct wire *in, uint64_t seq)
{
    struct row row = { seq, wire_get(in) };
    row.step = (int64_t)wire_get(in) - 1;
    row.time = (int64_t)wire_get(in);
    row.pid = wire_get(in);
    row.op = wire_get(in) % OP_COUNT;
    row.path = wire_get_text(in);
    row.from = wire_get_text(in);
    row.effect = get_value(in);
    return row;
}

static bool replay_rows(struct replay *replay)
{
    struct journal *journal = replay->store->journal;
    struct wire *in = &replay->in;
    uint64_t first = wire_get(in), count = wire_get(in), tail = wire_get(in);
    AUTO(vec) VEC(struct row) rows = { 0 };
    while (rows.count < count && !in->bad)
        VEC_PUSH(&rows, get_row(in, first + rows.count));
    if (first <= replay->committed)
        return true;
    if (in->bad || first != journal_last_row(journal) + 1)
        return false;
    VEC_EACH (row, &rows)
        if (replay_row(replay->store, row) < 0)
            return false;
    journal_append(journal, rows.items, rows.count, tail, &replay->latest, NULL);
    return true;
}

/* A row is committed with all that has joined it. */
static bool replay_join(struct replay *replay)
{
    struct store *store = replay->store;
    uint64_t seq = wire_get(&replay->in);
    struct volume *volume = store_volume(store, wire_get(&replay->in));
    uint64_t tail = wire_get(&replay->in);
    struct value effect = get_value(&replay->in);
    if (seq <= replay->committed)
        return true;
    struct open_row open = { replay->latest.group, seq - replay->committed - 1 };
    return volume && seq <= journal_last_row(store->journal) &&
           replay_effect(store, &volume->root, effect) == 0 &&
           journal_extend(store->journal, open, effect, tail, NULL);
}

static bool replay_step(struct replay *replay)
{
    struct wire *in = &replay->in;
    uint64_t seq = wire_get(in);
    struct step_row step = { wire_get(in) };
    step.number = wire_get(in);
    step.pid = wire_get(in);
    step.workspace = wire_get_text(in);
    step.kind = wire_get_text(in);
    step.command = wire_get_text(in);
    struct volume *volume = store_volume(replay->store, step.volume);
    if (volume && seq >= replay->committed) {
        volume->last_step = MAX(volume->last_step, step.number);
        journal_add_step(replay->store->journal, &step);
    }
    return true;
}

static bool replay_limbo(struct replay *replay)
{
    struct volume *volume = store_volume(replay->store, wire_get(&replay->in));
    struct value effect = get_value(&replay->in);
    return !volume || replay_effect(replay->store, &volume->limbo, effect) == 0;
}

static bool replay_record(struct replay *replay)
{
    switch (wire_get(&replay->in)) {
    case RECORD_ROWS:
        return replay_rows(replay);
    case RECORD_JOIN:
        return replay_join(replay);
    case RECORD_STEP:
        return replay_step(replay);
    case RECORD_LIMBO:
        return replay_limbo(replay);
    case RECORD_FAILURE:
        journal_fail(replay->store->journal, wire_get_text(&replay->in));
        return true;
    default:
        return false;
    }
}

bool spool_replay(struct store *store, const struct tape *tape)
{
    struct replay replay = { store, tape_read(tape, tape_start(tape)),
                             journal_last_row(store->journal) };
    bool whole = true;
    while (whole && replay.in.left)
        whole = replay_record(&replay) && !replay.in.bad;
    whole &= !tape_is_torn(tape);
    VEC_EACH (volume, &store->kept)
        if (!whole)
            tree_unref(TAKE((*volume)->limbo));
    return whole;
}
