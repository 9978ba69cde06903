/* Lock order: building, then lock. */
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

struct shelves {
    int store;
    pthread_mutex_t building; /* held while a set is built or any is deleted */
    pthread_mutex_t lock;     /* for the rest */
    pthread_cond_t idle;
    VEC(struct set_id) queue;
    bool working, collecting;
    struct map kept; /* during gc: "SHELF/SET" */
    struct set_id last_kept;
};

struct shelves *shelves_new(int store)
{
    struct shelves *shelves = xcalloc(1, sizeof *shelves);
    shelves->store = store;
    pthread_mutex_init(&shelves->building, NULL);
    pthread_mutex_init(&shelves->lock, NULL);
    pthread_cond_init(&shelves->idle, NULL);
    return shelves;
}

int shelves_wait(struct shelves *shelves, struct set_id id)
{
    AUTO(shelf) struct shelf shelf = SHELF_CLOSED;
    TRY(shelf_open(shelves->store, id.shelf, &shelf));
    if (shelf_has_set(&shelf, id.set))
        return 0;
    thread_may_block();
    LOCKED(&shelves->building);
    int r = shelf_has_set(&shelf, id.set) ? 0 : build_set(&shelf, id.set);
    malloc_trim(0);
    return r < 0 ? fail(r, "cannot pack the repository's history: %s", error_text(r)) : 0;
}

static bool take_next(struct shelves *shelves, struct set_id *out)
{
    LOCKED(&shelves->lock);
    if (!shelves->queue.count) {
        shelves->working = false;
        pthread_cond_broadcast(&shelves->idle);
        return false;
    }
    *out = shelves->queue.items[0];
    memmove(shelves->queue.items, shelves->queue.items + 1, --shelves->queue.count * sizeof *out);
    return true;
}

/* A set that fails stays wanted: whoever reads it next tries again, and gets the error. */
static void *work(void *context)
{
    for (struct set_id id; take_next(context, &id);) {
        int r = shelves_wait(context, id);
        if (r < 0)
            fprintf(stderr, "wsfs: %s\n", error_text(r));
    }
    return NULL;
}

void shelves_start(struct shelves *shelves)
{
    LOCKED(&shelves->lock);
    if (shelves->queue.count && !shelves->working)
        shelves->working = thread_start(NULL, "history", work, shelves) == 0;
}

bool shelves_busy(struct shelves *shelves)
{
    LOCKED(&shelves->lock);
    return shelves->working;
}

void shelves_free(struct shelves *shelves)
{
    pthread_mutex_lock(&shelves->lock);
    while (shelves->working)
        pthread_cond_wait(&shelves->idle, &shelves->lock);
    pthread_mutex_unlock(&shelves->lock);
    work(shelves);
    free(shelves->queue.items);
    map_drop(&shelves->kept);
    free(shelves);
}

static void enqueue(struct shelves *shelves, struct set_id id)
{
    LOCKED(&shelves->lock);
    VEC_PUSH(&shelves->queue, id);
}

