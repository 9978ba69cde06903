/* Making, removing and moving names, as system calls do. */
#include <stdio.h>

#include "overlay/volume/txn.h"

enum {
    LINKS_MAX = 65000,
    TARGET_MAX = 4095,
};

/* A name in a directory; file.inode is 0 if it is free. */
struct place {
    struct attr dir, file;
    uint64_t position;
};

static int find_place(struct txn *txn, uint64_t dir, const char *name, struct place *out)
{
    *out = (struct place){ 0 };
    TRY(dir_attr(*txn->root, dir, &out->dir));
    int r = dir_find(txn->volume->store, *txn->root, dir, name, &out->position, &out->file);
    return r == -ENOENT ? 0 : r;
}

static int find_free_place(struct txn *txn, uint64_t dir, const char *name, uint64_t inode,
                           struct place *out)
{
    TRY(find_place(txn, dir, name, out));
    if (out->file.inode)
        return fail_bare(EEXIST);
    return dir_place(txn->volume->store, *txn->root, dir, name, inode, &out->position);
}

static void touch_dir(struct txn *txn, struct attr *dir)
{
    dir->mtime = dir->ctime = txn->now;
    txn_set_attr(txn, dir);
}

static enum op op_of_making(uint32_t mode)
{
    return S_ISREG(mode)   ? OP_CREATE
           : S_ISDIR(mode) ? OP_MKDIR
           : S_ISLNK(mode) ? OP_SYMLINK
                           : OP_MKNOD;
}

static int make(struct volume *volume, const struct actor *actor, uint64_t dir, const char *name,
                const struct new_file *file, struct attr *out)
{
    size_t len = S_ISLNK(file->mode) ? strlen(file->target) : 0;
    if (len > TARGET_MAX)
        return fail_bare(ENAMETOOLONG);
    AUTO(txn) struct txn txn = { 0 };
    struct place place;
    TRY(txn_begin(&txn, volume, actor, TXN_SMALL));
    TRY(find_free_place(&txn, dir, name, 0, &place));

    *out = txn_new_inode(&txn, file->mode);
    out->rdev = file->rdev;
    out->uid = actor ? actor->uid : place.dir.uid;
    out->gid = actor && !(place.dir.mode & S_ISGID) ? actor->gid : place.dir.gid;
    if (S_ISDIR(file->mode))
        out->mode |= place.dir.mode & S_ISGID;
    if (len) {
        out->size = len;
        txn_set_pieces(&txn, item_key(out->inode, KIND_ORIGIN, 0), file->target, len);
    }
    txn_name(&txn, dir, name);
    txn_add_entry(&txn, &place.dir, place.position, name, out);
    touch_dir(&txn, &place.dir);
    txn_set_attr(&txn, out);
    txn_commit(&txn, op_of_making(file->mode), out);
    return 0;
}

int volume_make(struct volume *volume, const struct actor *actor, uint64_t dir, const char *name,
                const struct new_file *file, struct attr *out)
{
    return EXPANDING(volume, make(volume, actor, dir, name, file, out));
}

static int hardlink(struct volume *volume, const struct actor *actor, uint64_t inode, uint64_t dir,
                    const char *name, bool stamp, struct attr *out)
{
    AUTO(txn) struct txn txn = { 0 };
    struct place place;
    TRY(txn_begin(&txn, volume, actor, TXN_SMALL));
    TRY(item_attr(*txn.root, inode, out));
    TRY(find_free_place(&txn, dir, name, inode, &place));
    if (S_ISDIR(out->mode))
        return fail_bare(EPERM);
    if (stamp && out->links >= LINKS_MAX)
        return fail_bare(EMLINK);

    txn_name(&txn, dir, name);
    txn_name_source(&txn, inode, "");
    txn_add_entry(&txn, &place.dir, place.position, name, out);
    if (stamp) {
        touch_dir(&txn, &place.dir);
        out->ctime = txn.now;
    }
    txn_set_attr(&txn, out);
    txn_commit(&txn, stamp ? OP_LINK : OP_IMPORT, NULL);
    return 0;
}

int volume_hardlink(struct volume *volume, const struct actor *actor, uint64_t inode, uint64_t dir,
                    const char *name, struct attr *out)
{
    return EXPANDING(volume, hardlink(volume, actor, inode, dir, name, true, out));
}

int volume_import_link(struct volume *volume, uint64_t inode, uint64_t dir, const char *name)
{
    struct attr attr;
    if (volume_lookup(volume, dir, name, &attr) == 0) {
        if (attr.inode == inode)
            return 0;
        TRY(volume_prune(volume, dir, name));
    }
    return EXPANDING(volume, hardlink(volume, NULL, inode, dir, name, false, &attr));
}

static int check_removable(struct txn *txn, const struct attr *file, bool is_dir)
{
    if (S_ISDIR(file->mode) != is_dir)
        return is_dir ? fail_bare(ENOTDIR) : fail_bare(EISDIR);
    if (!is_dir)
        return 0;
    TRY(lazy_check(file));
    return dir_is_empty(*txn->root, file->inode) ? 0 : fail_bare(ENOTEMPTY);
}

