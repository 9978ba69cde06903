#include "sync/scan/scanner.h"

#include <malloc.h>
#include <sys/stat.h>
#include <time.h>
#include <xxhash.h>

#include "sync/git/checkout.h"
#include "sync/git/run.h"
#include "sync/history/blobs.h"
#include "sync/scan/redact.h"
#include "sync/scan/scan.h"

/* The note of a working tree in the catalog is its path, or this where it holds the git directory,
 * so that the repository can move. */
#define ABOVE_STORE "../.."

#define GIT_PATIENCE (3 * SECOND)
#define LOCK_AGE_MAX (60 * SECOND)
enum {
    GIT_ATTEMPTS = 3
};

struct host {
    uint32_t id;
    int root; /* once open it keeps its number, for the threads that are reading */
    struct lock scanning;
    struct scan_cache cache;
};

struct scanner {
    char *path;
    struct lock lock; /* over `all`, and each `root` */
    int dir;
    struct pack_builder *builder;
    struct pack_blobs *blobs;
    VEC(struct host *) all;
    struct store *store;
    struct redactor *redactor;
    pthread_rwlock_t collecting; /* gc must not miss the sets of a scan that is not yet kept */
};

struct scanner *scanner_new(const char *store_path)
{
    struct scanner *scanner = xcalloc(1, sizeof *scanner);
    scanner->path = xstrdup(store_path);
    scanner->dir = -1;
    scanner->redactor = redactor_new(store_path);
    scanner->lock = (struct lock)LOCK_INIT(RANK_SCANNER);
    pthread_rwlock_init(&scanner->collecting, NULL);
    return scanner;
}