void shelves_resume(struct shelves *shelves)
{
    AUTO(strings) struct strings names = { 0 };
    io_list(shelves->store, SHELVES, &names); /* there are none before the first scan */
    VEC_EACH (name, &names) {
        AUTO(mem) char *path = xformat(SHELVES "/%s/sets", *name);
        AUTO(strings) struct strings sets = { 0 };
        io_list(shelves->store, path, &sets);
        VEC_EACH (set, &sets)
            if (text_ends(*set, SET_TODO))
                enqueue(shelves,
                        (struct set_id){ strtoul(*name, NULL, 16), strtoull(*set, NULL, 16) });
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
static void pin(const struct shelf *shelf, const char *common_dir, uint64_t set)
{
    AUTO(mem) char *objects = path_join(common_dir, "objects");
    AUTO(mem) char *pins = path_join("pins", set_name(set).text);
    AUTO(fd) int from = open(objects, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    AUTO(strings) struct strings dirs = { 0 };
    if (from < 0 || io_make_dirs(shelf->dir, pins, 0700) < 0 || io_list(from, ".", &dirs) < 0)
        return;
    AUTO(fd) int to = io_open(shelf->dir, pins, O_RDONLY | O_DIRECTORY, 0);
    size_t left = PINNED_LOOSE_MAX;
    VEC_EACH (dir, &dirs)
        if (to >= 0 && left && strlen(*dir) == 2)
            left -= pin_dir(from, to, *dir, left);
    if (to >= 0)
        pin_dir(from, to, "pack", SIZE_MAX);
}

int shelves_request(struct shelves *shelves, const char *common_dir, const struct set_spec *spec,
                    struct set_id *id)
{
    AUTO(buf) struct buf bytes = { 0 };
    set_spec_encode(spec, &bytes);
    id->set = XXH3_64bits(bytes.data, bytes.len);
    shelves_gc_keep(shelves, *id);
    AUTO(shelf) struct shelf shelf = SHELF_CLOSED;
    TRY(shelf_prepare(shelves->store, id->shelf, common_dir, spec->id_len, &shelf));
    if (shelf_has_set(&shelf, id->set))
        return 0;
    AUTO(mem) char *todo = xformat("sets/%s" SET_TODO, set_name(id->set).text);
    if (faccessat(shelf.dir, todo, F_OK, 0) < 0) {
        pin(&shelf, common_dir, id->set);
        int r = io_replace_file(shelf.dir, todo, bytes.data, bytes.len, 0600);
        if (r < 0)
            return fail_cause(r, "cannot write %s/%s", shelf.repo.worktree, todo);
    }
    enqueue(shelves, *id);
    return 0;
}

void shelves_gc_begin(struct shelves *shelves)
{
    LOCKED(&shelves->lock);
    map_drop(&shelves->kept);
    shelves->last_kept = (struct set_id){ 0 };
    shelves->collecting = true;
}

void shelves_gc_keep(struct shelves *shelves, struct set_id id)
{
    LOCKED(&shelves->lock);
    if (!shelves->collecting ||
        (id.set == shelves->last_kept.set && id.shelf == shelves->last_kept.shelf))
        return;
    shelves->last_kept = id;
    AUTO(mem) char *key = path_join(shelf_name(id.shelf).text, set_name(id.set).text);
    map_put(&shelves->kept, key, NULL);
}

/* Deletes what is in `dir` unless its name, up to the first dot, is in `keep`. */
static uint64_t sweep_dir(const struct shelf *shelf, const char *dir, const struct map *keep)
{
    uint64_t bytes = 0;
    AUTO(strings) struct strings names = { 0 };
    io_list(shelf->dir, dir, &names);
    VEC_EACH (name, &names) {
        AUTO(mem) char *path = path_join(dir, *name);
        struct stat st;
        if (!map_find(keep, *name, strcspn(*name, ".")) &&
            fstatat(shelf->dir, path, &st, AT_SYMLINK_NOFOLLOW) == 0 &&
            io_remove_tree(shelf->dir, path) == 0 && st.st_nlink == 1)
            bytes += st.st_size;
    }
    return bytes;
}

static void keep_all(struct map *keep, const struct strings *names)
{
    VEC_EACH (name, names)
        map_put(keep, *name, NULL);
}

static uint64_t sweep_shelf(const struct shelves *shelves, const char *name)
{
    AUTO(shelf) struct shelf shelf = SHELF_CLOSED;
    AUTO(strings) struct strings sets = { 0 };
    if (shelf_open(shelves->store, strtoul(name, NULL, 16), &shelf) < 0 ||
        io_list(shelf.dir, "sets", &sets) < 0)
        return 0;
    AUTO(map) struct map keep = { 0 };
    AUTO(map) struct map unbuilt = { 0 };
    VEC_EACH (file, &sets) {
        uint64_t id = strtoull(*file, NULL, 16);
        AUTO(mem) char *key = path_join(name, set_name(id).text);
        AUTO(set) struct set set = { 0 };
        if (!map_has(&shelves->kept, key))
            continue;
        map_put(&keep, set_name(id).text, NULL);
        if (!shelf_has_set(&shelf, id))
            map_put(&unbuilt, set_name(id).text, NULL);
        else if (shelf_read_set(&shelf, set_name(id).text, &set) < 0)
            return 0; /* it may need any pack */
        keep_all(&keep, &set.packs);
        keep_all(&keep, &set.rescued);
        keep_all(&keep, &set.lfs);
    }
    /* The sets go first, so that none is left without its packs. */
    uint64_t bytes = sweep_dir(&shelf, "sets", &keep);
    AUTO(fd) int dir = io_open(shelf.dir, "sets", O_RDONLY | O_DIRECTORY, 0);
    if (dir < 0 || fsync(dir) < 0)
        return bytes;
    bytes += sweep_dir(&shelf, "pins", &unbuilt);
    bytes += sweep_dir(&shelf, SHELF_PACKS, &keep);
    return bytes + sweep_dir(&shelf, "lfs", &keep);
}

uint64_t shelves_gc_end(struct shelves *shelves, bool complete)
{
    LOCKED(&shelves->building);
    LOCKED(&shelves->lock);
    uint64_t bytes = 0;
    AUTO(strings) struct strings names = { 0 };
    if (complete && shelves->collecting && io_list(shelves->store, SHELVES, &names) == 0)
        VEC_EACH (name, &names)
            bytes += sweep_shelf(shelves, *name);
    shelves->collecting = false;
    map_drop(&shelves->kept);
    return bytes;
}