static int remove_name(struct volume *volume, const struct actor *actor, uint64_t dir,
                       const char *name, bool is_dir)
{
    AUTO(txn) struct txn txn = { 0 };
    struct place place;
    TRY(txn_begin(&txn, volume, actor, 0));
    TRY(find_place(&txn, dir, name, &place));
    if (!place.file.inode)
        return fail_bare(ENOENT);
    TRY(check_removable(&txn, &place.file, is_dir));

    txn_name(&txn, dir, name);
    txn_remove_entry(&txn, &place.dir, place.position, &place.file);
    touch_dir(&txn, &place.dir);
    place.file.ctime = txn.now;
    txn_release(&txn, &place.file);
    txn_commit(&txn, is_dir ? OP_RMDIR : OP_UNLINK, NULL);
    return 0;
}

int volume_remove(struct volume *volume, const struct actor *actor, uint64_t dir, const char *name,
                  bool is_dir)
{
    return EXPANDING(volume, remove_name(volume, actor, dir, name, is_dir));
}

/* A directory cannot move beneath itself. */
static int check_move(struct txn *txn, const struct place *from, const struct place *to)
{
    if (!S_ISDIR(from->file.mode) || from->dir.inode == to->dir.inode)
        return 0;
    uint64_t position;
    for (uint64_t dir = to->dir.inode; dir; dir = item_parent(*txn->root, dir, &position))
        if (dir == from->file.inode)
            return fail_bare(EINVAL);
    return 0;
}

static int check_rename(struct txn *txn, const struct place *from, const struct place *to,
                        unsigned flags)
{
    if (!from->file.inode || (flags == RENAME_EXCHANGE && !to->file.inode))
        return fail_bare(ENOENT);
    if (flags == RENAME_NOREPLACE && to->file.inode)
        return fail_bare(EEXIST);
    TRY(check_move(txn, from, to));
    if (flags == RENAME_EXCHANGE)
        return check_move(txn, to, from);
    if (!to->file.inode || to->file.inode == from->file.inode)
        return 0;
    return check_removable(txn, &to->file, S_ISDIR(from->file.mode));
}

/* A name that is replaced keeps its position, so that a listing under way meets it once. */
static int place_in(struct txn *txn, const struct place *place, const char *name, uint64_t inode,
                    uint64_t *position)
{
    *position = place->position;
    if (place->file.inode && !tree_get(*txn->root, item_key(inode, KIND_PARENT, *position)).data)
        return 0;
    return dir_place(txn->volume->store, *txn->root, place->dir.inode, name, inode, position);
}

static int rename_name(struct volume *volume, const struct actor *actor, uint64_t from_dir,
                       const char *from_name, uint64_t to_dir, const char *to_name, unsigned flags)
{
    AUTO(txn) struct txn txn = { 0 };
    struct place from, to;
    uint64_t arrival, comeback = 0;
    bool exchange = flags == RENAME_EXCHANGE;
    TRY(txn_begin(&txn, volume, actor, 0));
    TRY(find_place(&txn, from_dir, from_name, &from));
    TRY(find_place(&txn, to_dir, to_name, &to));
    TRY(check_rename(&txn, &from, &to, flags));
    if (from.file.inode == to.file.inode)
        return 0;
    TRY(place_in(&txn, &to, to_name, from.file.inode, &arrival));
    if (exchange)
        TRY(place_in(&txn, &from, from_name, to.file.inode, &comeback));

    struct attr *target = from_dir == to_dir ? &from.dir : &to.dir;
    txn_name(&txn, to_dir, to_name);
    txn_name_source(&txn, from_dir, from_name);
    txn.widespread |= S_ISDIR(from.file.mode) || S_ISDIR(to.file.mode);
    from.file.ctime = to.file.ctime = txn.now;
    txn_remove_entry(&txn, &from.dir, from.position, &from.file);
    if (to.file.inode)
        txn_remove_entry(&txn, target, to.position, &to.file);
    txn_add_entry(&txn, target, arrival, to_name, &from.file);
    txn_set_attr(&txn, &from.file);
    if (exchange) {
        txn_add_entry(&txn, &from.dir, comeback, from_name, &to.file);
        txn_set_attr(&txn, &to.file);
    } else if (to.file.inode) {
        txn_release(&txn, &to.file);
    }
    touch_dir(&txn, &from.dir);
    touch_dir(&txn, target);
    txn_commit(&txn, exchange ? OP_EXCHANGE : OP_RENAME, NULL);
    return 0;
}

int volume_rename(struct volume *volume, const struct actor *actor, uint64_t from_dir,
                  const char *from, uint64_t to_dir, const char *to, unsigned flags)
{
    if (flags && flags != RENAME_NOREPLACE && flags != RENAME_EXCHANGE)
        return fail_bare(EINVAL);
    return EXPANDING(volume, rename_name(volume, actor, from_dir, from, to_dir, to, flags));
}
