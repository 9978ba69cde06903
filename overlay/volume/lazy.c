/* Directories whose entries come at first use. */
#include "overlay/volume/import.h"

static __thread uint64_t wanted;

int lazy_check(const struct attr *dir)
{
    if (!(dir->marks & MARK_LAZY))
        return 0;
    wanted = dir->inode;
    return fail_bare(EINPROGRESS);
}

struct filling {
    uint64_t to, from;
};

static int copy_tree(struct txn *txn, uint64_t dir, const struct node *from)
{
    AUTO(vec) VEC(struct filling) waiting = { 0 };
    VEC_PUSH(&waiting, (struct filling){ dir, ROOT_INODE });
    while (waiting.count) {
        struct filling next = waiting.items[--waiting.count];
        struct attr parent, file;
        struct named entry;
        struct cursor cursor;
        TRY(item_attr(*txn->root, next.to, &parent));
        ITEM_EACH (&cursor, from, next.from, KIND_ENTRY, 0) {
            uint64_t inode;
            named_unpack(cursor.value, &entry);
            TRY(item_attr(from, entry.number, &file));
            int r = import_copy_in(txn, &parent, entry.name, from, &file, &inode);
            if (r != -EEXIST)
                TRY(r);
            if (r == 0 && S_ISDIR(file.mode))
                VEC_PUSH(&waiting, (struct filling){ inode, file.inode });
        }
    }
    return 0;
}

/* One change, so that nobody sees a part of the entries. If it fails, the directory stays lazy. */
static int fill(struct volume *volume, uint64_t dir, const struct node *from)
{
    /* A store that has become read-only commits no more rows, but must stay readable. */
    AUTO(txn)
    struct txn txn = { volume, .root = &volume->root, .barrier = barrier_enter(volume->store) };
    struct attr attr;
    TRY(txn_lock(&txn, 0));
    if (item_attr(*txn.root, dir, &attr) < 0 || !(attr.marks & MARK_LAZY))
        return 0;
    AUTO(node) struct node *before = tree_ref(volume->root);
    int64_t usage = volume->usage;
    bool diverged = volume->diverged;
    attr.marks &= ~MARK_LAZY;
    txn_set_attr(&txn, &attr);
    txn_clear(&txn, dir, KIND_ORIGIN);
    int r = copy_tree(&txn, dir, from);
    if (r < 0) {
        tree_unref(volume->root);
        volume->root = TAKE(before);
        volume->usage = usage;
    } else if (!journal_failure(volume->store->journal)) {
        txn_name(&txn, dir, "");
        txn_commit(&txn, OP_IMPORT, NULL);
    } else {
        journal_give_up_tape(volume->store->journal);
    }
    volume->diverged = diverged;
    return r;
}

static int expand(struct volume *volume, uint64_t dir)
{
    const struct store_hooks *hooks = &volume->store->hooks;
    AUTO(buf) struct buf origin = { 0 };
    AUTO(volume) struct volume *entries = volume_empty(volume->store);
    int r = volume_origin(volume, dir, &origin);
    thread_may_block();
    /* With no origin left, another thread has been quicker. */
    if (r != -ENODATA)
        TRY(r < 0 ? r : hooks->expand(hooks->context, &origin, entries));
    return fill(volume, dir, entries->root);
}

bool lazy_retry(struct volume *volume, int *result)
{
    if (*result != -EINPROGRESS)
        return false;
    *result = expand(volume, wanted);
    return *result >= 0;
}
