#include "overlay/volume/txn.h"

#include "overlay/store/effect.h"

enum {
    EFFECT_MAX = 16 << 20,
    BUFFER_KEPT = 64 << 10,
    DIRECTORY_SIZE = 4096,
    OPEN_FILES = 128,
};

int txn_enter(struct txn *txn, struct volume *volume, const struct actor *actor, uint64_t bytes)
{
    *txn = (struct txn){ .volume = volume, .actor = actor, .root = &volume->root };
    /* A scratch volume takes no disk but for its chunks. */
    if (volume->id || bytes > TXN_SMALL)
        TRY(journal_admit(volume->store->journal, bytes));
    txn->barrier = barrier_enter(volume->store);
    return 0;
}

int txn_lock(struct txn *txn, uint64_t growth)
{
    struct volume *volume = txn->volume;
    lock_take(&volume->lock);
    txn->locked = true;
    volume->effect.len = volume->limbo_effect.len = volume->path.len = volume->from.len = 0;
    clock_gettime(CLOCK_REALTIME, &txn->now);
    if (growth && volume->quota && volume->usage + (int64_t)growth > (int64_t)volume->quota)
        return fail_bare(EDQUOT);
    return 0;
}

int txn_begin(struct txn *txn, struct volume *volume, const struct actor *actor, uint64_t bytes)
{
    TRY(txn_enter(txn, volume, actor, bytes));
    return txn_lock(txn, actor ? bytes : 0);
}

void txn_drop(struct txn *txn)
{
    if (txn->locked) {
        if (txn->volume->effect.room > BUFFER_KEPT)
            buf_drop(&txn->volume->effect);
        if (txn->volume->limbo_effect.room > BUFFER_KEPT)
            buf_drop(&txn->volume->limbo_effect);
        lock_release(&txn->volume->lock);
    }
    barrier_drop(&txn->barrier);
    free(txn->cuts.items);
}

int txn_locate(struct txn *txn, uint64_t inode, struct attr *out)
{
    return volume_locate(txn->volume, inode, out, &txn->root);
}

static bool journalled(const struct txn *txn)
{
    return txn->volume->id && txn->root == &txn->volume->root;
}

static void set_in_limbo(struct volume *volume, struct key key, struct value value)
{
    effect_add(&volume->limbo_effect, &(struct edit){ .key = key, .after = value });
    tree_set(&volume->limbo, key, value);
}

void txn_set(struct txn *txn, struct key key, struct value value)
{
    struct volume *volume = txn->volume;
    if (volume->id) {
        struct edit edit = { key, tree_get(*txn->root, key), value };
        if (value_equal(edit.before, value))
            return;
        if (volume->quota)
            volume->usage += item_weight(key, value) - item_weight(key, edit.before);
        if (journalled(txn)) {
            txn->tail = txn->last;
            txn->last = volume->effect.len;
            if (txn->last >= (txn->cuts.count + 1) * EFFECT_MAX)
                VEC_PUSH(&txn->cuts, txn->last);
            effect_add(&volume->effect, &edit);
        }
    }
    if (txn->root == &volume->limbo)
        set_in_limbo(volume, key, value);
    else
        tree_set(txn->root, key, value);
    volume->changes++;
    volume->diverged = true;
}

void txn_set_attr(struct txn *txn, const struct attr *attr)
{
    uint8_t packed[ATTR_PACKED_MAX];
    txn_set(txn, item_key(attr->inode, KIND_ATTR, 0),
            (struct value){ packed, attr_pack(attr, packed) });
}

void txn_set_pieces(struct txn *txn, struct key first, const void *data, size_t len)
{
    for (size_t at = 0; at < len; at += TREE_VALUE_MAX, first.low++)
        txn_set(txn, first,
                (struct value){ (const uint8_t *)data + at, MIN(len - at, TREE_VALUE_MAX) });
    for (; tree_get(*txn->root, first).data; first.low++)
        txn_set(txn, first, (struct value){ 0 });
}

