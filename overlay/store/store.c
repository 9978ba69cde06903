#include "overlay/store/checkpoint.h"
#include "overlay/store/format.h"
#include "overlay/store/spool.h"
#include "util/io.h"
#include "util/text.h"

static void init_barrier(pthread_rwlock_t *barrier)
{
    pthread_rwlockattr_t attr;
    pthread_rwlockattr_init(&attr);
    pthread_rwlockattr_setkind_np(&attr, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
    pthread_rwlock_init(barrier, &attr);
    pthread_rwlockattr_destroy(&attr);
}

DEFINE_DROP(store, store_close)

int store_open(const char *path, const struct store_hooks *hooks, struct store **out)
{
    AUTO(store) struct store *store = xmalloc(sizeof *store);
    *store = (struct store){ .hooks = *hooks,
                             .space.reserve = -1,
                             .lock = LOCK_INIT(RANK_STORE),
                             .checkpoint_lock = LOCK_INIT(RANK_CHECKPOINT),
                             .survey_lock = LOCK_INIT(RANK_SURVEY),
                             .history_lock = LOCK_INIT(RANK_HISTORY) };
    init_barrier(&store->barrier);
    store->dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (store->dir < 0)
        return fail_cause(errno, "cannot open the store %s", path);
    TRY(store_check_format(path));
    TRY(space_open(store->dir, &store->space));
    TRY(db_open(path, true, &store->db));
    TRY(db_open(path, false, &store->reader));
    TRY(db_open(path, false, &store->surveyor));
    TRY(segments_open(store->dir, &store->segments));
    store->journal = journal_new(&(struct journal_parts){ store->db, store->segments, &store->space,
                                                          store_checkpoint, store, spool_renew });
    TRY(store_load(store));
    store->catalog = volume_find(store, CATALOG_ID);
    *out = TAKE(store);
    return 0;
}

bool store_is_whole(struct store *store)
{
    return store->is_whole;
}

DEFINE_DROP(db, db_close)

int store_probe(const char *path)
{
    AUTO(db) struct db *db = NULL;
    AUTO(buf) struct buf record = { 0 };
    for (const char *const *name = ARGV(STORE_DATABASE, "segments"); *name; name++) {
        AUTO(mem) char *part = path_join(path, *name);
        if (access(part, R_OK | W_OK) < 0)
            return fail_cause(errno, "cannot open %s", part);
    }
    TRY(store_check_format(path));
    TRY(db_open(path, false, &db));
    return checkpoint_read(db, &record);
}

int store_close(struct store *store)
{
    int r = journal_close(store->journal);
    VEC_FREE(&store->kept, volume, volume_free(*volume));
    captures_drop(&store->checkpointed);
    db_close(store->surveyor);
    db_close(store->reader);
    db_close(store->db);
    segments_free(store->segments);
    fd_drop(&store->space.reserve);
    fd_drop(&store->dir);
    pthread_rwlock_destroy(&store->barrier);
    free(store);
    return r;
}

int store_sync(struct store *store)
{
    return journal_sync(store->journal);
}

int store_fsync(struct store *store)
{
    return journal_sync_quickly(store->journal);
}

const char *store_failure(struct store *store)
{
    return journal_failure(store->journal);
}

int store_statfs(struct store *store, struct statvfs *out)
{
    if (fstatvfs(store->dir, out) < 0)
        return fail_bare(errno);
    out->f_frsize = MAX(out->f_frsize, 1);
    out->f_bavail -= MIN(out->f_bavail, store->space.size / out->f_frsize);
    out->f_bfree = out->f_bavail;
    out->f_namemax = NAME_BYTES_MAX;
    return 0;
}

uint64_t store_written(struct store *store)
{
    return segments_written(store->segments) + journal_written(store->journal);
}

struct volume *store_catalog(struct store *store)
{
    return store->catalog;
}
