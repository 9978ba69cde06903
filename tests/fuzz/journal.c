/* Rows that passed their checksum but hold anything, replayed onto a small tree, which is then
 * read, compared and checked. An input is rows, each: a volume, an operation, and the effect's
 * bytes. */
#include "overlay/store/checkpoint.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/scratch.h"

enum {
    VISITS_MAX = 50
};

static int no_origin(UNUSED void *context, UNUSED const struct buf *origin, UNUSED uint64_t offset,
                     UNUSED void *data, UNUSED size_t len)
{
    return -ESTALE;
}

static int no_entries(UNUSED void *context, UNUSED const struct buf *origin,
                      UNUSED struct volume *into)
{
    return -ESTALE;
}

static struct store *store;
static struct volume *start;

static void close_store(void)
{
    volume_unref(start);
    store_close(store);
}

static void open_store(void)
{
    struct store_hooks hooks = { NULL, no_origin, no_entries };
    if (store_open(fuzz_scratch(), &hooks, &store) < 0)
        abort();
    start = volume_empty(store);
    if (volume_put_file(start, "dir/file", S_IFREG | 0644, "contents", 8) < 0 ||
        volume_put_file(start, "link", S_IFLNK | 0777, "dir", 3) < 0 || volume_keep(start) < 0 ||
        store_sync(store) < 0 || atexit(close_store) != 0)
        abort();
}

static void ignore_fault(UNUSED void *context, UNUSED const char *path, UNUSED const char *fault)
{
}

static void explore(struct volume *volume)
{
    AUTO(vec) VEC(uint64_t) inodes = { 0 };
    AUTO(idmap) struct idmap seen = { 0 };
    VEC_PUSH(&inodes, ROOT_INODE);
    for (size_t i = 0; i < inodes.count && i < VISITS_MAX; i++) {
        char data[4096];
        AUTO(entries) struct entries entries = { 0 };
        AUTO(strings) struct strings paths = { 0 };
        volume_read(volume, inodes.items[i], 0, data, sizeof data);
        volume_seek(volume, inodes.items[i], 0, SEEK_HOLE);
        volume_paths(volume, inodes.items[i], &paths);
        volume_entries(volume, inodes.items[i], &entries);
        VEC_EACH (entry, &entries)
            if (entry->attr.inode && !(*idmap_insert(&seen, entry->attr.inode))++)
                VEC_PUSH(&inodes, entry->attr.inode);
    }
    AUTO(changes) struct changes changes = { 0 };
    AUTO(strings) struct strings names = { 0 };
    volume_names(volume, "", &names);
    volume_changes(start, volume, CHANGES_GIT, &changes);
    volume_growth(start, volume);
    volume_check(volume, ignore_fault, NULL);
    assert(tree_sound(volume->root));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!store)
        open_store();
    uint64_t first = store->next_volume;
    size_t kept = store->kept.count;
    uint8_t source = volume_id(start);
    struct row row = { .volume = first, .op = OP_CLONE, .effect = { &source, 1 } };
    for (struct wire in = wire_from(data, size); replay_row(store, &row) == 0 && in.left;) {
        row.volume = first + wire_get(&in);
        row.op = wire_get(&in) % OP_COUNT;
        row.effect.data = wire_get_bytes(&in, &row.effect.len);
        if (row.volume < first)
            break;
    }
    for (size_t i = kept; i < store->kept.count; i++)
        explore(store->kept.items[i]);
    while (store->kept.count > kept)
        volume_free(store->kept.items[--store->kept.count]);
    store->next_volume = first;
    return 0;
}
