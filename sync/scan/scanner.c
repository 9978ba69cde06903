/* Lock order: a host's `scanning`, then `lock`. */
#include "sync/scan/scanner.h"

#include <malloc.h>
#include <xxhash.h>

#include "sync/git/checkout.h"
#include "sync/history/blobs.h"
#include "sync/scan/redact.h"
#include "sync/scan/scan.h"

/* The note of a working tree in the catalog is its path, or this where it holds the git directory,
 * so that the repository can move. */
#define ABOVE_STORE "../.."

struct host {
    uint32_t id;
    int root; /* once open it keeps its number, for the threads that are reading */
    pthread_mutex_t scanning;
    struct memory memory;
};

struct hosts {
    char *path;
    pthread_mutex_t lock; /* over `all`, and each `root` */
    int dir;
    struct shelves *shelves;
    struct blobs *blobs;
    VEC(struct host *) all;
    struct store *store;
    struct redactor *redactor;
    pthread_rwlock_t collecting; /* gc must not miss the sets of a scan that is not yet kept */
};

struct hosts *hosts_new(const char *store_path)
{
    struct hosts *hosts = xcalloc(1, sizeof *hosts);
    hosts->path = xstrdup(store_path);
    hosts->dir = -1;
    hosts->redactor = redactor_new();
    pthread_mutex_init(&hosts->lock, NULL);
    pthread_rwlock_init(&hosts->collecting, NULL);
    return hosts;
}

