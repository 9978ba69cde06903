/* The life of volumes: copying, keeping and finding them. */
#include "overlay/store/effect.h"
#include "overlay/volume/txn.h"

enum {
    LOAD_ROW_BYTES = 256 << 10,
    /* Keeping less than this comes out of the journal's margin, so it works on a full disk. */
    KEEP_FREELY = 16 << 10,
};

static void unlist(struct volume *volume)
{
    *volume->previous = volume->next;
    if (volume->next)
        volume->next->previous = volume->previous;
}

struct volume *volume_new(struct store *store, uint64_t id, struct node *root)
{
    struct volume *volume = xmalloc(sizeof *volume);
    *volume = (struct volume){ .store = store,
                               .refs = !id,
                               .lock = LOCK_INIT(id ? RANK_KEPT_VOLUME : RANK_SCRATCH_VOLUME),
                               .id = id,
                               .root = root };
    LOCKED(&store->lock);
    if (id) {
        VEC_PUSH(&store->kept, volume);
        return volume;
    }
    volume->next = store->scratch;
    volume->previous = &store->scratch;
    if (volume->next)
        volume->next->previous = &volume->next;
    store->scratch = volume;
    return volume;
}

void volume_free(struct volume *volume)
{
    tree_unref(volume->root);
    tree_unref(volume->limbo);
    buf_drop(&volume->effect);
    buf_drop(&volume->limbo_effect);
    buf_drop(&volume->path);
    buf_drop(&volume->from);
    free(volume->open);
    free(volume);
}

struct volume *volume_ref(struct volume *volume)
{
    volume->refs++;
    return volume;
}

void volume_unref(struct volume *volume)
{
    /* Once its count is down, a kept volume may be freed by gc at any time. */
    if (volume->id) {
        volume->refs--;
        return;
    }
    struct store *store = volume->store;
    AUTO(barrier) UNUSED pthread_rwlock_t *barrier = barrier_enter(store);
    if (--volume->refs || volume->id)
        return;
    lock_take(&store->lock);
    unlist(volume);
    lock_release(&store->lock);
    if (volume->source)
        volume->source->refs--;
    volume_free(volume);
}

struct volume *volume_empty(struct store *store)
{
    AUTO(barrier) UNUSED pthread_rwlock_t *barrier = barrier_enter(store);
    struct txn txn = { .volume = volume_new(store, 0, NULL) };
    txn.root = &txn.volume->root;
    clock_gettime(CLOCK_REALTIME, &txn.now);
    struct attr root = txn_new_inode(&txn, S_IFDIR | 0755);
    root.inode = ROOT_INODE;
    root.links++;
    root.uid = geteuid();
    root.gid = getegid();
    txn_set_attr(&txn, &root);
    return txn.volume;
}

struct volume *volume_copy(struct volume *source)
{
    AUTO(barrier) UNUSED pthread_rwlock_t *barrier = barrier_enter(source->store);
    LOCKED(&source->lock);
    struct volume *copy = volume_new(source->store, 0, tree_ref(source->root));
    struct volume *kept = source->id ? source : source->source;
    copy->source = kept ? volume_ref(kept) : NULL;
    copy->moment = source->moment;
    copy->diverged = !source->id && source->diverged;
    source->joinable = false;
    return copy;
}

static int by_id(const void *id, const void *volume)
{
    uint64_t a = *(const uint64_t *)id, b = (*(struct volume *const *)volume)->id;
    return (a > b) - (a < b);
}

struct volume *store_volume(struct store *store, uint64_t id)
{
    struct volume **kept = store->kept.items;
    kept = kept ? bsearch(&id, kept, store->kept.count, sizeof *kept, by_id) : NULL;
    return kept ? *kept : NULL;
}

struct volume *volume_find(struct store *store, uint64_t id)
{
    LOCKED(&store->lock);
    struct volume *volume = store_volume(store, id);
    return volume ? volume_ref(volume) : NULL;
}

uint64_t volume_id(struct volume *volume)
{
    return volume->id;
}

struct node *volume_root(struct volume *volume)
{
    LOCKED(&volume->lock);
    return tree_ref(volume->root);
}

bool volume_identical(struct volume *a, struct volume *b)
{
    AUTO(node) struct node *one = volume_root(a);
    AUTO(node) struct node *other = volume_root(b);
    return one == other;
}

struct loader {
    struct volume *volume;
    struct buf effect;
    uint64_t row;
};

static void append_row(struct loader *loader, enum op op)
{
    struct row row = {
        .volume = loader->volume->id,
        .step = STEP_NONE,
        .time = clock_wall(),
        .op = op,
        .path = "",
        .from = "",
        .effect = { (const uint8_t *)loader->effect.data, loader->effect.len },
    };
    loader->row = journal_append(loader->volume->store->journal, &row, 1, 0, NULL, NULL);
    loader->effect.len = 0;
}

