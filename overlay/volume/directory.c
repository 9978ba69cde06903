/* Finding names and listing directories. */
#include <xxhash.h>

#include "overlay/internal.h"
#include "util/text.h"

static int check_name(const char *name)
{
    if (strlen(name) > NAME_BYTES_MAX)
        return fail_bare(ENAMETOOLONG);
    bool valid = *name && !strchr(name, '/') && !text_equal(name, ".") && !text_equal(name, "..");
    return valid ? 0 : fail_bare(EINVAL);
}

/* It depends on the directory too, so that one file's names seldom share a position. */
static uint64_t first_position(const struct store *store, uint64_t dir, const char *name)
{
    uint64_t hash = XXH3_64bits_withSeed(name, strlen(name), store->secret + dir);
    return ((hash >> 6) + 1) * POSITION_PROBES;
}

int dir_attr(const struct node *root, uint64_t dir, struct attr *out)
{
    TRY(item_attr(root, dir, out));
    return S_ISDIR(out->mode) ? lazy_check(out) : fail_bare(ENOTDIR);
}

static int entry_attr(const struct node *root, uint64_t inode, struct attr *out)
{
    return item_attr(root, inode, out) < 0 ? fail_bare(EIO) : 0;
}

int dir_find(const struct store *store, const struct node *root, uint64_t dir, const char *name,
             uint64_t *position, struct attr *out)
{
    TRY(check_name(name));
    uint64_t first = first_position(store, dir, name);
    size_t len = strlen(name);
    struct cursor cursor;
    ITEM_EACH (&cursor, root, dir, KIND_ENTRY, first) {
        if (cursor.key.low >= first + POSITION_PROBES)
            break;
        struct wire in = wire_from(cursor.value.data, cursor.value.len);
        uint64_t inode = wire_get(&in);
        if (in.left == len && memcmp(in.at, name, len) == 0) {
            *position = cursor.key.low;
            return entry_attr(root, inode, out);
        }
    }
    return fail_bare(ENOENT);
}

int dir_place(const struct store *store, const struct node *root, uint64_t dir, const char *name,
              uint64_t inode, uint64_t *position)
{
    uint64_t first = first_position(store, dir, name);
    for (*position = first; *position < first + POSITION_PROBES; ++*position)
        if (!tree_get(root, item_key(dir, KIND_ENTRY, *position)).data &&
            !(inode && tree_get(root, item_key(inode, KIND_PARENT, *position)).data))
            return 0;
    return fail_bare(ENOSPC);
}

bool dir_is_empty(const struct node *root, uint64_t dir)
{
    struct cursor cursor;
    ITEM_EACH (&cursor, root, dir, KIND_ENTRY, 0)
        return false;
    return true;
}

int volume_stat(struct volume *volume, uint64_t inode, struct attr *out)
{
    struct node **root;
    LOCKED(&volume->lock);
    return volume_vouch(volume_locate(volume, inode, out, &root));
}

static int lookup(struct volume *volume, uint64_t dir, const char *name, struct attr *out)
{
    uint64_t position;
    struct attr parent;
    LOCKED(&volume->lock);
    int r = dir_find(volume->store, volume->root, dir, name, &position, out);
    if (r == -ENOENT)
        TRY(dir_attr(volume->root, dir, &parent));
    return r;
}

int volume_lookup(struct volume *volume, uint64_t dir, const char *name, struct attr *out)
{
    return EXPANDING(volume, lookup(volume, dir, name, out));
}

int volume_resolve(struct volume *volume, const char *path, struct attr *out)
{
    TRY(volume_stat(volume, ROOT_INODE, out));
    while (*path) {
        char name[NAME_BYTES_MAX + 1];
        size_t len = strcspn(path, "/");
        if (len > NAME_BYTES_MAX)
            return fail_bare(ENAMETOOLONG);
        *(char *)mempcpy(name, path, len) = '\0';
        TRY(volume_lookup(volume, out->inode, name, out));
        path += len + (path[len] == '/');
    }
    return 0;
}

int volume_path(struct volume *volume, uint64_t inode, struct buf *out)
{
    LOCKED(&volume->lock);
    return volume_vouch(item_path(volume->root, inode, out));
}

int volume_paths(struct volume *volume, uint64_t inode, struct strings *out)
{
    struct cursor cursor;
    LOCKED(&volume->lock);
    if (inode == ROOT_INODE)
        strings_add(out, "");
    ITEM_EACH (&cursor, volume->root, inode, KIND_PARENT, 0) {
        AUTO(buf) struct buf path = { 0 };
        TRY(volume_vouch(
            item_entry_path(volume->root, value_number(cursor.value), cursor.key.low, &path)));
        strings_adopt(out, buf_take(&path));
    }
    return volume_vouch(0);
}

int volume_parent(struct volume *volume, uint64_t dir, struct attr *out)
{
    uint64_t position;
    LOCKED(&volume->lock);
    uint64_t parent = dir == ROOT_INODE ? dir : item_parent(volume->root, dir, &position);
    return volume_vouch(item_attr(volume->root, parent, out));
}

static int list(struct volume *volume, uint64_t dir, uint64_t after, entry_fn *visit, void *context)
{
    struct attr attr;
    struct cursor cursor;
    struct named entry;
    LOCKED(&volume->lock);
    TRY(dir_attr(volume->root, dir, &attr));
    ITEM_EACH (&cursor, volume->root, dir, KIND_ENTRY, after + 1) {
        named_unpack(cursor.value, &entry);
        TRY(entry_attr(volume->root, entry.number, &attr));
        if (!visit(context, entry.name, &attr, cursor.key.low))
            break;
    }
    return 0;
}

int volume_list(struct volume *volume, uint64_t dir, uint64_t after, entry_fn *visit, void *context)
{
    return EXPANDING(volume, list(volume, dir, after, visit, context));
}

static bool collect(void *context, const char *name, const struct attr *attr,
                    UNUSED uint64_t position)
{
    VEC_PUSH((struct entries *)context, (struct entry){ xstrdup(name), *attr });
    return true;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct entry *)a)->name, ((const struct entry *)b)->name);
}

int volume_entries(struct volume *volume, uint64_t dir, struct entries *out)
{
    TRY(volume_list(volume, dir, 0, collect, out));
    VEC_SORT(out, by_name);
    return 0;
}

DEFINE_LIST_DROP(entries, entry, free(entry->name))