/* Deletes the items from `first` up to the key whose high half is `last`. */
static void clear_range(struct txn *txn, struct key first, uint64_t last, bool to_limbo)
{
    struct volume *volume = txn->volume;
    struct cursor cursor;
    while (cursor_seek(&cursor, *txn->root, first) && cursor.key.high <= last) {
        if (to_limbo) {
            set_in_limbo(volume, cursor.key, cursor.value);
            volume->usage += item_weight(cursor.key, cursor.value);
        }
        txn_set(txn, cursor.key, (struct value){ 0 });
    }
}

void txn_clear(struct txn *txn, uint64_t inode, enum kind kind)
{
    struct key first = item_key(inode, kind, 0);
    clear_range(txn, first, first.high, false);
}

void txn_add_entry(struct txn *txn, struct attr *dir, uint64_t position, const char *name,
                   struct attr *file)
{
    uint8_t packed[TREE_VALUE_MAX];
    txn_set(txn, item_key(dir->inode, KIND_ENTRY, position), named_pack(file->inode, name, packed));
    txn_set(txn, item_key(file->inode, KIND_PARENT, position), named_pack(dir->inode, "", packed));
    file->links++;
    dir->links += S_ISDIR(file->mode);
}

void txn_remove_entry(struct txn *txn, struct attr *dir, uint64_t position, struct attr *file)
{
    txn_set(txn, item_key(dir->inode, KIND_ENTRY, position), (struct value){ 0 });
    txn_set(txn, item_key(file->inode, KIND_PARENT, position), (struct value){ 0 });
    file->links--;
    dir->links -= S_ISDIR(file->mode);
}

void txn_release(struct txn *txn, const struct attr *file)
{
    if (file->links && !S_ISDIR(file->mode)) {
        txn_set_attr(txn, file);
        return;
    }
    bool to_limbo = txn->actor && txn->volume->watcher;
    clear_range(txn, item_key(file->inode, KIND_ATTR, 0),
                item_key(file->inode, KIND_EXTENT, 0).high, to_limbo);
    if (!to_limbo)
        return;
    struct attr nameless = *file;
    uint8_t packed[ATTR_PACKED_MAX];
    nameless.links = 0;
    set_in_limbo(txn->volume, item_key(file->inode, KIND_ATTR, 0),
                 (struct value){ packed, attr_pack(&nameless, packed) });
}

static struct aside aside_of(const struct volume *volume, struct receipt *receipt)
{
    const struct buf *limbo = &volume->limbo_effect;
    return (struct aside){ volume->id, { (const uint8_t *)limbo->data, limbo->len }, receipt };
}

void limbo_clear(struct volume *volume, struct key first, uint64_t last)
{
    assert_locked(&volume->lock);
    volume->limbo_effect.len = 0;
    clear_range(&(struct txn){ .volume = volume, .root = &volume->limbo }, first, last, false);
    struct aside aside = aside_of(volume, NULL);
    journal_set_aside(volume->store->journal, &aside);
}

void volume_forget(struct volume *volume, uint64_t inode)
{
    LOCKED(&volume->lock);
    limbo_clear(volume, item_key(inode, KIND_ATTR, 0), item_key(inode, KIND_EXTENT, 0).high);
}

/* Above the numbers that filesystems hand out, and still exact in a double. */
uint64_t inode_number(uint64_t inode)
{
    return (1ULL << 48) + inode;
}

struct attr txn_new_inode(struct txn *txn, uint32_t mode)
{
    uint64_t inode = txn->volume->store->next_inode++;
    return (struct attr){
        .inode = inode,
        .number = inode_number(inode),
        .size = S_ISDIR(mode) ? DIRECTORY_SIZE : 0,
        .atime = txn->now,
        .mtime = txn->now,
        .ctime = txn->now,
        .mode = mode,
        .links = S_ISDIR(mode),
    };
}

static void put_path(struct txn *txn, uint64_t dir, const char *name, struct buf *out)
{
    if (!journalled(txn))
        return;
    txn->widespread |= item_path(*txn->root, dir, out) < 0;
    if (out->len && *name)
        buf_putc(out, '/');
    buf_puts(out, name);
}

