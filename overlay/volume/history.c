/* Reading a volume's steps. Each question costs what its answer holds, whatever else is kept. */
#include "overlay/internal.h"
#include "util/text.h"

enum {
    PAGE_OPS = 4096,
    OPENING_ROWS = 16, /* of a step: a shell's redirections may come before its title */
};

uint64_t history_moment(struct volume *volume)
{
    LOCKED(&volume->lock);
    volume->joinable = false;
    return volume->moment;
}

uint64_t history_horizon(struct volume *volume)
{
    LOCKED(&volume->lock);
    return volume->horizon;
}

/* One question, under the history lock. */
struct inquiry {
    struct db *db;
    uint64_t volume;
    struct history_range range; /* within what is kept, and what SQLite can hold */
    pthread_mutex_t *held;
};

static void inquiry_drop(struct inquiry *inquiry)
{
    if (inquiry->held)
        mutex_drop(&inquiry->held);
}

static int inquire(struct volume *volume, struct history_range range, struct inquiry *out)
{
    struct store *store = volume->store;
    int r = journal_sync_row(store->journal, range.until);
    if (!journal_failure(store->journal))
        TRY(r);
    *out = (struct inquiry){ store->reader, volume->id, .held = lock_take(&store->history_lock) };
    out->range =
        (struct history_range){ MAX(MIN(range.after, INT64_MAX), history_horizon(volume)),
                                MIN(range.until, INT64_MAX), MAX(MIN(range.first, INT64_MAX), 1),
                                MIN(range.last, INT64_MAX) };
    return 0;
}

/* A query whose first parameters are the volume and the range's rows. */
#define ASK(inquiry, id, ...) \
    DB_QUERY((inquiry)->db, id, (inquiry)->volume, (inquiry)->range.after, \
             (inquiry)->range.until __VA_OPT__(, ) __VA_ARGS__)

static bool is_remark(const struct row *row)
{
    return row->op == OP_NOTE && *row->path == *REMARK_SIGN;
}

static void add_op(struct history_step *step, const struct row *row)
{
    bool remark = is_remark(row);
    VEC_PUSH(&step->ops, (struct history_op){
                             row->seq, row->time, xstrdup(remark ? "remark" : op_names[row->op]),
                             xstrdup(row->path + remark), xstrdup(row->from), row->pid });
}

void history_step_drop(struct history_step *step)
{
    VEC_FREE(&step->ops, op, free(op->op), free(op->path), free(op->from));
    free(step->kind);
    free(step->command);
    *step = (struct history_step){ 0 };
}

DEFINE_LIST_DROP(history, step, history_step_drop(step))
DEFINE_ORDER(by_number, struct history_step, number)

int history_op_order(const void *a, const void *b)
{
    const struct history_op *one = a, *other = b;
    return (one->row > other->row) - (one->row < other->row);
}

/* 1 with the next step of a Q_STEPS, which has no operations yet. */
static int next_step(struct query *steps, struct history_step *out)
{
    int r = query_step(steps);
    if (r > 0)
        *out = (struct history_step){ .number = column_number(steps, 0),
                                      .kind = xstrdup(column_text(steps, 1)),
                                      .command = xstrdup(column_text(steps, 2)),
                                      .pid = column_number(steps, 3) };
    return r;
}

static int read_ops(const struct inquiry *inquiry, bool only_opening_remarks,
                    struct history_step *step)
{
    AUTO(query) struct query query = ASK(inquiry, Q_ROWS_OF_STEP, step->number);
    struct row row;
    int r = 0;
    for (size_t left = only_opening_remarks ? OPENING_ROWS : SIZE_MAX;
         left && (r = row_next(&query, &row)) > 0; left--)
        if (!only_opening_remarks || is_remark(&row))
            add_op(step, &row);
    return MIN(r, 0);
}

