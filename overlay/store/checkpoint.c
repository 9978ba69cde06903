/* Checkpoints: every kept tree as of one row, written in one transaction.
 *
 * A stored node is a row of the table `node`, shared as it is in memory. A checkpoint writes the
 * nodes that the last one lacked, deletes those that only the last one had, and replaces the record
 * that names the roots. */
#include "overlay/store/checkpoint.h"

struct nodes {
    struct node **items;
    size_t count, room;
};

struct checkpoint {
    struct store *store;
    struct captures volumes;
    uint64_t row, written, next_volume;
    struct nodes fresh, dead;
};

DEFINE_LIST_DROP(captures, capture, tree_unref(capture->root))

static void checkpoint_drop(struct checkpoint *checkpoint)
{
    captures_drop(&checkpoint->volumes);
    free(checkpoint->fresh.items);
    free(checkpoint->dead.items);
}

/* With the barrier closed no volume joins the list, and only gc takes one out. */
void store_capture(struct store *store, struct captures *out)
{
    VEC_EACH (each, &store->kept) {
        struct volume *volume = *each;
        LOCKED(&volume->lock);
        volume->joinable = false;
        VEC_PUSH(out, (struct capture){ volume->id, volume->moment, volume->horizon,
                                        tree_ref(volume->root) });
    }
}

/* Moves a stored count by one, up or down, and gathers the nodes that come or go by that. */
static void count(struct node *node, int by, struct nodes *out)
{
    if (!node)
        return;
    node->stored_refs += by;
    if (node->stored_refs != (by > 0))
        return;
    for (int i = 0; node->level && i < node->count; i++)
        count(node_child(node, i), by, out);
    VEC_PUSH(out, node);
}

static void exchange(const struct captures *old, const struct captures *new, struct nodes *fresh,
                     struct nodes *dead)
{
    VEC_EACH (capture, new)
        count(capture->root, 1, fresh);
    VEC_EACH (capture, old)
        count(capture->root, -1, dead);
}

static void pack_node(const struct node *node, struct buf *out)
{
    uint8_t *start = (uint8_t *)buf_reserve(out, 2 * NODE_ROOM), *at = start;
    uint64_t high = 0;
    at = wire_pack(at, node->level);
    for (int i = 0; i < node->count; i++) {
        struct key key = node->level && !i ? (struct key){ 0 } : node->slots[i].key;
        struct value value = node_value(node, i);
        at = wire_pack(wire_pack(at, key.high - high), key.low);
        high = key.high;
        if (node->level)
            at = wire_pack(at, node_child(node, i)->id);
        else
            at = mempcpy(wire_pack(at, value.len), value.data, value.len);
    }
    buf_resize(out, at - start);
}

static int write_record(const struct checkpoint *checkpoint, struct db *db)
{
    const struct store *store = checkpoint->store;
    AUTO(buf) struct buf record = { 0 };
    const uint64_t head[] = { store->secret, checkpoint->row, store->next_inode,
                              checkpoint->next_volume, store->next_node };
    for (size_t i = 0; i < COUNT(head); i++)
        wire_put(&record, head[i]);
    VEC_EACH (volume, &checkpoint->volumes) {
        wire_put(&record, volume->id);
        wire_put(&record, volume->root ? volume->root->id : 0);
        wire_put(&record, volume->moment);
        wire_put(&record, volume->horizon);
    }
    TRY(record_write(db, Q_STATE_PUT, STATE_CHECKPOINT, &record));
    return record_write(db, Q_STATE_PUT, STATE_CHECKPOINT_COPY, &record);
}

static int write_checkpoint(void *context, struct db *db)
{
    const struct checkpoint *checkpoint = context;
    AUTO(buf) struct buf data = { 0 };
    TRY(DB_RUN(db, Q_ROWS_DELETE_SPENT, checkpoint->store->checkpointed_row, checkpoint->row));
    VEC_EACH (node, &checkpoint->dead)
        TRY(DB_RUN(db, Q_NODE_DELETE, (*node)->id));
    VEC_EACH (node, &checkpoint->fresh) {
        data.len = 0;
        pack_node(*node, &data);
        TRY(record_write(db, Q_NODE_PUT, (*node)->id, &data));
    }
    return write_record(checkpoint, db);
}

static void capture_all(struct checkpoint *checkpoint)
{
    struct store *store = checkpoint->store;
    AUTO(barrier) UNUSED pthread_rwlock_t *barrier = barrier_close(store);
    store_capture(store, &checkpoint->volumes);
    checkpoint->row = journal_last_row(store->journal);
    checkpoint->written = journal_written(store->journal);
    checkpoint->next_volume = store->next_volume;
}

int store_checkpoint(struct store *store)
{
    LOCKED(&store->checkpoint_lock);
    AUTO(checkpoint) struct checkpoint checkpoint = { store };
    capture_all(&checkpoint);
    TRY(journal_sync(store->journal));
    exchange(&store->checkpointed, &checkpoint.volumes, &checkpoint.fresh, &checkpoint.dead);
    VEC_EACH (node, &checkpoint.fresh)
        (*node)->id = store->next_node++;
    int r = journal_transact(store->journal, write_checkpoint, &checkpoint);
    if (r < 0) {
        exchange(&checkpoint.volumes, &store->checkpointed, &checkpoint.dead, &checkpoint.fresh);
        return r;
    }
    struct captures old = store->checkpointed;
    store->checkpointed = checkpoint.volumes;
    checkpoint.volumes = old;
    store->checkpointed_row = checkpoint.row;
    journal_checkpointed(store->journal, checkpoint.written);
    return 0;
}

void checkpoint_adopt(struct store *store)
{
    AUTO(vec) struct nodes loaded = { 0 };
    store_capture(store, &store->checkpointed);
    exchange(&(struct captures){ 0 }, &store->checkpointed, &loaded, &loaded);
}
