#include "tests/unit/reliability/workload.h"

#include <stdio.h>
#include <xxhash.h>

#include "tests/unit/reliability/disk.h"
#include "tests/unit/seed.h"
#include "tests/unit/unit.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    VOLUMES = 3,
    WRITE_MAX = 12000,
};

const struct store_hooks no_hooks = { 0 };

char *scratch_new(void)
{
    const char *temporary = getenv("TMPDIR");
    AUTO(mem) char *dir = path_join(temporary ? temporary : "/tmp", "wsfs-store-XXXXXX");
    assert_non_null(mkdtemp(dir));
    return realpath(dir, NULL);
}

void scratch_drop(char **dir)
{
    io_remove_tree(AT_FDCWD, *dir);
    free(*dir);
}

static void mix(uint64_t *digest, const void *data, size_t len)
{
    *digest = XXH3_64bits_withSeed(data, len, *digest + 1);
}

int digest_volume(struct volume *volume, uint64_t *digest)
{
    AUTO(strings) struct strings dirs = { 0 };
    strings_add(&dirs, "");
    for (size_t i = 0; i < dirs.count; i++) {
        struct attr dir;
        AUTO(entries) struct entries entries = { 0 };
        TRY(volume_resolve(volume, dirs.items[i], &dir));
        TRY(volume_entries(volume, dir.inode, &entries));
        VEC_EACH (entry, &entries) {
            AUTO(mem) char *path = path_join(dirs.items[i], entry->name);
            AUTO(buf) struct buf contents = { 0 };
            if (S_ISDIR(entry->attr.mode))
                strings_add(&dirs, path);
            else
                TRY(volume_read_file(volume, path, SIZE_MAX, &contents));
            mix(digest, path, strlen(path));
            mix(digest, &entry->attr.mode, sizeof entry->attr.mode);
            mix(digest, buf_text(&contents), contents.len);
        }
    }
    return 0;
}

static const char *name_of(uint64_t index)
{
    static const char *const names[VOLUMES] = { "one", "two", "three" };
    return names[index];
}

int digest_store(struct store *store, uint64_t *digest)
{
    *digest = 0;
    for (size_t i = 0; i < VOLUMES; i++) {
        AUTO(volume) struct volume *volume = NULL;
        int r = volume_link(store_catalog(store), name_of(i), &volume);
        if (r == -ENOENT)
            continue;
        TRY(r);
        mix(digest, &i, sizeof i);
        TRY(digest_volume(volume, digest));
    }
    return 0;
}

static void count(void *context, UNUSED const char *path, UNUSED const char *fault)
{
    ++*(size_t *)context;
}

size_t count_faults(struct store *store)
{
    size_t faults = 0;
    assert_ok(store_check(store, count, &faults));
    for (size_t i = 0; i < VOLUMES; i++) {
        AUTO(volume) struct volume *volume = NULL;
        int r = volume_link(store_catalog(store), name_of(i), &volume);
        if (r == 0)
            assert_ok(volume_check(volume, count, &faults));
        faults += r < 0 && r != -ENOENT;
    }
    return faults;
}

struct place {
    uint64_t dir, inode; /* the inode is 0 if the name is free */
    char name[2];
    bool is_dir;
};

static struct place pick_place(struct volume *volume, uint64_t *seed)
{
    struct place place = { .inode = ROOT_INODE };
    do {
        struct attr attr;
        place = (struct place){ place.inode, .name = { (char)('a' + below(seed, 5)) } };
        if (volume_lookup(volume, place.dir, place.name, &attr) == 0) {
            place.inode = attr.inode;
            place.is_dir = S_ISDIR(attr.mode);
        }
    } while (place.is_dir && below(seed, 4));
    return place;
}

static int write_some(struct volume *volume, const struct actor *actor, uint64_t inode,
                      uint64_t *seed)
{
    static char data[WRITE_MAX];
    /* Some writes repeat earlier ones, and are found already stored. */
    uint64_t source = below(seed, 4) ? draw(seed) : below(seed, 3);
    size_t len = 1 + below(&source, WRITE_MAX);
    for (size_t i = 0; i < len; i++)
        data[i] = (char)draw(&source);
    return volume_write(volume, actor, inode, below(seed, WRITE_MAX), data, len);
}