int hosts_attach(struct hosts *hosts, struct store *store)
{
    hosts->dir = open(hosts->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (hosts->dir < 0)
        return fail_cause(errno, "cannot open %s", hosts->path);
    hosts->store = store;
    hosts->shelves = shelves_new(hosts->dir);
    hosts->blobs = blobs_new(hosts->dir);
    workdir_sweep(hosts->dir);
    shelves_resume(hosts->shelves);
    shelves_start(hosts->shelves);
    return 0;
}

bool hosts_busy(struct hosts *hosts)
{
    return hosts->shelves && shelves_busy(hosts->shelves);
}

void hosts_free(struct hosts *hosts)
{
    if (hosts->shelves) {
        shelves_free(hosts->shelves);
        blobs_free(hosts->blobs);
    }
    VEC_EACH (host, &hosts->all) {
        memory_drop(&(*host)->memory);
        fd_drop(&(*host)->root);
        free(*host);
    }
    free(hosts->all.items);
    redactor_free(hosts->redactor);
    fd_drop(&hosts->dir);
    free(hosts->path);
    free(hosts);
}

static char *catalog_name(uint32_t id)
{
    return xformat("host/%08x", id);
}

/* The caller holds the lock. */
static struct host *find_host(struct hosts *hosts, uint32_t id)
{
    VEC_EACH (host, &hosts->all)
        if ((*host)->id == id)
            return *host;
    struct host *host = xcalloc(1, sizeof *host);
    *host = (struct host){ id, -1, PTHREAD_MUTEX_INITIALIZER };
    VEC_PUSH(&hosts->all, host);
    return host;
}

/* The working tree, or -1. Whatever is at its place will do, since stamps tell files apart. */
static int find_root(struct hosts *hosts, uint32_t id)
{
    LOCKED(&hosts->lock);
    struct host *host = find_host(hosts, id);
    if (host->root >= 0)
        return host->root;
    AUTO(mem) char *name = catalog_name(id);
    AUTO(buf) struct buf place = { 0 };
    if (volume_note(store_catalog(hosts->store), name, &place) == 0)
        host->root = openat(hosts->dir, buf_text(&place), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return host->root;
}

/* The stamp is checked after the read, so a write in between cannot go unnoticed. */
static bool read_host(struct hosts *hosts, const struct origin *origin, uint64_t offset, void *data,
                      size_t len)
{
    int root = find_root(hosts, origin->host);
    AUTO(fd)
    int fd = root < 0 ? -1 : io_open(root, origin->path, O_RDONLY | O_NONBLOCK | O_NOCTTY, 0);
    struct stat st;
    struct attr attr;
    if (fd < 0 || io_pread(fd, data, len, (off_t)offset) != (ssize_t)len || fstat(fd, &st) < 0)
        return false;
    attr_from_stat(&st, &attr);
    return stamp_digest(&attr) == origin->stamp;
}

static int read_shelved(struct hosts *hosts, const struct origin *origin, uint64_t offset,
                        void *data, size_t len)
{
    AUTO(mem)
    char *path = xformat(SHELVES "/%s/%s", shelf_name(origin->set.shelf).text, origin->path);
    AUTO(fd) int fd = io_open(hosts->dir, path, O_RDONLY, 0);
    if (fd < 0 || io_pread(fd, data, len, (off_t)offset) != (ssize_t)len)
        return fail(EIO, "cannot read %s in the store", path);
    return 0;
}

static int read_origin(void *context, const struct buf *bytes, uint64_t offset, void *data,
                       size_t len)
{
    struct hosts *hosts = context;
    struct origin origin;
    TRY(origin_decode(bytes, &origin));
    if (origin.kind == ORIGIN_SHELVED)
        return read_shelved(hosts, &origin, offset, data, len);
    if (read_host(hosts, &origin, offset, data, len))
        return 0;
    if (origin.kind != ORIGIN_CLEAN)
        return fail(ESTALE, "%s was borrowed from the repository and has changed there",
                    origin.path);
    int r = blobs_read(hosts->blobs, &origin, offset, data, len);
    if (r == -ENOENT && (r = shelves_wait(hosts->shelves, origin.set)) == 0)
        r = blobs_read(hosts->blobs, &origin, offset, data, len);
    return r < 0 ? fail(EIO, "%s", error_text(r)) : 0;
}

static int expand(void *context, const struct buf *bytes, struct volume *into)
{
    struct hosts *hosts = context;
    struct origin origin;
    TRY(origin_decode(bytes, &origin));
    int r = shelves_wait(hosts->shelves, origin.set);
    if (r == 0)
        r = shelves_expand(hosts->dir, &origin, into);
    return r < 0 ? fail(r == -ENOSPC ? ENOSPC : EIO, "%s", error_text(r)) : 0;
}

void hosts_hooks(struct hosts *hosts, struct store_hooks *out)
{
    *out = (struct store_hooks){ hosts, read_origin, expand };
}

/* Opens the working tree afresh, since another directory may have taken its place. */
static int open_root(struct hosts *hosts, struct host *host, const struct repo *repo)
{
    AUTO(fd) int root = open(repo->worktree, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (root < 0)
        return fail_cause(errno, "cannot open %s", repo->worktree);
    AUTO(mem) char *name = catalog_name(host->id);
    AUTO(buf) struct buf place = { 0 };
    size_t len = strlen(repo->worktree);
    bool above = path_within(repo->common_dir, repo->worktree) &&
                 path_name(repo->common_dir) == repo->common_dir + len + 1;
    buf_puts(&place, above ? ABOVE_STORE : repo->worktree);
    TRY(put_note(store_catalog(hosts->store), name, &place));
    LOCKED(&hosts->lock);
    if (host->root < 0)
        host->root = fd_take(&root);
    else if (dup3(root, host->root, O_CLOEXEC) < 0)
        return fail_cause(errno, "cannot open %s", repo->worktree);
    return 0;
}

static int scan_host(struct hosts *hosts, struct host *host, const struct scan_request *request,
                     const char *commit, struct volume **out)
{
    struct volume *catalog = store_catalog(hosts->store);
    AUTO(mem) char *name = catalog_name(host->id);
    TRY(open_root(hosts, host, request->repo));
    AUTO(scan)
    struct scan scan = { .request = request,
                         .thread = pthread_self(),
                         .memory = &host->memory,
                         .store = hosts->store,
                         .shelves = hosts->shelves,
                         .host = host->id,
                         .root = host->root,
                         .lock = PTHREAD_MUTEX_INITIALIZER };
    volume_link(catalog, name, &scan.last); /* without one, everything is scanned */
    AUTO(volume) struct volume *result = NULL;
    TRY(scan_run(&scan, &result));
    if (result != scan.last) {
        scan_progress(&scan, "Saving the scan");
        TRY(volume_set_link(catalog, NULL, name, result));
    }
    bool looked = scan.tree != NULL;
    if (looked)
        redactor_learn(hosts->redactor, request->repo->worktree, &scan.keyring.key, &scan.values,
                       &scan.report);
    if (commit) {
        volume_unref(scan.tree);
        scan.tree = volume_copy(result);
        TRY(scan_rev(&scan, commit));
        TRY(volume_keep(scan.tree));
    }
    if (request->for_fork)
        scan_advise(&scan, looked ? &scan.report : &scan.last_report,
                    looked ? &scan.legacy : &scan.last_legacy);
    *out = volume_ref(commit ? scan.tree : result);
    return 0;
}

int hosts_scan(struct hosts *hosts, const struct scan_request *request, struct volume **out)
{
    const struct repo *repo = request->repo;
    AUTO(buf) struct buf commit = { 0 };
    if (request->rev)
        TRY(hostgit_resolve(repo, request->rev, &commit));
    /* "" for the main working tree, and "/worktrees/NAME" for a linked one. */
    const char *own = repo->git_dir +
                      (path_within(repo->git_dir, repo->common_dir) ? strlen(repo->common_dir) : 0);
    pthread_mutex_lock(&hosts->lock);
    struct host *host = find_host(hosts, XXH3_64bits(own, strlen(own)));
    pthread_mutex_unlock(&hosts->lock);

    LOCKED(&host->scanning);
    pthread_rwlock_rdlock(&hosts->collecting);
    int r = scan_host(hosts, host, request, commit.data, out);
    pthread_rwlock_unlock(&hosts->collecting);
    /* What the watch had told is gone, or what the checkouts remember is not of the last scan. */
    if (r < 0 || commit.len)
        memory_drop(&host->memory);
    shelves_start(hosts->shelves);
    malloc_trim(0);
    return r;
}

void hosts_redact(struct hosts *hosts, const char *worktree, struct buf *text)
{
    redactor_apply(hosts->redactor, store_catalog(hosts->store), hosts->path, worktree, text);
}

int hosts_ignored(const struct repo *repo, const struct strings *paths, bool *ignored)
{
    AUTO(checkout) struct checkout *checkout = checkout_new(repo);
    AUTO(buf) struct buf listed = { 0 };
    AUTO(map) struct map tracked = { 0 };
    TRY(repo_git(repo, GIT_ARGS("ls-files", "-z", "--cached", "--ignored", "--exclude-standard"),
                 NULL, &listed));
    for (size_t at = 0; at < listed.len; at += strlen(listed.data + at) + 1)
        map_put(&tracked, listed.data + at, NULL);
    for (size_t i = 0; i < paths->count; i++) {
        int r = map_has(&tracked, paths->items[i])
                    ? 0
                    : checkout_ignores(checkout, paths->items[i], false);
        TRY(r);
        ignored[i] = r;
    }
    return 0;
}

void hosts_gc_begin(struct hosts *hosts)
{
    pthread_rwlock_wrlock(&hosts->collecting);
    shelves_gc_begin(hosts->shelves);
    pthread_rwlock_unlock(&hosts->collecting);
}

void hosts_gc_origin(struct hosts *hosts, const struct buf *origin)
{
    struct origin decoded;
    /* What does not decode is a symbolic link's target. */
    if (origin_decode(origin, &decoded) == 0 && decoded.kind != ORIGIN_BORROWED)
        shelves_gc_keep(hosts->shelves, decoded.set);
}

uint64_t hosts_gc_end(struct hosts *hosts, bool complete)
{
    blobs_release(hosts->blobs);
    return shelves_gc_end(hosts->shelves, complete);
}