int scanner_attach(struct scanner *scanner, struct store *store)
{
    scanner->dir = open(scanner->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (scanner->dir < 0)
        return fail_cause(errno, "cannot open %s", scanner->path);
    scanner->store = store;
    scanner->builder = pack_builder_new(scanner->dir);
    scanner->blobs = pack_blobs_new(scanner->dir);
    tempdir_sweep(scanner->dir);
    pack_builder_resume(scanner->builder);
    pack_builder_start(scanner->builder);
    return 0;
}

bool scanner_busy(struct scanner *scanner)
{
    return scanner->builder && pack_builder_busy(scanner->builder);
}

void scanner_free(struct scanner *scanner)
{
    if (scanner->builder) {
        pack_builder_free(scanner->builder);
        pack_blobs_free(scanner->blobs);
    }
    VEC_FREE(&scanner->all, host, scan_cache_drop(&(*host)->cache), fd_drop(&(*host)->root),
             free(*host));
    redactor_free(scanner->redactor);
    fd_drop(&scanner->dir);
    free(scanner->path);
    free(scanner);
}

/* `own` is "" for the main working tree, and "/worktrees/NAME" for a linked one. */
static uint32_t host_id(const char *own)
{
    return XXH3_64bits(own, strlen(own));
}

static char *catalog_name(uint32_t id)
{
    return xformat("host/%08x", id);
}

static struct host *find_host(struct scanner *scanner, uint32_t id)
{
    LOCKED(&scanner->lock);
    VEC_EACH (host, &scanner->all)
        if ((*host)->id == id)
            return *host;
    struct host *host = xcalloc(1, sizeof *host);
    *host = (struct host){ id, -1, LOCK_INIT(RANK_SCANNING) };
    VEC_PUSH(&scanner->all, host);
    return host;
}

/* The working tree, or -1. Whatever is at its place will do, since stamps tell files apart. */
static int find_root(struct scanner *scanner, uint32_t id)
{
    struct host *host = find_host(scanner, id);
    LOCKED(&scanner->lock);
    if (host->root >= 0)
        return host->root;
    AUTO(mem) char *name = catalog_name(id);
    AUTO(buf) struct buf place = { 0 };
    if (volume_note(store_catalog(scanner->store), name, &place) == 0)
        host->root = openat(scanner->dir, buf_text(&place), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return host->root;
}

/* The stamp is checked after the read, so a write in between cannot go unnoticed. */
static bool read_host(struct scanner *scanner, const struct origin *origin, uint64_t offset,
                      void *data, size_t len)
{
    int root = find_root(scanner, origin->host);
    AUTO(fd)
    int fd = root < 0 ? -1 : io_open(root, origin->path, O_RDONLY | O_NONBLOCK | O_NOCTTY, 0);
    struct stat st;
    struct attr attr;
    if (fd < 0 || io_pread(fd, data, len, (off_t)offset) != (ssize_t)len || fstat(fd, &st) < 0)
        return false;
    attr_from_stat(&st, &attr);
    return stamp_digest(&attr) == origin->stamp;
}

static int read_packed(struct scanner *scanner, const struct origin *origin, uint64_t offset,
                       void *data, size_t len)
{
    AUTO(mem)
    char *path =
        xformat(PACK_REPOS "/%s/%s", pack_repo_name(origin->set.pack_repo).text, origin->path);
    AUTO(fd) int fd = io_open(scanner->dir, path, O_RDONLY, 0);
    if (fd < 0 || io_pread(fd, data, len, (off_t)offset) != (ssize_t)len)
        return fail(EIO, "cannot read %s in the store", path);
    return 0;
}

static int read_origin(void *context, const struct buf *bytes, uint64_t offset, void *data,
                       size_t len)
{
    struct scanner *scanner = context;
    struct origin origin;
    TRY(origin_decode(bytes, &origin));
    if (origin.kind == ORIGIN_PACKED)
        return read_packed(scanner, &origin, offset, data, len);
    if (read_host(scanner, &origin, offset, data, len))
        return 0;
    if (origin.kind != ORIGIN_CLEAN)
        return fail(ESTALE, "%s was borrowed from the repository and has changed there",
                    origin.path);
    int r = pack_blobs_read(scanner->blobs, &origin, offset, data, len);
    if (r == -ENOENT && (r = pack_builder_wait(scanner->builder, origin.set)) == 0)
        r = pack_blobs_read(scanner->blobs, &origin, offset, data, len);
    return r < 0 ? fail(EIO, "%s", error_text(r)) : 0;
}

static int expand(void *context, const struct buf *bytes, struct volume *into)
{
    struct scanner *scanner = context;
    struct origin origin;
    TRY(origin_decode(bytes, &origin));
    int r = pack_builder_wait(scanner->builder, origin.set);
    if (r == 0)
        r = pack_builder_expand(scanner->dir, &origin, into);
    return r < 0 ? fail(r == -ENOSPC ? ENOSPC : EIO, "%s", error_text(r)) : 0;
}

void scanner_hooks(struct scanner *scanner, struct store_hooks *out)
{
    *out = (struct store_hooks){ scanner, read_origin, expand };
}

/* Opens the working tree afresh, since another directory may have taken its place. */
static int open_root(struct scanner *scanner, struct host *host, const struct repo *repo)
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
    TRY(put_note(store_catalog(scanner->store), name, &place));
    LOCKED(&scanner->lock);
    if (host->root < 0)
        host->root = fd_take(&root);
    else if (dup3(root, host->root, O_CLOEXEC) < 0)
        return fail_cause(errno, "cannot open %s", repo->worktree);
    return 0;
}

static int scan_host(struct scanner *scanner, struct host *host, const struct scan_request *request,
                     const char *commit, struct volume **out)
{
    struct volume *catalog = store_catalog(scanner->store);
    AUTO(mem) char *name = catalog_name(host->id);
    TRY(open_root(scanner, host, request->repo));
    AUTO(scan)
    struct scan scan = { .request = request,
                         .thread = pthread_self(),
                         .cache = &host->cache,
                         .store = scanner->store,
                         .builder = scanner->builder,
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
        redactor_learn(scanner->redactor, request->repo->worktree, &scan.secrets.key, &scan.values,
                       &scan.report);
    if (commit) {
        volume_unref(scan.tree);
        scan.tree = volume_copy(result);
        TRY(scan_rev(&scan, commit));
        TRY(volume_keep(scan.tree));
    }
    /* Nobody waits for the packs yet, and making them would slow this commit down. */
    if (!scan.last)
        TRY(store_sync(scanner->store));
    if (request->for_fork)
        scan_advise(&scan, result, looked ? &scan.report : &scan.last_report,
                    looked ? &scan.state : &scan.last_state);
    *out = volume_ref(commit ? scan.tree : result);
    return 0;
}

/* In the middle of a checkout the files are of two commits, and neither is HEAD. git holds the lock
 * on its index meanwhile, and moves HEAD right after. A lock that is old was left behind, or waits
 * for a commit's message. Returns whether there is one. */
static bool await_git(const struct repo *repo, int64_t deadline)
{
    AUTO(mem) char *lock = path_join(repo->git_dir, "index.lock");
    struct stat st;
    while (stat(lock, &st) == 0) {
        if (clock_wall() > MIN(deadline, st.st_mtim.tv_sec * SECOND + LOCK_AGE_MAX))
            return true;
        nanosleep(&(struct timespec){ .tv_nsec = 10 * MILLISECOND }, NULL);
    }
    return false;
}

static int scan_steadily(struct scanner *scanner, struct host *host,
                         const struct scan_request *request, const char *commit,
                         struct volume **out)
{
    const struct repo *repo = request->repo;
    int64_t deadline = clock_wall() + GIT_PATIENCE;
    for (int attempt = 1;; attempt++) {
        AUTO(stamps) struct stamps stamps = { 0 };
        AUTO(volume) struct volume *tree = NULL;
        bool locked = await_git(repo, deadline);
        for (const char *const *name = ARGV("index.lock", "index", "HEAD"); *name; name++)
            stamps_add(&stamps, repo->git_dir, *name);
        TRY(scan_host(scanner, host, request, commit, &tree));
        bool steady = stamps_current(&stamps);
        if (!steady && attempt < GIT_ATTEMPTS) {
            scan_cache_drop(&host->cache);
            continue;
        }
        if ((locked || !steady) && request->notice)
            request->notice(
                request->context,
                "warning: git is at work in the repository, or has left .git/index.lock behind; if "
                "that is a checkout, the files were caught in the middle of it");
        *out = TAKE(tree);
        return 0;
    }
}

int scanner_scan(struct scanner *scanner, const struct scan_request *request, struct volume **out)
{
    const struct repo *repo = request->repo;
    AUTO(buf) struct buf commit = { 0 };
    if (request->rev)
        TRY(repo_resolve_commit(repo, request->rev, &commit));
    const char *own = repo->git_dir +
                      (path_within(repo->git_dir, repo->common_dir) ? strlen(repo->common_dir) : 0);
    struct host *host = find_host(scanner, host_id(own));
    LOCKED(&host->scanning);
    pthread_rwlock_rdlock(&scanner->collecting);
    int r = scan_steadily(scanner, host, request, commit.data, out);
    pthread_rwlock_unlock(&scanner->collecting);
    /* What the watch had told is gone, or what the checkouts remember is not of the last scan. */
    if (r < 0 || commit.len)
        scan_cache_drop(&host->cache);
    pack_builder_start(scanner->builder);
    malloc_trim(0);
    return r;
}

void scanner_redact(struct scanner *scanner, const char *worktree, struct buf *text)
{
    redactor_apply(scanner->redactor, store_catalog(scanner->store), worktree, text);
}

int scanner_ignored(const struct repo *repo, const struct strings *paths, bool *ignored)
{
    AUTO(checkout) struct checkout *checkout = checkout_new(repo);
    AUTO(buf) struct buf listed = { 0 };
    AUTO(map) struct map tracked = { 0 };
    TRY(repo_git(repo, ARGV("ls-files", "-z", "--cached", "--ignored", "--exclude-standard"), NULL,
                 &listed));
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

/* git goes on listing a working tree that has moved, or whose disk is away. */
static bool is_removed(const struct repo *repo, uint32_t id, const struct buf *place)
{
    AUTO(mem) char *dir = path_join(repo->common_dir, "worktrees");
    AUTO(strings) struct strings names = { 0 }, workspaces = { 0 };
    AUTO(buf) struct buf end = { 0 };
    int r = io_list(AT_FDCWD, dir, &names);
    bool listed = id == host_id("") || (r < 0 && r != -ENOENT);
    VEC_EACH (name, &names) {
        AUTO(mem) char *own = path_join("/worktrees", *name);
        listed |= id == host_id(own);
    }
    return !listed && mount_list_workspaces(&workspaces) == 0 &&
           mount_resolve(&workspaces, "/", buf_text(place), &end) == -ENOENT;
}

void scanner_forget_removed(struct scanner *scanner, const struct repo *repo)
{
    struct volume *catalog = store_catalog(scanner->store);
    AUTO(strings) struct strings names = { 0 };
    volume_names(catalog, "host/", &names);
    VEC_EACH (name, &names) {
        struct host *host = find_host(scanner, strtoul(path_name(*name), NULL, 16));
        AUTO(buf) struct buf place = { 0 };
        AUTO(volume) struct volume *scan = NULL;
        LOCKED(&host->scanning);
        /* The note stays: it says where borrowed files are, should the directory come back. */
        if (volume_link(catalog, *name, &scan) == 0 && volume_note(catalog, *name, &place) == 0 &&
            is_removed(repo, host->id, &place) && volume_set_link(catalog, NULL, *name, NULL) == 0)
            scan_cache_drop(&host->cache);
    }
}

void scanner_gc_begin(struct scanner *scanner)
{
    pthread_rwlock_wrlock(&scanner->collecting);
    pack_builder_gc_begin(scanner->builder);
    pthread_rwlock_unlock(&scanner->collecting);
}

void scanner_gc_origin(struct scanner *scanner, const struct buf *origin)
{
    struct origin decoded;
    /* What does not decode is a symbolic link's target. */
    if (origin_decode(origin, &decoded) == 0 && decoded.kind != ORIGIN_BORROWED)
        pack_builder_gc_keep(scanner->builder, decoded.set);
}

uint64_t scanner_gc_end(struct scanner *scanner, bool complete)
{
    pack_blobs_release(scanner->blobs);
    tempdir_sweep(scanner->dir);
    return pack_builder_gc_end(scanner->builder, complete);
}
