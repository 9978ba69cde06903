/* Collecting what nothing needs.
 *
 * At one instant gc notes every tree, and fences the segments: from then on no write can come to
 * name an old chunk by finding it stored. Any later tree is made of these trees, their histories
 * and new chunks, so an old chunk that none of them names is dead. Holes are punched only once the
 * journal is durable up to that instant, since replay must not end in an earlier state. */
#include "overlay/store/mark.h"

struct collection {
    struct store *store;
    struct marks marks;
    struct captures kept;
    struct captures loose; /* scratch trees, and files with no name */
    uint64_t fence;
};

static void collection_drop(struct collection *collection)
{
    marks_drop(&collection->marks);
    captures_drop(&collection->kept);
    captures_drop(&collection->loose);
}

static void capture_loose(struct collection *collection, struct volume *volume)
{
    LOCKED(&volume->lock);
    VEC_PUSH(&collection->loose,
             (struct capture){ .root = tree_ref(volume->id ? volume->limbo : volume->root) });
    if (volume->refs)
        mark_volume(&collection->marks, volume->id);
}

static void capture_all(struct collection *collection)
{
    struct store *store = collection->store;
    AUTO(barrier) UNUSED pthread_rwlock_t *barrier = barrier_close(store);
    collection->fence = segments_fence(store->segments);
    store_capture(store, &collection->kept);
    VEC_EACH (volume, &store->kept)
        capture_loose(collection, *volume);
    for (struct volume *volume = store->scratch; volume; volume = volume->next)
        capture_loose(collection, volume);
}

DEFINE_ORDER(by_id, struct capture, id)

static struct capture *find_capture(const struct captures *captures, uint64_t id)
{
    return bsearch(&(struct capture){ id }, captures->items, captures->count,
                   sizeof *captures->items, by_id);
}

/* Trees go before histories, so that a budget is not spent on what a tree holds anyway. */
static int mark_all(struct collection *collection)
{
    struct marks *marks = &collection->marks;
    collection->store->pass++;
    VEC_EACH (loose, &collection->loose)
        mark_tree(marks, loose->root);
    for (size_t trees = 0, histories = 0; histories < marks->reached.count;) {
        bool is_tree = trees < marks->reached.count;
        struct capture *capture =
            find_capture(&collection->kept, marks->reached.items[is_tree ? trees++ : histories++]);
        if (capture && is_tree)
            mark_tree(marks, capture->root);
        else if (capture)
            TRY(mark_history(marks, capture));
    }
    return 0;
}

/* Returns whether the volume stays. */
static bool sweep_volume(struct collection *collection, struct volume *volume)
{
    struct store *store = collection->store;
    const struct capture *capture = find_capture(&collection->kept, volume->id);
    if (!capture)
        return true;
    if (!idmap_find(&collection->marks.volumes, volume->id) && !volume->refs) {
        VEC_PUSH(&store->expired, (struct expiry){ volume->id, INT64_MAX, INT64_MAX });
        return false;
    }
    /* The last step stays, so that its number is not used again. */
    LOCKED(&volume->lock);
    if (capture->horizon > volume->horizon)
        VEC_PUSH(&store->expired,
                 (struct expiry){ volume->id, capture->horizon, volume->last_step });
    volume->horizon = capture->horizon;
    return true;
}

static void sweep(struct collection *collection, struct gc_report *report)
{
    struct store *store = collection->store;
    LOCKED(&store->checkpoint_lock);
    AUTO(barrier) UNUSED pthread_rwlock_t *barrier = barrier_close(store);
    AUTO(vec) VEC(struct volume *) staying = { 0 };
    AUTO(vec) VEC(struct volume *) going = { 0 };
    VEC_EACH (volume, &store->kept) {
        if (sweep_volume(collection, *volume))
            VEC_PUSH(&staying, *volume);
        else
            VEC_PUSH(&going, *volume);
    }
    LOCKED(&store->lock);
    store->kept.count = 0;
    VEC_EACH (volume, &staying)
        VEC_PUSH(&store->kept, *volume);
    VEC_EACH (volume, &going)
        volume_free(*volume);
    report->volumes = going.count;
}

DEFINE_ORDER(by_address, struct chunk, address)

int store_gc(struct store *store, const struct gc_policy *policy, struct gc_report *out)
{
    *out = (struct gc_report){ 0 };
    TRY(journal_admit(store->journal, 0));
    LOCKED(&store->history_lock);
    AUTO(collection) struct collection collection = { store, { store, policy } };
    struct chunks *live = &collection.marks.chunks;
    uint64_t steps_before, steps_after;
    capture_all(&collection);
    TRY(journal_sync(store->journal));
    TRY(query_answer(DB_QUERY(store->reader, Q_STEP_COUNT), &steps_before));
    TRY(mark_all(&collection));
    VEC_SORT(live, by_address);
    VEC_EACH (chunk, live)
        segments_offer(store->segments, chunk);
    sweep(&collection, out);

    /* Where the checkpoint needs the room, the holes come first. A crash in between leaves old
     * steps whose contents read as damaged. */
    int r = store_checkpoint(store);
    if (r != -ENOSPC)
        TRY(r);
    TRY(segments_release(store->segments, collection.fence, live, &out->bytes));
    if (r < 0)
        TRY(store_checkpoint(store));
    TRY(query_answer(DB_QUERY(store->reader, Q_STEP_COUNT), &steps_after));
    out->steps = steps_before - MIN(steps_before, steps_after);
    return journal_shrink(store->journal);
}