/* The file's last chunk grows, in a fork and its parent alike. */
static int append_some(struct volume *volume, const struct actor *actor, uint64_t inode,
                       uint64_t *seed)
{
    struct attr file;
    uint64_t words[] = { draw(seed), draw(seed), draw(seed) };
    TRY(volume_stat(volume, inode, &file));
    return volume_write(volume, actor, inode, file.size, words, 1 + below(seed, sizeof words));
}

/* Most changes are outside any step, and so in one, which lets writes share rows. */
static int change_file(struct volume *volume, uint64_t *seed)
{
    AUTO(step) struct step *step = below(seed, 4) ? NULL : step_new("test", "", "a command", 1);
    const struct actor actor = { step };
    struct place at = pick_place(volume, seed), other = pick_place(volume, seed);
    struct attr attr = { .size = below(seed, WRITE_MAX), .mode = below(seed, 01000) };
    uint64_t choice = below(seed, 12);
    if (!at.inode && choice == 0 && other.inode)
        return volume_hardlink(volume, &actor, other.inode, at.dir, at.name, &attr);
    if (!at.inode)
        return volume_make(volume, &actor, at.dir, at.name,
                           &(struct new_file){ (choice < 3 ? S_IFDIR : S_IFREG) | 0755 }, &attr);
    if (choice == 0)
        return volume_remove(volume, &actor, at.dir, at.name, at.is_dir);
    if (choice == 1)
        return volume_rename(volume, &actor, at.dir, at.name, other.dir, other.name,
                             below(seed, 2) ? RENAME_EXCHANGE : 0);
    if (choice < 4)
        return volume_setattr(volume, &actor, at.inode, choice == 2 ? SET_SIZE : SET_MODE, &attr);
    return (choice < 8 ? append_some : write_some)(volume, &actor, at.inode, seed);
}

static int operate(struct store *store, uint64_t *seed, bool *synced)
{
    struct volume *catalog = store_catalog(store);
    AUTO(volume) struct volume *volume = NULL;
    const char *name = name_of(below(seed, VOLUMES));
    uint64_t choice = below(seed, 100);
    if (volume_link(catalog, name, &volume) < 0 || choice < 3) {
        AUTO(volume) struct volume *copy = volume ? volume_copy(volume) : volume_empty(store);
        return volume_set_link(catalog, NULL, volume ? name_of(below(seed, VOLUMES)) : name, copy);
    }
    if (choice >= 20)
        return change_file(volume, seed);
    struct gc_report report;
    int r =
        choice < 9    ? store_fsync(store)
        : choice < 15 ? store_sync(store)
        : choice < 17
            ? store_checkpoint(store)
            : store_gc(store, &(struct gc_policy){ .keep_since = choice < 19 ? clock_wall() : 0 },
                       &report);
    *synced = r == 0;
    return r;
}

void life_run(const char *dir, uint64_t seed, size_t operations, struct life *out)
{
    struct store *store;
    VEC_PUSH(out, (struct stage){ 0 });
    if (store_open(dir, &no_hooks, &store) < 0) {
        out->failures++;
        return;
    }
    while (out->count <= operations) {
        bool synced = false;
        int r = operate(store, &seed, &synced);
        struct stage stage = { .acknowledged_at = synced ? disk_events() : 0 };
        disk_spare(true);
        assert_ok(digest_store(store, &stage.digest));
        disk_spare(false);
        if (r < 0)
            assert_int_equal(stage.digest, out->items[out->count - 1].digest);
        out->failures += r == -EIO || r == -ENOSPC || r == -EROFS;
        VEC_PUSH(out, stage);
    }
    if (store_close(store) == 0)
        out->items[operations].acknowledged_at = disk_events();
}

size_t life_acknowledged(const struct life *life, size_t events)
{
    size_t last = 0;
    for (size_t i = 0; i < life->count; i++)
        if (life->items[i].acknowledged_at && life->items[i].acknowledged_at <= events)
            last = i;
    return last;
}

ssize_t life_find(const struct life *life, uint64_t digest)
{
    ssize_t at = (ssize_t)life->count - 1;
    while (at >= 0 && life->items[at].digest != digest)
        at--;
    return at;
}
