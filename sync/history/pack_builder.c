#include "sync/history/pack_builder.h"

#include <malloc.h>
#include <stdio.h>
#include <xxhash.h>

#include "sync/history/build.h"
#include "util/error.h"
#include "util/io.h"
#include "util/thread.h"

enum {
    /* Linking more loose objects than this would hold a fork up for too long. */
    PINNED_LOOSE_MAX = 2000
};

struct pack_builder {
    int store;
    struct lock building; /* held while a set is built or any is deleted */
    struct lock lock;     /* for the rest */
    pthread_cond_t idle;
    VEC(struct pack_set_id) queue;
    bool working, collecting;
    struct map kept; /* during gc: "ID/SET" */
    struct pack_set_id last_kept;
};

struct pack_builder *pack_builder_new(int store)
{
    struct pack_builder *builder = xcalloc(1, sizeof *builder);
    builder->store = store;
    builder->building = (struct lock)LOCK_INIT(RANK_BUILDING);
    builder->lock = (struct lock)LOCK_INIT(RANK_LAST);
    pthread_cond_init(&builder->idle, NULL);
    return builder;
}

int pack_builder_wait(struct pack_builder *builder, struct pack_set_id id)
{
    AUTO(pack_repo) struct pack_repo pack_repo = PACK_REPO_CLOSED;
    TRY(pack_repo_open(builder->store, id.pack_repo, &pack_repo));
    if (pack_repo_has_set(&pack_repo, id.set))
        return 0;
    thread_may_block();
    LOCKED(&builder->building);
    int r = pack_repo_has_set(&pack_repo, id.set) ? 0 : pack_set_build(&pack_repo, id.set);
    malloc_trim(0);
    return r < 0 ? fail(r, "cannot pack the repository's history: %s", error_text(r)) : 0;
}

static bool take_next(struct pack_builder *builder, struct pack_set_id *out)
{
    LOCKED(&builder->lock);
    if (!builder->queue.count) {
        builder->working = false;
        pthread_cond_broadcast(&builder->idle);
        return false;
    }
    *out = builder->queue.items[0];
    memmove(builder->queue.items, builder->queue.items + 1, --builder->queue.count * sizeof *out);
    return true;
}

/* A set that fails stays wanted: whoever reads it next tries again, and gets the error. */
static void *work(void *context)
{
    for (struct pack_set_id id; take_next(context, &id);) {
        int r = pack_builder_wait(context, id);
        if (r < 0)
            fprintf(stderr, "wsfs: %s\n", error_text(r));
    }
    return NULL;
}

void pack_builder_start(struct pack_builder *builder)
{
    LOCKED(&builder->lock);
    if (builder->queue.count && !builder->working)
        builder->working = thread_start(NULL, "history", work, builder) == 0;
}

bool pack_builder_busy(struct pack_builder *builder)
{
    LOCKED(&builder->lock);
    return builder->working;
}

void pack_builder_free(struct pack_builder *builder)
{
    lock_take(&builder->lock);
    while (builder->working)
        pthread_cond_wait(&builder->idle, &builder->lock.mutex);
    lock_release(&builder->lock);
    work(builder);
    free(builder->queue.items);
    map_drop(&builder->kept);
    free(builder);
}

static void enqueue(struct pack_builder *builder, struct pack_set_id id)
{
    LOCKED(&builder->lock);
    VEC_PUSH(&builder->queue, id);
}

void pack_builder_resume(struct pack_builder *builder)
{
    AUTO(strings) struct strings names = { 0 };
    io_list(builder->store, PACK_REPOS, &names); /* there are none before the first scan */
    VEC_EACH (name, &names) {
        AUTO(mem) char *path = xformat(PACK_REPOS "/%s/sets", *name);
        AUTO(strings) struct strings sets = { 0 };
        io_list(builder->store, path, &sets);
        VEC_EACH (set, &sets)
            if (text_ends(*set, SET_TODO))
                enqueue(builder,
                        (struct pack_set_id){ strtoul(*name, NULL, 16), strtoull(*set, NULL, 16) });
    }
}

/* Links up to `most` of a directory's files, and returns how many. */
static size_t pin_dir(int from, int to, const char *dir, size_t most)
{
    AUTO(strings) struct strings names = { 0 };
    if (io_list(from, dir, &names) < 0 || !names.count || io_make_dirs(to, dir, 0700) < 0)
        return 0;
    size_t count = MIN(names.count, most);
    for (size_t i = 0; i < count; i++) {
        AUTO(mem) char *path = path_join(dir, names.items[i]);
        if (!text_starts(names.items[i], "multi-pack-index") && !text_ends(path, ".bitmap"))
            linkat(from, path, to, path, 0);
    }
    return count;
}

