/* Opening a store: the last checkpoint, then the rows after it. */
#include <inttypes.h>
#include <stdio.h>

#include "overlay/store/checkpoint.h"
#include "overlay/store/effect.h"
#include "overlay/store/spool.h"
#include "util/io.h"

enum {
    ANY_LEVEL = -1
};

struct loader {
    struct store *store;
    struct idmap places; /* a node's place in `nodes`, from 1 */
    VEC(struct node *) nodes;
};

static void loader_drop(struct loader *loader)
{
    idmap_drop(&loader->places);
    VEC_FREE(&loader->nodes, node, tree_unref(*node));
}

static struct node *lost_node(int level)
{
    struct node *node = node_new(0);
    node->lost = true;
    for (int i = 1; i <= level; i++) {
        struct node *child = node;
        node = node_new(i);
        node_insert(node, 0, (struct key){ 0 }, child_value(&child));
    }
    return node;
}

static struct node *load_node(struct loader *loader, uint64_t id, int level);

/* Each child is a level lower, which bounds the recursion. */
static struct node *unpack_node(struct loader *loader, const struct buf *data, int level)
{
    struct wire in = wire_from(data->data, data->len);
    uint64_t own = wire_get(&in);
    if (own >= TREE_HEIGHT_MAX - 1 || (level != ANY_LEVEL && own != (uint64_t)level) || !in.left)
        return NULL;
    AUTO(node) struct node *node = node_new((int)own);
    for (struct key key = { 0 }, last = { 0 }; in.left; last = key) {
        key.high += wire_get(&in);
        key.low = wire_get(&in);
        uint64_t number = wire_get(&in), len = own ? sizeof(struct node *) : number;
        if (in.bad || len > TREE_VALUE_MAX || !node_fits(node, len) || (!own && len > in.left) ||
            (node->count && key_compare(last, key) >= 0))
            return NULL;
        if (own) {
            struct node *child = load_node(loader, number, (int)own - 1);
            node_insert(node, node->count, key, child_value(&child));
        } else {
            node_insert(node, node->count, key, (struct value){ in.at, len });
            in = wire_from(in.at + len, in.left - len);
        }
    }
    return TAKE(node);
}

static struct node *load_node(struct loader *loader, uint64_t id, int level)
{
    const uint64_t *place = idmap_find(&loader->places, id);
    struct node *node = place && loader->nodes.items ? loader->nodes.items[*place - 1] : NULL;
    if (node && (level == ANY_LEVEL || node->level == level))
        return tree_ref(node);
    AUTO(buf) struct buf data = { 0 };
    int r = record_read(loader->store->db, Q_NODE_GET, id, &data);
    node = r < 0 || !id ? NULL : unpack_node(loader, &data, level);
    if (!node) {
        journal_fail(loader->store->journal, r < 0 ? error_text(r) : "a stored node is malformed");
        return lost_node(MAX(level, 0));
    }
    node->id = id;
    VEC_PUSH(&loader->nodes, node);
    *idmap_insert(&loader->places, id) = loader->nodes.count;
    return tree_ref(node);
}

static int load_volumes(struct store *store, const struct buf *record)
{
    AUTO(loader) struct loader loader = { store };
    struct wire in = wire_from(record->data, record->len);
    store->secret = wire_get(&in);
    store->checkpointed_row = wire_get(&in);
    store->next_inode = wire_get(&in);
    store->next_volume = wire_get(&in);
    store->next_node = wire_get(&in);
    for (uint64_t last = 0; in.left;) {
        uint64_t id = wire_get(&in), root = wire_get(&in);
        if (id <= last || id >= store->next_volume)
            break;
        struct volume *volume =
            volume_new(store, id, root ? load_node(&loader, root, ANY_LEVEL) : NULL);
        volume->moment = wire_get(&in);
        volume->horizon = wire_get(&in);
        last = id;
    }
    if (in.bad || in.left || !store_volume(store, CATALOG_ID))
        return fail(EBADMSG, "the store's checkpoint is malformed");
    checkpoint_adopt(store);
    return 0;
}

static int replay_clone(struct store *store, const struct row *row)
{
    uint64_t from = value_number(row->effect);
    struct volume *source = store_volume(store, from);
    if ((from && !source) || row->volume != store->next_volume)
        return fail_bare(EBADMSG);
    struct volume *volume =
        volume_new(store, store->next_volume++, source ? tree_ref(source->root) : NULL);
    volume->moment = volume->horizon = row->seq;
    return 0;
}

int replay_effect(struct store *store, struct node **root, struct value effect)
{
    struct wire in = wire_from(effect.data, effect.len);
    struct edit edit;
    while (effect_next(&in, &edit))
        continue;
    if (in.bad)
        return fail_bare(EBADMSG);
    in = wire_from(effect.data, effect.len);
    while (effect_next(&in, &edit)) {
        tree_set(root, edit.key, edit.after);
        if (key_inode(edit.key) >= store->next_inode)
            store->next_inode = key_inode(edit.key) + 1;
    }
    return 0;
}

static int replay_edits(struct store *store, const struct row *row)
{
    struct volume *volume = store_volume(store, row->volume);
    TRY(volume ? replay_effect(store, &volume->root, row->effect) : fail_bare(EBADMSG));
    volume->moment = row->seq;
    if (row->op == OP_LOAD)
        volume->horizon = row->seq;
    return 0;
}

