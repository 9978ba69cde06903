/* Collecting what nothing needs.
 *
 * At one instant gc notes every tree, and fences the segments: from then on no write can come to
 * name an old chunk by finding it stored. Any later tree is made of these trees, their histories
 * and new chunks. gc marks those trees, what it keeps of the histories, and the old trees that
 * anyone has made of them meanwhile, so any other old chunk is dead. Holes are punched only once
 * the journal is durable up to that instant, since replay must not end in an earlier state. */
#include "overlay/store/mark.h"

/* What goes of a volume that stays. */
struct expiry {
    uint64_t volume, horizon, steps_below;
};

struct collection {
    struct store *store;
    struct marks marks;
    struct captures kept;
    struct captures loose; /* scratch trees, and files with no name */
    struct captures rewound;
    uint64_t fence;
    VEC(struct expiry) expiries; /* by volume */
    uint64_t next_volume;        /* when those were listed */
};

static void collection_drop(struct collection *collection)
{
    lock_take(&collection->store->history_lock);
    collection->store->rewound = NULL;
    lock_release(&collection->store->history_lock);
    db_forget_pages(collection->store->surveyor);
    marks_drop(&collection->marks);
    captures_drop(&collection->rewound);
    free(collection->expiries.items);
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
    LOCKED(&store->history_lock);
    AUTO(barrier) UNUSED pthread_rwlock_t *barrier = barrier_close(store);
    store->rewound = &collection->rewound;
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
static int mark_from(struct collection *collection, const struct captures *roots)
{
    struct marks *marks = &collection->marks;
    VEC_EACH (root, roots)
        mark_tree(marks, root->root);
    while (marks->histories < marks->reached.count) {
        bool is_tree = marks->trees < marks->reached.count;
        uint64_t id = marks->reached.items[is_tree ? marks->trees++ : marks->histories++];
        struct capture *capture = find_capture(&collection->kept, id);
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
    const struct capture *capture = find_capture(&collection->kept, volume->id);
    if (capture && !idmap_find(&collection->marks.volumes, volume->id) && !volume->refs)
        return false;
    LOCKED(&volume->lock);
    if (capture)
        volume->horizon = capture->horizon;
    /* The last step stays, so that its number is not used again. */
    VEC_PUSH(&collection->expiries,
             (struct expiry){ volume->id, volume->horizon, volume->last_step });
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
    collection->next_volume = store->next_volume;
}

/* Readers of history wait only for this last part of the marking. */
static int conclude(struct collection *collection, struct gc_report *report)
{
    LOCKED(&collection->store->history_lock);
    collection->store->rewound = NULL;
    TRY(mark_from(collection, &collection->rewound));
    sweep(collection, report);
    return 0;
}

DEFINE_ORDER(by_volume, struct expiry, volume)

/* Deletes the rows and steps that the last checkpoint has put out of reach, and any that an
 * interrupted gc has left. */
static int delete_expired(const struct collection *collection)
{
    struct store *store = collection->store;
    for (uint64_t last = 0, id;; last = id) {
        TRY(query_answer(DB_QUERY(store->surveyor, Q_VOLUME_NEXT, last), &id));
        if (id <= last || id >= collection->next_volume)
            return 0;
        const struct expiry *stays = bsearch(&(struct expiry){ id }, collection->expiries.items,
                                             collection->expiries.count, sizeof *stays, by_volume);
        int deleted = journal_repeat(store->journal, Q_ROWS_DELETE_OLD, id,
                                     stays ? stays->horizon : INT64_MAX);
        TRY(deleted);
        if (deleted || !stays)
            TRY(journal_repeat(store->journal, Q_STEPS_DELETE_OLD, id,
                               stays ? stays->steps_below : INT64_MAX));
    }
}

int store_gc(struct store *store, const struct gc_policy *policy, struct gc_report *out)
{
    *out = (struct gc_report){ 0 };
    TRY(journal_admit(store->journal, 0));
    LOCKED(&store->survey_lock);
    AUTO(collection) struct collection collection = { store, { store, policy } };
    uint64_t steps_before, steps_after;
    capture_all(&collection);
    TRY(journal_sync(store->journal));
    TRY(query_answer(DB_QUERY(store->surveyor, Q_STEP_COUNT), &steps_before));
    store->pass++;
    TRY(mark_from(&collection, &collection.loose));
    TRY(conclude(&collection, out));

    /* Where the checkpoint needs the room, the holes come first. A crash in between leaves old
     * steps whose contents read as damaged. */
    int r = store_checkpoint(store);
    if (r != -ENOSPC)
        TRY(r);
    TRY(segments_release(store->segments, collection.fence, &collection.marks.bytes, &out->bytes));
    if (r < 0)
        TRY(store_checkpoint(store));
    TRY(delete_expired(&collection));
    TRY(query_answer(DB_QUERY(store->surveyor, Q_STEP_COUNT), &steps_after));
    out->steps = steps_before - MIN(steps_before, steps_after);
    return journal_shrink(store->journal);
}