/* A precaution only: what cannot be linked is read from the host, moments later. */
static void pin(const struct pack_repo *pack_repo, const char *common_dir, uint64_t set)
{
    AUTO(mem) char *objects = path_join(common_dir, "objects");
    AUTO(mem) char *pins = path_join("pins", pack_set_name(set).text);
    AUTO(fd) int from = open(objects, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    AUTO(strings) struct strings dirs = { 0 };
    if (from < 0 || io_make_dirs(pack_repo->dir, pins, 0700) < 0 || io_list(from, ".", &dirs) < 0)
        return;
    AUTO(fd) int to = io_open(pack_repo->dir, pins, O_RDONLY | O_DIRECTORY, 0);
    size_t left = PINNED_LOOSE_MAX;
    VEC_EACH (dir, &dirs)
        if (to >= 0 && left && strlen(*dir) == 2)
            left -= pin_dir(from, to, *dir, left);
    if (to >= 0)
        pin_dir(from, to, "pack", SIZE_MAX);
}

int pack_builder_request(struct pack_builder *builder, const char *common_dir,
                         const struct config *config, const struct pack_set_spec *spec,
                         struct pack_set_id *id)
{
    AUTO(buf) struct buf bytes = { 0 };
    pack_set_spec_encode(spec, &bytes);
    id->set = XXH3_64bits(bytes.data, bytes.len);
    pack_builder_gc_keep(builder, *id);
    AUTO(pack_repo) struct pack_repo pack_repo = PACK_REPO_CLOSED;
    TRY(pack_repo_prepare(builder->store, id->pack_repo, common_dir, config, &pack_repo));
    if (pack_repo_has_set(&pack_repo, id->set))
        return 0;
    AUTO(mem) char *todo = xformat("sets/%s" SET_TODO, pack_set_name(id->set).text);
    if (faccessat(pack_repo.dir, todo, F_OK, 0) < 0) {
        pin(&pack_repo, common_dir, id->set);
        int r = io_replace_file(pack_repo.dir, todo, bytes.data, bytes.len, 0600);
        if (r < 0)
            return fail_cause(r, "cannot write %s/%s", pack_repo.repo.worktree, todo);
    }
    enqueue(builder, *id);
    return 0;
}

void pack_builder_gc_begin(struct pack_builder *builder)
{
    LOCKED(&builder->lock);
    map_drop(&builder->kept);
    builder->last_kept = (struct pack_set_id){ 0 };
    builder->collecting = true;
}

void pack_builder_gc_keep(struct pack_builder *builder, struct pack_set_id id)
{
    LOCKED(&builder->lock);
    if (!builder->collecting ||
        (id.set == builder->last_kept.set && id.pack_repo == builder->last_kept.pack_repo))
        return;
    builder->last_kept = id;
    AUTO(mem) char *key = path_join(pack_repo_name(id.pack_repo).text, pack_set_name(id.set).text);
    map_put(&builder->kept, key, NULL);
}

/* Deletes what is in `dir` unless its name, up to the first dot, is in `keep`. */
static uint64_t sweep_dir(const struct pack_repo *pack_repo, const char *dir,
                          const struct map *keep)
{
    uint64_t bytes = 0;
    AUTO(strings) struct strings names = { 0 };
    io_list(pack_repo->dir, dir, &names);
    VEC_EACH (name, &names) {
        AUTO(mem) char *path = path_join(dir, *name);
        struct stat st;
        if (!map_find(keep, *name, strcspn(*name, ".")) &&
            fstatat(pack_repo->dir, path, &st, AT_SYMLINK_NOFOLLOW) == 0 &&
            io_remove_tree(pack_repo->dir, path) == 0 && st.st_nlink == 1)
            bytes += st.st_size;
    }
    return bytes;
}

static void keep_all(struct map *keep, const struct strings *names)
{
    VEC_EACH (name, names)
        map_put(keep, *name, NULL);
}

static uint64_t sweep_repo(const struct pack_builder *builder, const char *name)
{
    AUTO(pack_repo) struct pack_repo pack_repo = PACK_REPO_CLOSED;
    AUTO(strings) struct strings sets = { 0 };
    if (pack_repo_open(builder->store, strtoul(name, NULL, 16), &pack_repo) < 0 ||
        io_list(pack_repo.dir, "sets", &sets) < 0)
        return 0;
    AUTO(map) struct map keep = { 0 };
    AUTO(map) struct map unbuilt = { 0 };
    VEC_EACH (file, &sets) {
        uint64_t id = strtoull(*file, NULL, 16);
        AUTO(mem) char *key = path_join(name, pack_set_name(id).text);
        AUTO(pack_set) struct pack_set set = { 0 };
        if (!map_has(&builder->kept, key))
            continue;
        map_put(&keep, pack_set_name(id).text, NULL);
        if (!pack_repo_has_set(&pack_repo, id))
            map_put(&unbuilt, pack_set_name(id).text, NULL);
        else if (pack_repo_read_set(&pack_repo, pack_set_name(id).text, &set) < 0)
            return 0; /* it may need any pack */
        keep_all(&keep, &set.packs);
        keep_all(&keep, &set.rescued);
        keep_all(&keep, &set.lfs);
    }
    /* The sets go first, so that none is left without its packs. */
    uint64_t bytes = sweep_dir(&pack_repo, "sets", &keep);
    AUTO(fd) int dir = io_open(pack_repo.dir, "sets", O_RDONLY | O_DIRECTORY, 0);
    if (dir < 0 || fsync(dir) < 0)
        return bytes;
    bytes += sweep_dir(&pack_repo, "pins", &unbuilt);
    bytes += sweep_dir(&pack_repo, PACK_REPO_PACKS, &keep);
    return bytes + sweep_dir(&pack_repo, "lfs", &keep);
}

uint64_t pack_builder_gc_end(struct pack_builder *builder, bool complete)
{
    LOCKED(&builder->building);
    LOCKED(&builder->lock);
    uint64_t bytes = 0;
    AUTO(strings) struct strings names = { 0 };
    if (complete && builder->collecting && io_list(builder->store, PACK_REPOS, &names) == 0)
        VEC_EACH (name, &names)
            bytes += sweep_repo(builder, *name);
    builder->collecting = false;
    map_drop(&builder->kept);
    return bytes;
}
