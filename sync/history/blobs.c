/* One git stays running. A blob cannot be read from its middle, so the last few
 * are kept whole in unnamed files. */
#include "sync/history/blobs.h"

#include "sync/git/objects.h"
#include "sync/history/pack_repo.h"
#include "util/error.h"
#include "util/io.h"
#include "util/thread.h"

enum {
    CACHED = 8,
    IN_MEMORY_MAX = 1 << 20,
};

struct cached {
    struct oid id; /* zero in an unused slot */
    int fd;
};

struct pack_blobs {
    int store;
    pthread_mutex_t lock;
    struct pack_repo repo; /* that git runs in */
    uint32_t repo_id;
    struct object_reader reader;
    struct cached cache[CACHED]; /* the latest first */
};

struct pack_blobs *pack_blobs_new(int store)
{
    struct pack_blobs *blobs = xcalloc(1, sizeof *blobs);
    *blobs =
        (struct pack_blobs){ store, .repo = PACK_REPO_CLOSED, .reader = { &blobs->repo.repo } };
    pthread_mutex_init(&blobs->lock, NULL);
    return blobs;
}

static void stop_git(struct pack_blobs *blobs)
{
    object_reader_drop(&blobs->reader);
    pack_repo_drop(&blobs->repo);
}

/* A blob on its way into an unnamed file. */
struct unpacking {
    int store, fd;
    size_t id_len;
    struct object_info info;
    struct oid_hash hash;
};

static int unpack_piece(void *context, const char *data, size_t len)
{
    struct unpacking *blob = context;
    if (blob->fd < 0) {
        blob->hash = oid_hash_start(blob->id_len, "blob", blob->info.size);
        if (blob->info.size > IN_MEMORY_MAX)
            blob->fd = io_open(blob->store, "", O_TMPFILE | O_RDWR, 0600);
        if (blob->fd < 0)
            TRY(blob->fd = io_memory_file(NULL));
    }
    oid_hash_add(&blob->hash, data, len);
    return io_write(blob->fd, data, len);
}

/* Returns a file with the blob, checked against its id. */
static int fetch(struct pack_blobs *blobs, const struct origin *origin, const struct oid *id)
{
    if (blobs->repo.dir < 0 || blobs->repo_id != origin->set.pack_repo) {
        stop_git(blobs);
        TRY(pack_repo_open(blobs->store, blobs->repo_id = origin->set.pack_repo, &blobs->repo));
    }
    struct unpacking blob = { blobs->store, -1, origin->id_len };
    int r = object_stream(&blobs->reader, id->hex, &blob.info, unpack_piece, &blob);
    AUTO(fd) int file = blob.fd;
    if (r == -ENOENT)
        return fail(r, "%s has changed on the host, and its git blob is gone", origin->path);
    if (r < 0)
        return fail(r, "cannot unpack the blob of %s: %s", origin->path, error_text(r));
    struct oid found = file < 0 ? (struct oid){ 0 } : oid_hash_end(&blob.hash);
    if (!oid_equal(&found, id))
        return fail(EIO, "the git blob of %s is damaged; run 'git fsck'", origin->path);
    return fd_take(&file);
}

static int open_blob(struct pack_blobs *blobs, const struct origin *origin)
{
    struct cached found = { .id = oid_from_bytes(origin->id, origin->id_len) };
    size_t at = 0;
    while (at < CACHED - 1 && !oid_equal(&blobs->cache[at].id, &found.id))
        at++;
    if (oid_equal(&blobs->cache[at].id, &found.id)) {
        found = blobs->cache[at];
    } else {
        /* A git that has been running may have ended, or may know the repository's old place. */
        for (int tries = blobs->reader.git.out ? 2 : 1;
             (found.fd = fetch(blobs, origin, &found.id)) < 0;) {
            stop_git(blobs);
            if (--tries == 0)
                return found.fd;
        }
        if (oid_set(&blobs->cache[at].id))
            close(blobs->cache[at].fd);
    }
    memmove(blobs->cache + 1, blobs->cache, at * sizeof found);
    blobs->cache[0] = found;
    return found.fd;
}

int pack_blobs_read(struct pack_blobs *blobs, const struct origin *origin, uint64_t offset,
                    void *data, size_t len)
{
    thread_may_block();
    LOCKED(&blobs->lock);
    int fd = open_blob(blobs, origin);
    TRY(fd);
    if (io_pread(fd, data, len, (off_t)offset) != (ssize_t)len)
        return fail(EIO, "cannot read the git blob of %s", origin->path);
    return 0;
}

void pack_blobs_release(struct pack_blobs *blobs)
{
    LOCKED(&blobs->lock);
    stop_git(blobs);
    for (size_t i = 0; i < CACHED; i++)
        if (oid_set(&blobs->cache[i].id))
            close(blobs->cache[i].fd);
    memset(blobs->cache, 0, sizeof blobs->cache);
}

void pack_blobs_free(struct pack_blobs *blobs)
{
    pack_blobs_release(blobs);
    free(blobs);
}
