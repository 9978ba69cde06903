/* Building a tree from outside, one inode at a time. */
#include "overlay/volume/import.h"

static void take_stamps(struct attr *file, const struct attr *given)
{
    file->mode = (file->mode & S_IFMT) | (given->mode & ~S_IFMT);
    file->uid = given->uid;
    file->gid = given->gid;
    file->atime = given->atime;
    file->mtime = given->mtime;
    file->ctime = given->ctime;
    file->number = given->number ? given->number : inode_number(file->inode);
    file->marks = (given->marks & ~MARK_LAZY) | (file->marks & MARK_LAZY);
}

static void take_contents(struct txn *txn, struct attr *file, const struct attr *given,
                          const struct buf *origin)
{
    file->rdev = given->rdev;
    file->filled = 0;
    if (S_ISDIR(file->mode))
        file->marks = (file->marks & ~MARK_LAZY) | (origin ? MARK_LAZY : 0);
    else
        file->size = S_ISLNK(file->mode) && origin ? origin->len : given->size;
    txn_set_pieces(txn, item_key(file->inode, KIND_ORIGIN, 0), origin ? origin->data : NULL,
                   origin ? origin->len : 0);
    if (S_ISREG(file->mode) && origin && file->size) {
        uint8_t packed[EXTENT_PACKED_MAX];
        struct extent whole = { .kind = EXTENT_ORIGIN, .end = file->size };
        txn_set(txn, item_key(file->inode, KIND_EXTENT, whole.end), extent_pack(&whole, packed));
        file->filled = file->size;
    }
}

static void add_name(struct txn *txn, struct attr *dir, uint64_t position, const char *name,
                     struct attr *file)
{
    txn_add_entry(txn, dir, position, name, file);
    if (S_ISDIR(file->mode))
        txn_set_attr(txn, dir);
}

/* -EEXIST if a file of another type is in the way. */
static int import(struct volume *volume, uint64_t dir, const char *name, struct attr *attr,
                  const struct buf *origin)
{
    AUTO(txn) struct txn txn = { 0 };
    struct attr parent, file;
    uint64_t position;
    TRY(txn_begin(&txn, volume, NULL, TXN_SMALL));
    TRY(dir_attr(*txn.root, dir, &parent));
    int r = dir_find(volume->store, *txn.root, dir, name, &position, &file);
    if (r == -ENOENT) {
        TRY(dir_place(volume->store, *txn.root, dir, name, 0, &position));
        file = txn_new_inode(&txn, attr->mode);
        /* In the order of the keys, which fills nodes best. */
        txn_set_attr(&txn, &file);
        add_name(&txn, &parent, position, name, &file);
    } else {
        TRY(r);
        if ((file.mode ^ attr->mode) & S_IFMT)
            return fail_bare(EEXIST);
        txn_clear(&txn, file.inode, KIND_EXTENT);
    }
    take_stamps(&file, attr);
    take_contents(&txn, &file, attr, origin);
    txn_set_attr(&txn, &file);
    txn_name(&txn, dir, name);
    txn_commit(&txn, OP_IMPORT, NULL);
    attr->inode = file.inode;
    return 0;
}

int volume_import(struct volume *volume, uint64_t dir, const char *name, struct attr *attr,
                  const struct buf *origin)
{
    if (origin && origin->len > ORIGIN_BYTES_MAX)
        return fail_bare(ENAMETOOLONG);
    if (attr->size > FILE_SIZE_MAX)
        return fail_bare(EFBIG);
    int r = EXPANDING(volume, import(volume, dir, name, attr, origin));
    if (r != -EEXIST)
        return r;
    TRY(volume_prune(volume, dir, name));
    return EXPANDING(volume, import(volume, dir, name, attr, origin));
}

int volume_restamp(struct volume *volume, const struct attr *attr)
{
    AUTO(txn) struct txn txn = { 0 };
    struct attr file;
    TRY(txn_begin(&txn, volume, NULL, 0));
    TRY(volume_vouch(item_attr(*txn.root, attr->inode, &file)));
    take_stamps(&file, attr);
    txn_set_attr(&txn, &file);
    txn_name(&txn, file.inode, "");
    txn_commit(&txn, OP_IMPORT, NULL);
    return 0;
}

