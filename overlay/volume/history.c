#include <inttypes.h>

#include "overlay/store/effect.h"
#include "overlay/volume/txn.h"

/* A remark is a note's row with no effect, whose name has this before it. */
#define REMARK_SIGN "@"

enum {
    REMARKS_WAITING_MAX = 64
};

/* Its number, command and remarks are under the lock of the volume that it changes. */
struct step {
    atomic_uint refs;
    uint64_t number;
    char *workspace, *kind, *command;
    uint32_t pid;
    struct strings remarks;
};

struct step *step_new(const char *workspace, const char *kind, const char *command, uint32_t pid)
{
    struct step *step = xmalloc(sizeof *step);
    *step = (struct step){ 1, 0, xstrdup(workspace), xstrdup(kind), xstrdup(command), pid };
    return step;
}

struct step *step_ref(struct step *step)
{
    step->refs++;
    return step;
}

void step_unref(struct step *step)
{
    if (--step->refs)
        return;
    free(step->workspace);
    free(step->kind);
    free(step->command);
    strings_drop(&step->remarks);
    free(step);
}

const char *step_kind(const struct step *step)
{
    return step->kind;
}

const char *step_command(const struct step *step)
{
    return step->command;
}

uint64_t step_save(struct volume *volume, struct step *step, struct buf *out)
{
    LOCKED(&volume->lock);
    wire_put_text(out, step->workspace);
    wire_put_text(out, step->kind);
    wire_put_text(out, step->command);
    wire_put(out, step->pid);
    wire_put(out, step->number);
    wire_put_strings(out, &step->remarks);
    return step->number;
}

struct step *step_load(struct wire *in)
{
    const char *workspace = wire_get_text(in), *kind = wire_get_text(in);
    const char *command = wire_get_text(in);
    struct step *step = step_new(workspace, kind, command, wire_get(in));
    step->number = wire_get(in);
    wire_get_strings(in, &step->remarks);
    return step;
}

static void journal_step(struct volume *volume, const struct step *step)
{
    journal_add_step(volume->store->journal,
                     &(struct step_row){ volume->id, step->number, step->workspace, step->kind,
                                         step->command, step->pid });
}

int64_t step_number(struct volume *volume, struct step *step)
{
    assert_locked(&volume->lock);
    if (step && !step->number) {
        step->number = ++volume->last_step;
        journal_step(volume, step);
    }
    return step ? (int64_t)step->number : 0;
}

uint64_t step_assigned(struct volume *volume, struct step *step)
{
    LOCKED(&volume->lock);
    return step->number;
}

void step_relabel(struct volume *volume, struct step *step, const char *command)
{
    LOCKED(&volume->lock);
    free(step->command);
    step->command = xstrdup(command);
    if (step->number)
        journal_step(volume, step);
}

void step_remark(struct volume *volume, struct step *step, const char *text)
{
    LOCKED(&volume->lock);
    /* So many wait only while every change fails. */
    if (step->remarks.count == REMARKS_WAITING_MAX)
        free(step->remarks.items[--step->remarks.count]);
    strings_adopt(&step->remarks, xformat(REMARK_SIGN "%s", text));
}

void step_put_remarks(struct volume *volume, struct step *step, struct row row)
{
    assert_locked(&volume->lock);
    if (!step->remarks.count)
        return;
    row.op = OP_NOTE;
    row.from = "";
    row.effect = (struct value){ (const uint8_t *)"", 0 };
    VEC_EACH (remark, &step->remarks) {
        row.path = *remark;
        volume->moment = journal_append(volume->store->journal, &row, 1, 0, NULL, NULL);
    }
    volume->joinable = false;
    strings_drop(&step->remarks);
    step->remarks = (struct strings){ 0 };
}

int history_record(struct volume *volume, const struct actor *actor, enum event event,
                   const char *text)
{
    AUTO(txn) struct txn txn = { 0 };
    TRY(txn_enter(&txn, volume, actor, TXN_SMALL));
    TRY(txn_lock(&txn, 0));
    txn_name(&txn, ROOT_INODE, text);
    txn_commit(&txn, event == EVENT_REFUSED ? OP_REFUSED : OP_REQUEST, NULL);
    return 0;
}

uint64_t history_moment(struct volume *volume)
{
    LOCKED(&volume->lock);
    volume->joinable = false;
    return volume->moment;
}

static uint64_t horizon_of(struct volume *volume)
{
    LOCKED(&volume->lock);
    return volume->horizon;
}

