#include "overlay/store/mark.h"

#include "overlay/store/effect.h"
#include "util/map.h"

enum {
    REWRITE_BATCH = 1 << 20
};

void marks_drop(struct marks *marks)
{
    coverage_drop(&marks->bytes);
    idmap_drop(&marks->volumes);
    free(marks->reached.items);
    buf_drop(&marks->origin);
}

void mark_volume(struct marks *marks, uint64_t id)
{
    if (id && !(*idmap_insert(&marks->volumes, id))++)
        VEC_PUSH(&marks->reached, id);
}

/* The chunk that an item names, if nothing has marked it yet; else one of no length. */
static struct chunk unmarked_chunk(const struct marks *marks, struct key key, struct value value)
{
    if (key_kind(key) != KIND_EXTENT || !value.data)
        return (struct chunk){ 0 };
    struct chunk chunk = extent_unpack(key, value).chunk;
    return coverage_has_all(&marks->bytes, chunk.address, chunk.len) ? (struct chunk){ 0 } : chunk;
}

static void report_origin(struct marks *marks)
{
    if (marks->origin.len && marks->policy->origin_in_use)
        marks->policy->origin_in_use(marks->policy->context, &marks->origin);
    marks->origin.len = 0;
}

static void mark_item(struct marks *marks, struct key key, struct value value)
{
    struct chunk chunk = unmarked_chunk(marks, key, value);
    if (chunk.len) {
        coverage_add(&marks->bytes, chunk.address, chunk.len);
        segments_offer(marks->store->segments, &chunk);
    }
    if (key_kind(key) == KIND_LINK)
        mark_volume(marks, value_number(value));
}

static void mark_tree_item(void *context, struct key key, struct value value)
{
    struct marks *marks = context;
    mark_item(marks, key, value);
    if (key_kind(key) != KIND_ORIGIN)
        return;
    struct attr attr;
    if (item_attr(marks->root, key_inode(key), &attr) == 0 && S_ISLNK(attr.mode))
        return;
    item_pieces(marks->root, (struct key){ key.high, 0 }, &marks->origin);
    report_origin(marks);
}

void mark_tree(struct marks *marks, struct node *root)
{
    marks->root = root;
    tree_visit_once(root, marks->store->pass, mark_tree_item, marks);
}

/* An origin's pieces are deleted in order, so a row holds them one after the other. A symbolic
 * link's target cannot be told from an origin here, and is reported too. */
static void mark_old_origin(struct marks *marks, const struct edit *edit)
{
    if (key_kind(edit->key) != KIND_ORIGIN || !edit->before.data)
        return;
    if (key_compare(edit->key, marks->next_piece) != 0)
        report_origin(marks);
    buf_add(&marks->origin, edit->before.data, edit->before.len);
    marks->next_piece = (struct key){ edit->key.high, edit->key.low + 1 };
}

/* One volume's rows, newest first. */
struct past {
    struct marks *marks;
    struct capture *capture;
    struct map disposable; /* paths; the value is not NULL for those that are */
    uint64_t bytes, disposable_bytes, weight;
    VEC(struct row) thinned; /* with copies of their strings and effects */
    size_t thinned_bytes;
};

static void forget_thinned(struct past *past)
{
    VEC_EACH (row, &past->thinned) {
        free((char *)row->path);
        free((char *)row->from);
        free((uint8_t *)row->effect.data);
    }
    past->thinned.count = past->thinned_bytes = 0;
}

static void past_drop(struct past *past)
{
    map_drop(&past->disposable);
    forget_thinned(past);
    free(past->thinned.items);
}

static int each_row(struct past *past, int (*visit)(struct past *, const struct row *))
{
    AUTO(query)
    struct query query = DB_QUERY(past->marks->store->surveyor, Q_ROWS_BACK, past->capture->id,
                                  past->capture->horizon, past->capture->moment);
    struct row row;
    int r;
    while ((r = row_next(&query, &row)) > 0 && row.seq > past->capture->horizon)
        TRY(visit(past, &row));
    return MIN(r, 0);
}

