/* One `git cat-file --batch` stays running. A blob cannot be read from its middle, so the last few
 * are kept whole in unnamed files. */
#include "sync/history/blobs.h"

#include "sync/git/stream.h"
#include "sync/history/pack_repo.h"
#include "util/error.h"
#include "util/io.h"
#include "util/thread.h"

enum {
    CACHED = 8,
    IN_MEMORY_MAX = 1 << 20,
    CHUNK = 64 << 10,
};

struct cached {
    struct objid_text id; /* "" in an unused slot */
    int fd;
};

struct pack_blobs {
    int store;
    pthread_mutex_t lock;
    struct process git;
    FILE *answers; /* NULL while git is not running */
    uint32_t pack_repo;
    struct cached cache[CACHED]; /* the latest first */
};

struct pack_blobs *pack_blobs_new(int store)
{
    struct pack_blobs *blobs = xcalloc(1, sizeof *blobs);
    blobs->store = store;
    pthread_mutex_init(&blobs->lock, NULL);
    return blobs;
}

static void stop_git(struct pack_blobs *blobs)
{
    if (!blobs->answers)
        return;
    fclose(TAKE(blobs->answers));
    process_drop(&blobs->git);
}

static int start_git(struct pack_blobs *blobs, uint32_t id)
{
    if (blobs->answers && blobs->pack_repo == id)
        return 0;
    stop_git(blobs);
    AUTO(pack_repo) struct pack_repo pack_repo = PACK_REPO_CLOSED;
    TRY(pack_repo_open(blobs->store, id, &pack_repo));
    TRY(repo_git_start(&pack_repo.repo, &(struct git_call){ .args = ARGV("cat-file", "--batch") },
                       PROCESS_PIPE, PROCESS_PIPE, PROCESS_NULL, &blobs->git));
    blobs->answers = fdopen(blobs->git.out, "r");
    if (!blobs->answers) {
        process_drop(&blobs->git);
        return fail(ENOMEM, "cannot read from git");
    }
    blobs->git.out = -1;
    blobs->pack_repo = id;
    return 0;
}

/* Returns a file with the blob, checked against its id. */
static int fetch(struct pack_blobs *blobs, const struct origin *origin)
{
    TRY(start_git(blobs, origin->set.pack_repo));
    AUTO(mem) char *question = xformat("%s\n", objid_format(origin->id, origin->id_len).text);
    char header[128];
    if (io_write(blobs->git.in, question, strlen(question)) < 0 ||
        !fgets(header, sizeof header, blobs->answers))
        return fail(EIO, "git ended while reading the blob of %s", origin->path);
    const char *kind = strstr(header, " blob ");
    if (!kind)
        return fail(ENOENT, "%s has changed on the host, and its git blob is gone", origin->path);
    uint64_t left = strtoull(kind + strlen(" blob "), NULL, 10);
    AUTO(fd)
    int file = left > IN_MEMORY_MAX ? io_open(blobs->store, "", O_TMPFILE | O_RDWR, 0600) : -1;
    if (file < 0)
        file = memory_file(NULL, 0);
    TRY(file);
    AUTO(mem) char *chunk = xmalloc(CHUNK);
    struct objid_hasher *hasher = objid_hasher_blob(origin->id_len, left);
    int r = 0;
    for (size_t got; r == 0 && left && (got = fread(chunk, 1, MIN(left, CHUNK), blobs->answers));) {
        objid_hasher_add(hasher, chunk, got);
        r = io_write(file, chunk, got);
        left -= got;
    }
    uint8_t id[OBJID_MAX];
    TRY(objid_hasher_end(hasher, id));
    if (r < 0)
        return fail_cause(r, "cannot unpack the blob of %s", origin->path);
    if (getc(blobs->answers) != '\n' || memcmp(id, origin->id, origin->id_len) != 0)
        return fail(EIO, "the git blob of %s is damaged; run 'git fsck'", origin->path);
    return fd_take(&file);
}

static int open_blob(struct pack_blobs *blobs, const struct origin *origin)
{
    struct cached found = { .id = objid_format(origin->id, origin->id_len) };
    size_t at = 0;
    while (at < CACHED - 1 && !text_equal(blobs->cache[at].id.text, found.id.text))
        at++;
    if (text_equal(blobs->cache[at].id.text, found.id.text)) {
        found = blobs->cache[at];
    } else {
        /* A git that has been running may have ended, or may know the repository's old place. */
        for (int tries = blobs->answers ? 2 : 1; (found.fd = fetch(blobs, origin)) < 0;) {
            stop_git(blobs);
            if (--tries == 0)
                return found.fd;
        }
        if (*blobs->cache[at].id.text)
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
        if (*blobs->cache[i].id.text)
            close(blobs->cache[i].fd);
    memset(blobs->cache, 0, sizeof blobs->cache);
}

void pack_blobs_free(struct pack_blobs *blobs)
{
    pack_blobs_release(blobs);
    free(blobs);
}
