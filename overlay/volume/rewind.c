/* Reaching the past, by taking rows back. */
#include <inttypes.h>

#include "overlay/store/effect.h"
#include "overlay/volume/txn.h"

static bool follows_from(const struct edit *edit, struct value present)
{
    return value_equal(present, edit->after) ||
           (key_kind(edit->key) == KIND_EXTENT && present.data &&
            extent_unpack(edit->key, present).kind == EXTENT_GONE);
}

/* Every change to a file changes these, so they show whether a row of that file was passed over. */
static bool edits_file_attr(const struct edit *edit)
{
    struct value value = edit->after.data ? edit->after : edit->before;
    struct wire in = wire_from(value.data, value.len);
    struct attr attr;
    if (key_kind(edit->key) != KIND_ATTR)
        return false;
    attr_unpack(&in, 0, &attr);
    return !S_ISDIR(attr.mode);
}

/* False if the row does not lead to the present state: another one is missing then. */
static bool take_back(struct node **root, const struct row *row, bool all_rows)
{
    AUTO(vec) VEC(struct edit) edits = { 0 };
    struct wire in = wire_from(row->effect.data, row->effect.len);
    struct edit edit;
    while (effect_next(&in, &edit))
        VEC_PUSH(&edits, edit);
    while (!in.bad && edits.count) {
        edit = edits.items[--edits.count];
        if (all_rows || edits_file_attr(&edit))
            in.bad = !follows_from(&edit, tree_get(*root, edit.key));
        tree_set(root, edit.key, edit.before);
    }
    return !in.bad;
}

static int check_kept(struct volume *volume, uint64_t moment)
{
    if (moment >= history_horizon(volume))
        return 0;
    return fail(ESTALE, "that moment is no longer kept; 'wsfs.keep' says for how long steps are");
}

/* A gc that is under way may have decided against the contents that the copy now has. */
static void show_to_gc(struct volume *copy)
{
    assert_locked(&copy->store->history_lock);
    if (copy->store->rewound)
        VEC_PUSH(copy->store->rewound, (struct capture){ .root = tree_ref(copy->root) });
}

/* The copy is private, and gc, which alone could look at it, waits for the history lock. */
static int rewind_copy(struct volume *copy, uint64_t moment)
{
    struct store *store = copy->store;
    LOCKED(&store->history_lock);
    TRY(check_kept(copy->source, moment));
    AUTO(query)
    struct query query =
        DB_QUERY(store->reader, Q_ROWS_BACK, copy->source->id, moment, copy->moment);
    struct row row;
    int r;
    while ((r = row_next(&query, &row)) > 0)
        if (!take_back(&copy->root, &row, true))
            return fail(EBADMSG, "the journal is damaged near row %" PRIu64 "; see 'wsfs fsck'",
                        row.seq);
    copy->moment = moment;
    show_to_gc(copy);
    return r;
}

int history_rewind(struct volume *volume, uint64_t moment, struct volume **out)
{
    AUTO(volume) struct volume *copy = volume_copy(volume);
    if (!copy->source || copy->diverged)
        return fail(EINVAL, "a tree that was changed has no history");
    if (moment < copy->moment) {
        TRY(journal_sync_row(volume->store->journal, copy->moment));
        TRY(volume_vouch(rewind_copy(copy, moment)));
    }
    *out = TAKE(copy);
    return 0;
}

static int take_rows_back(struct volume *volume, const struct numbers *rows, struct volume *copy)
{
    struct store *store = copy->store;
    LOCKED(&store->history_lock);
    for (size_t i = rows->count; i-- > 0;) {
        TRY(check_kept(volume, rows->items[i] - 1));
        AUTO(query) struct query query = DB_QUERY(store->reader, Q_ROW, rows->items[i]);
        struct row row;
        int r = row_next(&query, &row);
        TRY(r);
        if (!r || row.volume != volume->id || !take_back(&copy->root, &row, false))
            return fail(EDOM, "row %" PRIu64 " cannot be taken back alone", rows->items[i]);
    }
    show_to_gc(copy);
    return 0;
}

int history_take_back(struct volume *volume, const struct numbers *rows, struct volume *from,
                      struct volume **out)
{
    AUTO(volume) struct volume *copy = volume_copy(from);
    copy->diverged = true;
    TRY(volume_vouch(take_rows_back(volume, rows, copy)));
    *out = TAKE(copy);
    return 0;
}
