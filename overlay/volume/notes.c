/* Notes and links. Each has a head that holds its name; a note's pieces follow its head. */
#include <xxhash.h>

#include "overlay/volume/txn.h"
#include "util/text.h"

enum {
    PIECE_BITS = 16,
    PROBES = 4,
    NOTE_NAME_MAX = 900,
    NOTE_MAX = ((1 << PIECE_BITS) - 2) * TREE_VALUE_MAX,
    /* A smaller note comes out of the journal's margin, so that commands work on a full disk. */
    NOTE_SMALL = 4096,
};

/* 1 with the head's key and number, or 0 with a key that is free. */
static int find_head(struct volume *volume, enum kind kind, const char *name, struct key *key,
                     uint64_t *number)
{
    if (strlen(name) > NOTE_NAME_MAX)
        return fail_bare(ENAMETOOLONG);
    uint64_t hash = XXH3_64bits_withSeed(name, strlen(name), volume->store->secret);
    bool room = false;
    for (uint64_t i = PROBES; i-- > 0;) {
        struct key probe = item_key(0, kind, (hash + i) << PIECE_BITS);
        struct value value = tree_get(volume->root, probe);
        struct named head;
        named_unpack(value, &head);
        if (value.data && !text_equal(head.name, name))
            continue;
        *key = probe;
        *number = head.number;
        if (value.data)
            return 1;
        room = true;
    }
    return room ? 0 : fail_bare(ENOSPC);
}

static struct key first_piece(struct key head)
{
    return (struct key){ head.high, head.low + 1 };
}

int volume_note(struct volume *volume, const char *name, struct buf *out)
{
    struct key key;
    uint64_t len;
    LOCKED(&volume->lock);
    int r = find_head(volume, KIND_NOTE, name, &key, &len);
    if (r > 0 && len)
        item_pieces(volume->root, first_piece(key), out);
    return volume_vouch(r > 0 ? 0 : fail_bare(ENOENT));
}

/* `number` is NULL to remove it. */
static int set(struct volume *volume, const struct actor *actor, enum kind kind, const char *name,
               const uint64_t *number, const struct buf *note)
{
    AUTO(txn) struct txn txn = { 0 };
    struct key key = { 0 };
    uint64_t old;
    uint8_t packed[TREE_VALUE_MAX];
    size_t len = note ? note->len : 0;
    TRY(txn_enter(&txn, volume, actor, len > NOTE_SMALL ? 4 * len : 0));
    TRY(txn_lock(&txn, 0));
    TRY(volume_vouch(find_head(volume, kind, name, &key, &old)));
    txn_set(&txn, key, number ? named_pack(*number, name, packed) : (struct value){ 0 });
    if (kind == KIND_NOTE)
        txn_set_pieces(&txn, first_piece(key), note ? note->data : NULL, len);
    txn_name(&txn, ROOT_INODE, name);
    txn_commit(&txn, OP_NOTE, NULL);
    return 0;
}

int volume_set_note(struct volume *volume, const struct actor *actor, const char *name,
                    const struct buf *value)
{
    uint64_t len = value ? value->len : 0;
    if (len > NOTE_MAX)
        return fail(EFBIG, "the note '%s' is larger than %s", name, text_size(NOTE_MAX).text);
    return set(volume, actor, KIND_NOTE, name, value ? &len : NULL, value);
}

int volume_link(struct volume *volume, const char *name, struct volume **out)
{
    struct key key;
    uint64_t id;
    /* gc must see either the link or the reference. */
    AUTO(barrier) UNUSED pthread_rwlock_t *barrier = barrier_enter(volume->store);
    LOCKED(&volume->lock);
    int r = find_head(volume, KIND_LINK, name, &key, &id);
    TRY(volume_vouch(r > 0 ? 0 : fail_bare(ENOENT)));
    *out = volume_find(volume->store, id);
    return *out ? 0 : fail(EIO, "the store has lost the tree '%s'; see 'wsfs fsck'", name);
}

int volume_set_link(struct volume *volume, const struct actor *actor, const char *name,
                    struct volume *target)
{
    if (!target)
        return set(volume, actor, KIND_LINK, name, NULL, NULL);
    TRY(volume_keep(target));
    return set(volume, actor, KIND_LINK, name, &(uint64_t){ target->id }, NULL);
}

void volume_names(struct volume *volume, const char *prefix, struct strings *out)
{
    struct cursor cursor;
    struct named head;
    LOCKED(&volume->lock);
    for (bool more = cursor_seek(&cursor, volume->root, (struct key){ 0 });
         more && !key_inode(cursor.key); more = cursor_next(&cursor)) {
        if (cursor.key.low % (1 << PIECE_BITS))
            continue;
        named_unpack(cursor.value, &head);
        if (text_starts(head.name, prefix))
            strings_add(out, head.name);
    }
    tree_met_loss();
    strings_sort(out);
}
