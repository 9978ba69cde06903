/* Building a tree by path, and from other trees. */
#include "overlay/volume/import.h"
#include "util/text.h"

static int stamp_now(struct volume *volume, uint32_t mode, uint64_t size, struct attr *out)
{
    struct attr root;
    struct timespec now;
    TRY(volume_stat(volume, ROOT_INODE, &root));
    clock_gettime(CLOCK_REALTIME, &now);
    *out = (struct attr){ .size = size,
                          .atime = now,
                          .mtime = now,
                          .ctime = now,
                          .mode = mode,
                          .uid = root.uid,
                          .gid = root.gid };
    return 0;
}

int volume_put_dir(struct volume *volume, const char *path, struct attr *out)
{
    AUTO(strings) struct strings names = { 0 };
    strings_split(&names, path, strlen(path), '/');
    TRY(volume_stat(volume, ROOT_INODE, out));
    VEC_EACH (name, &names) {
        uint64_t dir = out->inode;
        int r = volume_lookup(volume, dir, *name, out);
        if (r == 0 && S_ISDIR(out->mode))
            continue;
        if (r != -ENOENT)
            TRY(r);
        TRY(stamp_now(volume, S_IFDIR | 0755, 0, out));
        TRY(volume_import(volume, dir, *name, out, NULL));
    }
    return 0;
}

static char *parent_of(const char *path)
{
    size_t len = path_name(path) - path;
    return xmemdup(path, len ? len - 1 : 0);
}

static int put_parent(struct volume *volume, const char *path, struct attr *out)
{
    AUTO(mem) char *parent = parent_of(path);
    return volume_put_dir(volume, parent, out);
}

int volume_put_file(struct volume *volume, const char *path, uint32_t mode, const void *data,
                    size_t len)
{
    struct attr dir, file;
    const struct buf target = { (char *)data, len, len };
    if (!S_ISREG(mode) && !S_ISLNK(mode))
        return fail_bare(EINVAL);
    TRY(put_parent(volume, path, &dir));
    if (volume_lookup(volume, dir.inode, path_name(path), &file) == 0 && file.links > 1)
        TRY(volume_prune(volume, dir.inode, path_name(path)));
    TRY(stamp_now(volume, mode, len, &file));
    TRY(volume_import(volume, dir.inode, path_name(path), &file, S_ISLNK(mode) ? &target : NULL));
    return S_ISREG(mode) ? volume_fill(volume, file.inode, 0, data, len, -1) : 0;
}

int volume_prune_path(struct volume *volume, const char *path)
{
    AUTO(mem) char *parent = parent_of(path);
    struct attr dir;
    int r = volume_resolve(volume, parent, &dir);
    if (r == -ENOENT || r == -ENOTDIR)
        return 0;
    return r < 0 ? r : volume_prune(volume, dir.inode, path_name(path));
}

struct dir_pair {
    uint64_t to, from;
};

struct graft {
    struct volume *volume;
    struct volume *source; /* a private copy, so its root needs no lock */
    VEC(struct dir_pair) waiting;
    struct idmap linked; /* the copies of files with several names */
};

static void graft_drop(struct graft *graft)
{
    volume_unref(graft->source);
    free(graft->waiting.items);
    idmap_drop(&graft->linked);
}

static int graft_one(struct graft *graft, uint64_t dir, const char *name, const struct attr *file)
{
    struct attr present;
    if (volume_lookup(graft->volume, dir, name, &present) == 0) {
        if (S_ISDIR(present.mode) && S_ISDIR(file->mode)) {
            VEC_PUSH(&graft->waiting, (struct dir_pair){ present.inode, file->inode });
            return 0;
        }
        TRY(volume_prune(graft->volume, dir, name));
    }
    const uint64_t *first = idmap_find(&graft->linked, file->inode);
    if (first)
        return volume_import_link(graft->volume, *first, dir, name);
    uint64_t inode;
    TRY(import_copy(graft->volume, dir, name, graft->source->root, file, &inode));
    if (!S_ISDIR(file->mode) && file->links > 1)
        *idmap_insert(&graft->linked, file->inode) = inode;
    if (S_ISDIR(file->mode) && !(file->marks & MARK_LAZY))
        VEC_PUSH(&graft->waiting, (struct dir_pair){ inode, file->inode });
    return 0;
}

static int graft_waiting(struct graft *graft)
{
    while (graft->waiting.count) {
        struct dir_pair pair = graft->waiting.items[--graft->waiting.count];
        AUTO(entries) struct entries entries = { 0 };
        TRY(volume_entries(graft->source, pair.from, &entries));
        VEC_EACH (entry, &entries)
            TRY(graft_one(graft, pair.to, entry->name, &entry->attr));
    }
    return 0;
}

int volume_graft(struct volume *volume, const char *path, struct volume *source,
                 const char *source_path)
{
    AUTO(graft) struct graft graft = { volume, volume_copy(source) };
    struct attr file, dir;
    TRY(volume_resolve(graft.source, source_path, &file));
    if (*path) {
        TRY(put_parent(volume, path, &dir));
        TRY(graft_one(&graft, dir.inode, path_name(path), &file));
    } else {
        VEC_PUSH(&graft.waiting, (struct dir_pair){ ROOT_INODE, file.inode });
    }
    return graft_waiting(&graft);
}