int history_read(struct volume *volume, struct history_range range, uint64_t most,
                 struct history *out)
{
    AUTO(inquiry) struct inquiry inquiry = { 0 };
    TRY(inquire(volume, range, &inquiry));
    AUTO(query)
    struct query steps =
        DB_QUERY(inquiry.db, Q_STEPS, volume->id, inquiry.range.first, inquiry.range.last);
    for (size_t ops = 0; !most || (out->count < most && ops < PAGE_OPS);) {
        AUTO(history_step) struct history_step step = { 0 };
        int r = next_step(&steps, &step);
        TRY(r);
        if (!r)
            break;
        TRY(read_ops(&inquiry, false, &step));
        ops += step.ops.count;
        if (step.ops.count) {
            VEC_PUSH(out, step);
            step = (struct history_step){ 0 };
        }
    }
    VEC_SORT(out, by_number);
    return 0;
}

/* Sorts rows into their steps. */
struct gathering {
    const struct inquiry *inquiry;
    bool with_opening_remarks;
    struct history *out;
    struct idmap places; /* of the steps in `out`, from 1 */
};

static void gathering_drop(struct gathering *gathering)
{
    idmap_drop(&gathering->places);
    VEC_SORT(gathering->out, by_number);
    VEC_EACH (step, gathering->out)
        VEC_SORT(&step->ops, history_op_order);
}

static int gather(struct gathering *gathering, const struct row *row)
{
    const struct inquiry *inquiry = gathering->inquiry;
    struct history *out = gathering->out;
    if (row->step <= 0)
        return 0;
    uint64_t *place = idmap_insert(&gathering->places, row->step);
    if (!*place) {
        AUTO(query)
        struct query steps = DB_QUERY(inquiry->db, Q_STEPS, inquiry->volume, row->step, row->step);
        struct history_step step;
        int r = next_step(&steps, &step);
        if (r <= 0)
            return r;
        VEC_PUSH(out, step);
        *place = out->count;
        TRY(gathering->with_opening_remarks ? read_ops(inquiry, true, &out->items[*place - 1]) : 0);
    }
    add_op(&out->items[*place - 1], row);
    return 0;
}

int history_between(struct volume *volume, uint64_t after, uint64_t until, struct history *out)
{
    AUTO(inquiry) struct inquiry inquiry = { 0 };
    TRY(inquire(volume, (struct history_range){ after, until }, &inquiry));
    AUTO(gathering) struct gathering gathering = { &inquiry, false, out };
    AUTO(query) struct query query = ASK(&inquiry, Q_ROWS_BETWEEN);
    struct row row;
    int r;
    while ((r = row_next(&query, &row)) > 0)
        TRY(gather(&gathering, &row));
    return r;
}

/* A search of the rows by their names, which reads only an index. */
struct search {
    const struct inquiry *inquiry;
    unsigned ops;                   /* a bit for each enum op that counts */
    const struct strings *mentions; /* of which the name must hold one, or NULL */
    bool for_rows;                  /* not for steps */
    struct numbers *out;
};

#define MOVES (1U << OP_RENAME | 1U << OP_EXCHANGE)
#define NOTES (1U << OP_NOTE)
#define WRITES ((1U << OP_NOTE) - 1)

static bool mentions_any(const char *text, const struct strings *words)
{
    VEC_EACH (word, words)
        if (strstr(text, *word))
            return true;
    return false;
}

static int search_column(const struct search *search, enum query_id id, const char *low,
                         const char *high)
{
    struct numbers *out = search->out;
    AUTO(query) struct query query = ASK(search->inquiry, id, search->inquiry->range.first);
    query_text(&query, low);
    query_text(&query, high);
    int r;
    while ((r = query_step(&query)) > 0) {
        uint64_t number = column_number(&query, search->for_rows ? 0 : 1);
        if (out->count && out->items[out->count - 1] == number)
            continue;
        if (search->ops >> op_named(column_text(&query, 2)) & 1 &&
            (!search->mentions || mentions_any(column_text(&query, 3), search->mentions)))
            VEC_PUSH(out, number);
    }
    return r;
}

/* Names from `low` to `high`, both included. */
static int search_names(struct search search, const char *low, const char *high)
{
    TRY(search_column(&search, Q_ROWS_AT, low, high));
    search.ops &= search.for_rows ? ~0U : MOVES;
    return search.ops ? search_column(&search, Q_ROWS_FROM, low, high) : 0;
}