static int read_steps(struct volume *volume, uint64_t first, uint64_t last, struct history *out)
{
    AUTO(query)
    struct query query = DB_QUERY(volume->store->reader, Q_STEPS, volume->id, first, last);
    int r;
    while ((r = query_step(&query)) > 0)
        VEC_PUSH(out, (struct history_step){ .number = column_number(&query, 0),
                                             .kind = xstrdup(column_text(&query, 1)),
                                             .command = xstrdup(column_text(&query, 2)),
                                             .pid = column_number(&query, 3) });
    return r;
}

DEFINE_ORDER(by_number, struct history_step, number)

static int read_ops(struct volume *volume, uint64_t moment, uint64_t first, uint64_t last,
                    struct history *out)
{
    AUTO(query)
    struct query query = DB_QUERY(volume->store->reader, Q_ROWS_OF_STEPS, volume->id,
                                  MAX(horizon_of(volume), moment), first, last);
    struct row row;
    int r = 0;
    while (out->count && (r = row_next(&query, &row)) > 0) {
        struct history_step *step = bsearch(&(struct history_step){ row.step }, out->items,
                                            out->count, sizeof *step, by_number);
        bool remark = row.op == OP_NOTE && *row.path == *REMARK_SIGN;
        if (step)
            VEC_PUSH(&step->ops,
                     (struct history_op){ row.seq, row.time,
                                          xstrdup(remark ? "remark" : op_names[row.op]),
                                          xstrdup(row.path + remark), xstrdup(row.from), row.pid });
    }
    return r;
}

static void history_step_drop(struct history_step *step)
{
    VEC_FREE(&step->ops, op, free(op->op), free(op->path), free(op->from));
    free(step->kind);
    free(step->command);
}

static int read_history(struct volume *volume, uint64_t moment, uint64_t first, uint64_t last,
                        struct history *out)
{
    struct store *store = volume->store;
    int r = journal_sync(store->journal);
    if (!journal_failure(store->journal))
        TRY(r);
    first = MIN(first, INT64_MAX);
    last = MIN(last, INT64_MAX);
    LOCKED(&store->history_lock);
    TRY(read_steps(volume, first, last, out));
    TRY(read_ops(volume, MIN(moment, INT64_MAX), first, last, out));
    size_t kept = 0;
    VEC_EACH (step, out) {
        if (step->ops.count)
            out->items[kept++] = *step;
        else
            history_step_drop(step);
    }
    out->count = kept;
    return 0;
}

int history_read(struct volume *volume, uint64_t first, uint64_t last, struct history *out)
{
    return read_history(volume, 0, first, last, out);
}

int history_since(struct volume *volume, uint64_t moment, struct history *out)
{
    return read_history(volume, moment, 0, INT64_MAX, out);
}

DEFINE_LIST_DROP(history, step, history_step_drop(step))

static bool follows_from(const struct edit *edit, struct value present)
{
    return value_equal(present, edit->after) ||
           (key_kind(edit->key) == KIND_EXTENT && present.data &&
            extent_unpack(edit->key, present).kind == EXTENT_GONE);
}

/* A row that does not lead to the present state shows that another one is missing. */
static int take_back(struct node **root, const struct row *row)
{
    AUTO(vec) VEC(struct edit) edits = { 0 };
    struct wire in = wire_from(row->effect.data, row->effect.len);
    struct edit edit;
    while (effect_next(&in, &edit))
        VEC_PUSH(&edits, edit);
    while (!in.bad && edits.count) {
        edit = edits.items[--edits.count];
        in.bad = !follows_from(&edit, tree_get(*root, edit.key));
        tree_set(root, edit.key, edit.before);
    }
    return in.bad ? fail(EBADMSG, "the journal is damaged near row %" PRIu64 "; see 'wsfs fsck'",
                         row->seq)
                  : 0;
}

/* The copy is private, and gc, which alone could look at it, waits for the history lock. */
static int rewind_copy(struct volume *copy, uint64_t moment)
{
    struct store *store = copy->store;
    LOCKED(&store->history_lock);
    if (moment < horizon_of(copy->source))
        return fail(ESTALE,
                    "that moment is no longer kept; 'wsfs.keep' says for how long steps are");
    AUTO(query)
    struct query query =
        DB_QUERY(store->reader, Q_ROWS_BACK, copy->source->id, moment, copy->moment);
    struct row row;
    int r;
    while ((r = row_next(&query, &row)) > 0)
        TRY(take_back(&copy->root, &row));
    copy->moment = moment;
    return r;
}

int history_rewind(struct volume *volume, uint64_t moment, struct volume **out)
{
    AUTO(volume) struct volume *copy = volume_copy(volume);
    if (!copy->source || copy->diverged)
        return fail(EINVAL, "a tree that was changed has no history");
    if (moment < copy->moment) {
        TRY(journal_sync(volume->store->journal));
        TRY(volume_vouch(rewind_copy(copy, moment)));
    }
    *out = TAKE(copy);
    return 0;
}
