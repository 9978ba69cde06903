/* Which paths differ between two trees. The items that differ make a trail of names from the root,
 * and the walk follows only that, except where a path leads to two different directories. */
#include "overlay/volume/compare.h"
#include "util/text.h"

struct visit {
    char *path;
    uint64_t before, after; /* directories, or 0 */
};

struct walk {
    struct store *store;
    struct node *before, *after;
    unsigned flags;
    struct idmap traced;     /* inodes whose names are on the trail */
    struct idmap trail;      /* a directory's place in `names`, from 1 */
    struct idmap entered[2]; /* directories of each tree */
    VEC(struct strings) names;
    VEC(struct visit) waiting;
    struct changes *out;
};

static void walk_drop(struct walk *walk)
{
    tree_unref(walk->before);
    tree_unref(walk->after);
    idmap_drop(&walk->traced);
    idmap_drop(&walk->trail);
    idmap_drop(&walk->entered[0]);
    idmap_drop(&walk->entered[1]);
    VEC_FREE(&walk->names, names, strings_drop(names));
    VEC_FREE(&walk->waiting, visit, free(visit->path));
}

static void add_name(struct strings *names, struct value entry)
{
    struct named named;
    if (!entry.data)
        return;
    named_unpack(entry, &named);
    strings_add(names, named.name);
}

static void add_to_trail(struct walk *walk, uint64_t dir, struct value entry)
{
    uint64_t *place = idmap_insert(&walk->trail, dir);
    if (!*place) {
        VEC_PUSH(&walk->names, (struct strings){ 0 });
        *place = walk->names.count;
    }
    add_name(&walk->names.items[*place - 1], entry);
}

/* Where an entry is the same in both trees, the later tree's links lead to it. Where it is not, it
 * is on the trail anyway. */
static void trace(struct walk *walk, uint64_t inode)
{
    AUTO(vec) VEC(uint64_t) waiting = { 0 };
    for (;; inode = waiting.items[--waiting.count]) {
        struct cursor cursor;
        if (!(*idmap_insert(&walk->traced, inode))++) {
            ITEM_EACH (&cursor, walk->after, inode, KIND_PARENT, 0) {
                uint64_t dir = MAX(value_number(cursor.value), ROOT_INODE);
                add_to_trail(walk, dir,
                             tree_get(walk->after, item_key(dir, KIND_ENTRY, cursor.key.low)));
                VEC_PUSH(&waiting, dir);
            }
        }
        if (!waiting.count)
            return;
    }
}

static bool only_stamps_differ(struct value before, struct value after)
{
    struct wire old = wire_from(before.data, before.len), new = wire_from(after.data, after.len);
    struct attr a, b;
    attr_unpack(&old, 0, &a);
    attr_unpack(&new, 0, &b);
    return a.mode == b.mode && a.size == b.size && a.rdev == b.rdev;
}

static void note_item(void *context, struct key key, struct value before, struct value after)
{
    struct walk *walk = context;
    uint64_t inode = key_inode(key);
    enum kind kind = key_kind(key);
    if (!inode || kind == KIND_PARENT || (kind == KIND_ATTR && only_stamps_differ(before, after)))
        return;
    if (kind == KIND_ENTRY) {
        add_to_trail(walk, inode, before);
        add_to_trail(walk, inode, after);
    }
    trace(walk, inode);
}

static int find(struct walk *walk, const struct node *root, uint64_t dir, const char *name,
                struct attr *out)
{
    uint64_t position;
    int r = dir ? dir_find(walk->store, root, dir, name, &position, out) : fail_bare(ENOENT);
    if (r == -ENOENT)
        *out = (struct attr){ 0 };
    return r == -ENOENT ? 0 : r;
}

static enum likeness judge(struct walk *walk, const struct attr *before, const struct attr *after)
{
    if (before->mode != after->mode)
        return LIKENESS_DIFFERENT;
    return S_ISDIR(before->mode) ? LIKENESS_SAME
                                 : compare_items(walk->before, before, walk->after, after);
}

static int compare_name(struct walk *walk, const struct visit *visit, const char *name)
{
    struct change change = { 0 };
    if (!(walk->flags & CHANGES_GIT) && text_equal(name, GIT_DIR_NAME))
        return 0;
    TRY(find(walk, walk->before, visit->before, name, &change.before));
    TRY(find(walk, walk->after, visit->after, name, &change.after));
    if (change.before.inode == change.after.inode && !idmap_find(&walk->traced, change.after.inode))
        return 0;
    AUTO(mem) char *path = path_join(visit->path, name);
    if (strlen(path) > TREE_PATH_MAX)
        return fail(ENAMETOOLONG,
                    "a path under '%.100s' is longer than %d bytes; move or remove it", path,
                    TREE_PATH_MAX);
    struct visit below = { .before = S_ISDIR(change.before.mode) ? change.before.inode : 0,
                           .after = S_ISDIR(change.after.mode) ? change.after.inode : 0 };
    /* Getting its entries is no change to a lazy directory. */
    if ((below.before || below.after) &&
        !((change.before.marks | change.after.marks) & MARK_LAZY)) {
        below.path = xstrdup(path);
        VEC_PUSH(&walk->waiting, below);
    }
    enum likeness verdict = judge(walk, &change.before, &change.after);
    if (verdict != LIKENESS_SAME) {
        change.path = TAKE(path);
        change.unsure = verdict == LIKENESS_UNSURE;
        VEC_PUSH(walk->out, change);
    }
    return 0;
}

static void list_names(const struct node *root, uint64_t dir, struct strings *out)
{
    struct cursor cursor;
    if (!dir)
        return;
    ITEM_EACH (&cursor, root, dir, KIND_ENTRY, 0)
        add_name(out, cursor.value);
}

static int compare_dirs(struct walk *walk, const struct visit *visit)
{
    AUTO(strings) struct strings all = { 0 };
    struct strings *names = &all;
    if ((visit->before && (*idmap_insert(&walk->entered[0], visit->before))++) ||
        (visit->after && (*idmap_insert(&walk->entered[1], visit->after))++))
        return fail(EIO, "the directory '%.100s' has two names; see 'wsfs fsck'", visit->path);
    if (visit->before != visit->after) {
        list_names(walk->before, visit->before, &all);
        list_names(walk->after, visit->after, &all);
    } else {
        const uint64_t *place = idmap_find(&walk->trail, visit->after);
        names = place ? &walk->names.items[*place - 1] : names;
    }
    strings_sort(names);
    VEC_EACH (name, names)
        TRY(compare_name(walk, visit, *name));
    return 0;
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct change *)a)->path, ((const struct change *)b)->path);
}

int volume_changes(struct volume *before, struct volume *after, unsigned flags, struct changes *out)
{
    AUTO(walk)
    struct walk walk = { before->store, volume_root(before), volume_root(after), flags,
                         .out = out };
    tree_diff(walk.before, walk.after, note_item, &walk);
    VEC_PUSH(&walk.waiting, (struct visit){ xstrdup(""), ROOT_INODE, ROOT_INODE });
    int r = 0;
    while (r == 0 && walk.waiting.count) {
        struct visit visit = walk.waiting.items[--walk.waiting.count];
        r = compare_dirs(&walk, &visit);
        free(visit.path);
    }
    VEC_SORT(out, by_path);
    return volume_vouch(r);
}

DEFINE_LIST_DROP(changes, change, free(change->path))