static int survey_row(struct past *past, const struct row *row)
{
    uint64_t budget = past->marks->policy->row_budget;
    past->weight += journal_weigh(row);
    if (budget && past->weight > budget) {
        past->capture->horizon = row->seq;
        return 0;
    }
    struct wire in = wire_from(row->effect.data, row->effect.len);
    struct edit edit;
    while (effect_next(&in, &edit)) {
        if (unmarked_chunk(past->marks, edit.key, edit.before).len) {
            map_insert(&past->disposable, row->path, strlen(row->path));
            break;
        }
    }
    return 0;
}

static int classify(struct past *past)
{
    const struct gc_policy *policy = past->marks->policy;
    AUTO(strings) struct strings paths = { 0 };
    MAP_EACH (slot, &past->disposable)
        strings_add(&paths, slot->key);
    if (!paths.count || !policy->classify)
        return 0;
    AUTO(volume) struct volume *volume = volume_find(past->marks->store, past->capture->id);
    AUTO(mem) bool *disposable = xcalloc(paths.count, sizeof *disposable);
    TRY(policy->classify(policy->context, volume, &paths, disposable));
    for (size_t i = 0; i < paths.count; i++)
        map_put(&past->disposable, paths.items[i], disposable[i] ? past : NULL);
    return 0;
}

static int write_thinned(void *context, struct db *db)
{
    const struct past *past = context;
    VEC_EACH (row, &past->thinned)
        TRY(row_write(db, Q_ROW_PUT, row));
    return 0;
}

/* On a full disk the rows stay as they are. Their old versions then read as damaged, not as gone.
 */
static int flush_thinned(struct past *past)
{
    int r = past->thinned.count ? journal_transact(past->marks->store->journal, write_thinned, past)
                                : 0;
    forget_thinned(past);
    return r == -ENOSPC ? 0 : r;
}

static bool afford(struct past *past, bool disposable, uint32_t len)
{
    const struct gc_policy *policy = past->marks->policy;
    past->disposable_bytes += disposable ? len : 0;
    if (disposable && past->disposable_bytes > policy->disposable_budget)
        return false;
    past->bytes += len;
    return !policy->history_budget || past->bytes <= policy->history_budget;
}

/* A value after an edit is in the present tree, or is the value before a later edit. */
static int mark_row(struct past *past, const struct row *row)
{
    bool disposable = map_get(&past->disposable, row->path), thinned = false;
    AUTO(buf) struct buf effect = { 0 };
    struct wire in = wire_from(row->effect.data, row->effect.len);
    struct edit edit;
    while (effect_next(&in, &edit)) {
        uint8_t packed[EXTENT_PACKED_MAX];
        uint32_t len = unmarked_chunk(past->marks, edit.key, edit.before).len;
        if (len && !afford(past, disposable, len)) {
            struct extent extent = extent_unpack(edit.key, edit.before);
            extent.kind = EXTENT_GONE;
            edit.before = extent_pack(&extent, packed);
            thinned = true;
        }
        mark_item(past->marks, edit.key, edit.before);
        mark_old_origin(past->marks, &edit);
        effect_add(&effect, &edit);
    }
    report_origin(past->marks);
    if (!thinned)
        return 0;
    struct row copy = *row;
    copy.path = xstrdup(row->path);
    copy.from = xstrdup(row->from);
    copy.effect.len = effect.len;
    copy.effect.data = (uint8_t *)buf_take(&effect);
    VEC_PUSH(&past->thinned, copy);
    past->thinned_bytes += journal_weigh(&copy);
    return past->thinned_bytes >= REWRITE_BATCH ? flush_thinned(past) : 0;
}

int mark_history(struct marks *marks, struct capture *capture)
{
    if (capture->id == CATALOG_ID || capture->horizon >= capture->moment)
        return 0;
    AUTO(past) struct past past = { marks, capture };
    uint64_t expired;
    TRY(query_answer(DB_QUERY(marks->store->surveyor, Q_ROW_LAST_EXPIRED, capture->id,
                              marks->policy->keep_since, capture->moment),
                     &expired));
    capture->horizon = MAX(capture->horizon, expired);
    TRY(each_row(&past, survey_row));
    TRY(classify(&past));
    TRY(each_row(&past, mark_row));
    return flush_thinned(&past);
}