/* No name has 256 bytes of 0xff in a row. */
static int search_start(struct search search, const char *start)
{
    AUTO(buf) struct buf high = { 0 };
    buf_puts(&high, start);
    for (int i = 0; i <= NAME_BYTES_MAX; i++)
        buf_putc(&high, '\xff');
    return search_names(search, start, high.data);
}

static int search_parents(struct search search, const struct strings *paths)
{
    AUTO(strings) struct strings parents = { 0 };
    const char *last = "";
    VEC_EACH (path, paths) {
        size_t shared = 0;
        while (last[shared] && last[shared] == (*path)[shared])
            shared++;
        for (const char *slash = *path + shared; (slash = strchr(slash, '/')); slash++)
            strings_adopt(&parents, xmemdup(*path, slash - *path));
        last = *path;
    }
    strings_sort(&parents);
    VEC_EACH (parent, &parents)
        TRY(search_names(search, *parent, *parent));
    return 0;
}

static int find_mentions(const struct inquiry *inquiry, const struct strings *words,
                         struct numbers *out)
{
    TRY(search_start((struct search){ inquiry, NOTES, words, .out = out }, REMARK_SIGN));
    AUTO(query) struct query query = ASK(inquiry, Q_STEPS_SINCE);
    int r;
    while ((r = query_step(&query)) > 0)
        if (mentions_any(column_text(&query, 1), words) ||
            mentions_any(column_text(&query, 2), words))
            VEC_PUSH(out, column_number(&query, 0));
    return r;
}

static int find_paths(const struct inquiry *inquiry, const struct strings *paths,
                      struct numbers *out)
{
    struct search writes = { inquiry, WRITES, .out = out };
    VEC_EACH (path, paths) {
        AUTO(mem) char *under = xformat("%s/", *path);
        TRY(search_names(writes, *path, *path));
        TRY(search_start(writes, under));
    }
    return search_parents((struct search){ inquiry, MOVES, .out = out }, paths);
}

static int find_notes(const struct inquiry *inquiry, const struct strings *names, bool remarks,
                      struct numbers *out)
{
    struct search notes = { inquiry, NOTES, .out = out };
    VEC_EACH (name, names) {
        AUTO(mem) char *remark = xformat(REMARK_SIGN "%s", *name);
        TRY(remarks ? search_names(notes, remark, remark) : search_start(notes, *name));
    }
    return 0;
}

int history_find(struct volume *volume, struct history_range range, enum history_clue clue,
                 const struct strings *texts, struct numbers *out)
{
    AUTO(inquiry) struct inquiry inquiry = { 0 };
    TRY(inquire(volume, range, &inquiry));
    TRY(clue == CLUE_PATH      ? find_paths(&inquiry, texts, out)
        : clue == CLUE_MENTION ? find_mentions(&inquiry, texts, out)
                               : find_notes(&inquiry, texts, clue == CLUE_REMARK, out));
    numbers_sort(out);
    return 0;
}

int history_of_paths(struct volume *volume, struct history_range range, const struct strings *paths,
                     struct history *out)
{
    AUTO(inquiry) struct inquiry inquiry = { 0 };
    AUTO(numbers) struct numbers rows = { 0 };
    TRY(inquire(volume, range, &inquiry));
    struct search search = { &inquiry, WRITES | NOTES, .for_rows = true, .out = &rows };
    VEC_EACH (path, paths)
        TRY(search_names(search, *path, *path));
    search.ops = WRITES;
    TRY(search_parents(search, paths));
    numbers_sort(&rows);
    AUTO(gathering) struct gathering gathering = { &inquiry, true, out };
    VEC_EACH (number, &rows) {
        AUTO(query) struct query query = DB_QUERY(inquiry.db, Q_ROW, *number);
        struct row row;
        int r = row_next(&query, &row);
        TRY(r <= 0 ? r : is_remark(&row) ? 0 : gather(&gathering, &row));
    }
    return 0;
}

int history_step_at(struct volume *volume, uint64_t moment, uint64_t *out)
{
    AUTO(inquiry) struct inquiry inquiry = { 0 };
    TRY(inquire(volume, (struct history_range){ 0, moment }, &inquiry));
    TRY(query_answer(ASK(&inquiry, Q_STEP_AT), out));
    return 0;
}