static void copy_items(struct txn *txn, const struct node *from, uint64_t source, enum kind kind,
                       uint64_t inode)
{
    struct cursor cursor;
    ITEM_EACH (&cursor, from, source, kind, 0)
        txn_set(txn, item_key(inode, kind, cursor.key.low), cursor.value);
}

int import_copy_in(struct txn *txn, struct attr *dir, const char *name, const struct node *from,
                   const struct attr *attr, uint64_t *inode)
{
    struct volume *volume = txn->volume;
    struct attr file = *attr, taken;
    uint64_t position;
    int r = dir_find(volume->store, *txn->root, dir->inode, name, &position, &taken);
    if (r != -ENOENT)
        return r < 0 ? r : fail_bare(EEXIST);
    TRY(dir_place(volume->store, *txn->root, dir->inode, name, 0, &position));
    /* Under its own inode a file compares equal at no cost. But a mount's kernel may know that
     * inode, or its st_ino, as another file. */
    if (volume->id || item_attr(*txn->root, file.inode, &taken) != -ENOENT)
        file.inode = volume->store->next_inode++;
    if (volume->id)
        file.number = inode_number(file.inode);
    file.links = S_ISDIR(file.mode);
    add_name(txn, dir, position, name, &file);
    txn_set_attr(txn, &file);
    copy_items(txn, from, attr->inode, KIND_ORIGIN, file.inode);
    copy_items(txn, from, attr->inode, KIND_EXTENT, file.inode);
    *inode = file.inode;
    return 0;
}

int import_copy(struct volume *volume, uint64_t dir, const char *name, const struct node *from,
                const struct attr *attr, uint64_t *inode)
{
    AUTO(txn) struct txn txn = { 0 };
    struct attr parent;
    TRY(txn_begin(&txn, volume, NULL, TXN_SMALL));
    TRY(volume_vouch(item_attr(*txn.root, dir, &parent)));
    TRY(import_copy_in(&txn, &parent, name, from, attr, inode));
    txn_name(&txn, dir, name);
    txn_commit(&txn, OP_IMPORT, NULL);
    return volume_vouch(0);
}

struct step_down {
    uint64_t dir, position;
};

/* Removes the entry if nothing is under it and returns 1; else names the first thing under it. */
static int prune_one(struct volume *volume, struct step_down at, struct step_down *below)
{
    AUTO(txn) struct txn txn = { 0 };
    struct attr parent, file;
    struct named entry;
    struct cursor cursor;
    TRY(txn_begin(&txn, volume, NULL, 0));
    struct value value = tree_get(*txn.root, item_key(at.dir, KIND_ENTRY, at.position));
    if (!value.data)
        return 1;
    named_unpack(value, &entry);
    TRY(item_attr(*txn.root, at.dir, &parent));
    TRY(item_attr(*txn.root, entry.number, &file));
    ITEM_EACH (&cursor, *txn.root, file.inode, KIND_ENTRY, 0) {
        *below = (struct step_down){ file.inode, cursor.key.low };
        return 0;
    }
    txn_name(&txn, at.dir, entry.name);
    txn_remove_entry(&txn, &parent, at.position, &file);
    if (S_ISDIR(file.mode))
        txn_set_attr(&txn, &parent);
    txn_release(&txn, &file);
    txn_commit(&txn, OP_IMPORT, NULL);
    return 1;
}

int volume_prune(struct volume *volume, uint64_t dir, const char *name)
{
    struct step_down at = { .dir = dir };
    struct attr file;
    lock_take(&volume->lock);
    int r = volume_vouch(dir_find(volume->store, volume->root, dir, name, &at.position, &file));
    lock_release(&volume->lock);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    AUTO(vec) VEC(struct step_down) stack = { 0 };
    VEC_PUSH(&stack, at);
    while (stack.count) {
        r = volume_vouch(prune_one(volume, stack.items[stack.count - 1], &at));
        TRY(r);
        if (r)
            stack.count--;
        else
            VEC_PUSH(&stack, at);
    }
    return 0;
}