void txn_name(struct txn *txn, uint64_t dir, const char *name)
{
    put_path(txn, dir, name, &txn->volume->path);
}

void txn_name_source(struct txn *txn, uint64_t dir, const char *name)
{
    put_path(txn, dir, name, &txn->volume->from);
}

static void tell_watcher(const struct txn *txn, const struct row *row)
{
    const struct volume_watcher *watcher = txn->volume->watcher;
    if (!watcher || row->op == OP_NOTE || !row->effect.len)
        return;
    watcher->changed(watcher->context, txn->widespread ? NULL : row->path);
    if (*row->from)
        watcher->changed(watcher->context, row->from);
}

static void append(struct txn *txn, const struct row *row, struct open_row *open,
                   const struct aside *aside)
{
    struct volume *volume = txn->volume;
    if (!txn->cuts.count) {
        volume->moment = journal_append(volume->store->journal, row, 1, txn->tail, open, aside);
        return;
    }
    AUTO(vec) VEC(struct row) rows = { 0 };
    size_t start = 0;
    VEC_PUSH(&txn->cuts, row->effect.len);
    VEC_EACH (cut, &txn->cuts) {
        VEC_PUSH(&rows, *row);
        rows.items[rows.count - 1].effect =
            (struct value){ row->effect.data + start, *cut - start };
        start = *cut;
    }
    volume->moment = journal_append(volume->store->journal, rows.items, rows.count, 0, NULL, aside);
    volume->joinable = false;
}

/* A change to a file may join that file's last row, past the rows in between, if those are of the
 * same step and cannot have touched the file. The state at the step's ends is then the same, and
 * rows that are still queued are committed together. Returns the file's place, or NULL. */
static struct open_file *find_open(struct volume *volume, const struct row *row,
                                   const struct attr *file)
{
    if (!file || !volume->joinable || volume->open_step != row->step) {
        if (volume->open)
            memset(volume->open, 0, OPEN_FILES * sizeof *volume->open);
        volume->joinable = true;
        volume->open_step = row->step;
    }
    if (!file || !S_ISREG(file->mode))
        return NULL;
    if (!volume->open)
        volume->open = xcalloc(OPEN_FILES, sizeof *volume->open);
    return &volume->open[file->inode % OPEN_FILES];
}

void txn_commit(struct txn *txn, enum op op, const struct attr *file)
{
    struct volume *volume = txn->volume;
    bool is_event = op == OP_REFUSED || op == OP_REQUEST;
    struct aside aside = aside_of(volume, txn->actor && !is_event ? txn->actor->receipt : NULL);
    if (aside.receipt && file)
        aside.receipt->inode = file->inode;
    if (!journalled(txn) || (!volume->effect.len && !is_event)) {
        journal_set_aside(volume->store->journal, &aside);
        return;
    }
    struct row row = {
        .volume = volume->id,
        .step = volume->id == CATALOG_ID
                    ? STEP_NONE
                    : step_number(volume, txn->actor ? txn->actor->step : NULL),
        .time = txn->now.tv_sec * SECOND + txn->now.tv_nsec,
        .pid = txn->actor ? txn->actor->pid : 0,
        .op = op,
        .effect = { (const uint8_t *)volume->effect.data, volume->effect.len },
    };
    if (txn->actor && txn->actor->step)
        step_put_remarks(volume, txn->actor->step, row);
    struct open_file *open = find_open(volume, &row, file);
    if (file && (op == OP_WRITE || op == OP_ATTR)) {
        if (open && open->inode == file->inode && !txn->cuts.count &&
            journal_extend(volume->store->journal, open->row, row.effect, txn->tail, &aside))
            return;
        txn_name(txn, file->inode, "");
    }
    txn->widespread |= file && !S_ISDIR(file->mode) && file->links > 1;
    row.path = volume->path.len ? volume->path.data : "";
    row.from = volume->from.len ? volume->from.data : "";
    /* A row that says "attr" must hold no write. */
    if (file && open)
        open->inode = op == OP_ATTR ? 0 : file->inode;
    append(txn, &row, open ? &open->row : NULL, &aside);
    tell_watcher(txn, &row);
}