static void load_item(void *context, struct key key, UNUSED struct value before, struct value after)
{
    struct loader *loader = context;
    effect_add(&loader->effect, &(struct edit){ .key = key, .after = after });
    if (loader->effect.len >= LOAD_ROW_BYTES)
        append_row(loader, OP_LOAD);
}

static void measure_item(void *context, UNUSED struct key key, UNUSED struct value before,
                         struct value after)
{
    *(uint64_t *)context += sizeof key + after.len;
}

/* Gives the volume its id, and returns the root that replay will start it from. */
static struct node *journal_clone(struct loader *loader)
{
    struct volume *volume = loader->volume, *source = volume->source;
    struct store *store = volume->store;
    struct node *start = NULL;
    wire_put(&loader->effect, source ? source->id : 0);
    if (source) {
        lock_take(&source->lock);
        start = tree_ref(source->root);
        source->joinable = false;
    }
    lock_take(&store->lock);
    unlist(volume);
    volume->id = store->next_volume++;
    volume->lock.rank = RANK_KEPT_VOLUME;
    VEC_PUSH(&store->kept, volume);
    append_row(loader, OP_CLONE);
    lock_release(&store->lock);
    if (source)
        lock_release(&source->lock);
    return start;
}

static uint64_t measure_keeping(struct volume *volume)
{
    uint64_t bytes = 0;
    LOCKED(&volume->lock);
    AUTO(node) struct node *start = volume->source ? volume_root(volume->source) : NULL;
    tree_diff(start, volume->root, measure_item, &bytes);
    return bytes;
}

/* A crash between the rows leaves a part of a volume, to which nothing links. */
int volume_keep(struct volume *volume)
{
    if (volume->id)
        return 0;
    uint64_t bytes = measure_keeping(volume);
    TRY(volume_vouch(0));
    TRY(journal_admit(volume->store->journal, bytes > KEEP_FREELY ? 4 * bytes : 0));
    AUTO(barrier) UNUSED pthread_rwlock_t *barrier = barrier_enter(volume->store);
    LOCKED(&volume->lock);
    if (volume->id)
        return 0;
    struct loader loader = { volume };
    AUTO(node) struct node *start = journal_clone(&loader);
    tree_diff(start, volume->root, load_item, &loader);
    if (loader.effect.len)
        append_row(&loader, OP_LOAD);
    buf_drop(&loader.effect);
    volume->moment = volume->horizon = loader.row;
    if (volume->source)
        TAKE(volume->source)->refs--;
    return 0;
}

int volume_locate(struct volume *volume, uint64_t inode, struct attr *attr, struct node ***root)
{
    assert_locked(&volume->lock);
    *root = &volume->root;
    int r = item_attr(volume->root, inode, attr);
    if (r != -ENOENT || !volume->limbo)
        return r;
    *root = &volume->limbo;
    return item_attr(volume->limbo, inode, attr);
}

int volume_vouch(int result)
{
    return tree_met_loss() ? fail(EIO, "a part of the store is damaged; see 'wsfs fsck'") : result;
}

static void weigh_item(void *context, struct key key, struct value before, struct value after)
{
    *(int64_t *)context += item_weight(key, after) - item_weight(key, before);
}

int64_t volume_growth(struct volume *before, struct volume *after)
{
    AUTO(node) struct node *old = volume_root(before);
    AUTO(node) struct node *new = volume_root(after);
    int64_t growth = 0;
    tree_diff(old, new, weigh_item, &growth);
    tree_met_loss();
    return growth;
}

void volume_limit(struct volume *volume, struct volume *origin, uint64_t quota)
{
    AUTO(node) struct node *old = volume_root(origin);
    LOCKED(&volume->lock);
    if (quota && !volume->quota) {
        volume->usage = 0;
        tree_diff(old, volume->root, weigh_item, &volume->usage);
        tree_diff(NULL, volume->limbo, weigh_item, &volume->usage);
        tree_met_loss();
    }
    volume->quota = MIN(quota, INT64_MAX / 2);
}

int volume_statfs(struct volume *volume, struct statvfs *out)
{
    TRY(store_statfs(volume->store, out));
    LOCKED(&volume->lock);
    if (volume->quota) {
        uint64_t left = MAX((int64_t)volume->quota - MAX(volume->usage, 0), 0);
        out->f_blocks = MIN(out->f_blocks, volume->quota / out->f_frsize);
        out->f_bfree = out->f_bavail = MIN(out->f_bavail, left / out->f_frsize);
    }
    return 0;
}

void volume_attach(struct volume *volume, const struct volume_watcher *watcher)
{
    LOCKED(&volume->lock);
    volume->watcher = watcher;
    volume->joinable = false;
    if (!watcher)
        limbo_clear(volume, (struct key){ 0 }, UINT64_MAX);
}

void volume_seal(struct volume *volume)
{
    LOCKED(&volume->lock);
    volume->joinable = false;
}