int replay_row(struct store *store, const struct row *row)
{
    if ((row->op == OP_CLONE ? replay_clone(store, row) : replay_edits(store, row)) < 0)
        return fail(EBADMSG, "row %" PRIu64 " of the journal is malformed", row->seq);
    return 0;
}

/* Moves *end to the last row at which replay can stop. Fails if that is not the journal's last. */
static int survey(struct store *store, uint64_t *end)
{
    AUTO(query) struct query query = DB_QUERY(store->db, Q_ROWS_AFTER, *end);
    struct row row;
    uint64_t last = *end;
    int r;
    while ((r = row_next(&query, &row)) > 0 && row.seq == last + 1) {
        last = row.seq;
        *end = row.more ? *end : last;
    }
    TRY(r);
    AUTO(buf) struct buf record = { 0 };
    int found = record_read(store->db, Q_STATE_GET, STATE_LAST_ROW, &record);
    if (last)
        TRY(found);
    if (r || value_number((struct value){ (uint8_t *)record.data, record.len }) != *end)
        return fail(EBADMSG, "row %" PRIu64 " of the journal is missing", last + 1);
    return 0;
}

static int replay(struct store *store, uint64_t *last, uint64_t *weight)
{
    uint64_t end = *last;
    int r = survey(store, &end);
    if (r < 0)
        journal_fail(store->journal, error_text(r));
    AUTO(query) struct query query = DB_QUERY(store->db, Q_ROWS_AFTER, *last);
    for (struct row row; *last < end; *last = row.seq) {
        if ((r = row_next(&query, &row)) <= 0)
            return r ? r : fail(EBADMSG, "the journal changes while it is read");
        TRY(replay_row(store, &row));
        *weight += journal_weigh(&row);
    }
    return 0;
}

static int count_steps(struct store *store)
{
    VEC_EACH (volume, &store->kept)
        TRY(query_answer(DB_QUERY(store->db, Q_STEP_LAST, (*volume)->id), &(*volume)->last_step));
    return 0;
}

static void offer_chunk(void *context, struct key key, struct value value)
{
    struct extent extent =
        key_kind(key) == KIND_EXTENT ? extent_unpack(key, value) : (struct extent){ 0 };
    if (extent.chunk.len)
        segments_offer(context, &extent.chunk);
}

/* The process before may have been killed between a write and its sync. What it wrote is there to
 * be read, but must also be durable before anything is acknowledged on top of it. */
static void take_over(struct store *store, struct tape *tape)
{
    if (tape_end(tape)) {
        segments_doubt(store->segments);
        int r = db_sync_log(store->db);
        if (r < 0)
            journal_fail(store->journal, error_text(r));
    }
    store->is_whole = spool_replay(store, tape);
    if (!store->is_whole)
        tape_clear(tape);
}

static int start_journal(struct store *store)
{
    int r = journal_failure(store->journal) ? 0 : db_add_indexes(store->db);
    if (r == -EROFS)
        journal_fail(store->journal, error_text(r));
    else if (r < 0)
        fprintf(stderr, "history stays slow until the next start: %s\n", error_text(r));
    return journal_start(store->journal, store->hooks.tape);
}

static int make_store(struct store *store)
{
    /* Starting afresh would let gc take the contents that someone may yet recover. */
    if (!segments_empty(store->segments) || DB_RUN(store->db, Q_ROWS_AFTER, 0))
        return fail(EBADMSG, "the store's database has lost its checkpoint");
    TRY(io_random(&store->secret, sizeof store->secret));
    store->next_inode = ROOT_INODE + 1;
    store->next_volume = CATALOG_ID + 1;
    store->next_node = 1;
    volume_new(store, CATALOG_ID, NULL);
    TRY(start_journal(store));
    TRY(store_checkpoint(store));
    return fsync(store->dir) < 0 ? fail_cause(errno, "cannot sync the store's directory") : 0;
}

int checkpoint_read(struct db *db, struct buf *out)
{
    int first = record_read(db, Q_STATE_GET, STATE_CHECKPOINT, out);
    int second = first < 0 ? record_read(db, Q_STATE_GET, STATE_CHECKPOINT_COPY, out) : 0;
    return second == -ENOENT && first != -ENOENT ? fail_bare(EBADMSG) : second;
}

int store_load(struct store *store)
{
    AUTO(buf) struct buf record = { 0 };
    int r = checkpoint_read(store->db, &record);
    if (r < 0)
        return r == -ENOENT ? make_store(store) : r;
    /* Else each node takes the database's locks anew. */
    TRY(DB_RUN(store->db, Q_BEGIN_READING));
    r = load_volumes(store, &record);
    db_rollback(store->db);
    TRY(r);
    uint64_t last = store->checkpointed_row, weight = 0;
    if ((r = journal_recover(store->journal)) < 0)
        journal_fail(store->journal, error_text(r));
    r = replay(store, &last, &weight);
    if (r >= 0)
        r = count_steps(store);
    if (r < 0)
        journal_fail(store->journal, error_text(r));
    journal_place(store->journal, last, weight);
    if (store->hooks.tape)
        take_over(store, store->hooks.tape);
    store->pass++;
    VEC_EACH (volume, &store->kept)
        tree_visit_once((*volume)->root, store->pass, offer_chunk, store->segments);
    tree_met_loss();
    return start_journal(store);
}
