#include "sync/scan/copy.h"

enum {
    ATTEMPTS = 4,
    BLOCK = 128 << 10,
    READ_LEN = 2 * SECRET_SIZE_LIMIT,
    /* From SQLite's file format: a log's header, which changes when the log starts over; the bytes
     * that readers lock in a database; and the one that a checkpoint locks in the -shm file. */
    LOG_HEADER = 32,
    SHARED_FIRST = 0x40000002,
    SHARED_LEN = 510,
    CHECKPOINT_LOCK = 121,
};

struct source {
    struct scan_item *item;
    int fd;         /* -1 if it has gone */
    uint64_t count; /* values replaced */
};

static void source_drop(struct source *source)
{
    fd_drop(&source->fd);
}

static int stat_source(const struct scan *scan, const struct source *source, struct attr *out)
{
    struct stat st;
    if (fstat(source->fd, &st) < 0)
        return scan_unreadable(scan, source->item->path, errno);
    stamp_attr(&st, scan->home, out);
    out->filled = MIN(out->size, (uint64_t)st.st_blocks * 512);
    return 0;
}

static int open_source(const struct scan *scan, struct source *source)
{
    source->fd = io_open(scan->root, source->item->path, O_RDONLY | O_NONBLOCK | O_NOCTTY, 0);
    int r = source->fd;
    return r >= 0 || r == -ENOENT || r == -ENOTDIR || r == -ELOOP || r == -ENXIO
               ? 0
               : scan_unreadable(scan, source->item->path, r);
}

static bool unchanged(const struct scan *scan, const struct source *source)
{
    struct attr now;
    return source->fd < 0 ||
           (stat_source(scan, source, &now) == 0 && stamp_same(&now, &source->item->attr));
}

int copy_is_blob(const struct scan *scan, const struct scan_item *item)
{
    AUTO(source) struct source source = { (struct scan_item *)item, -1 };
    TRY(open_source(scan, &source));
    if (source.fd < 0)
        return 0;
    stamp_settle(&item->attr);
    size_t id_len = item->folder->git->id_len, room = MIN(item->attr.size, BLOCK);
    AUTO(mem) char *block = xmalloc(room);
    struct oid_hash hash = oid_hash_start(id_len, "blob", item->attr.size);
    ssize_t len = 1;
    for (uint64_t at = 0; at < item->attr.size && len > 0; at += len) {
        len = io_read(source.fd, block, room);
        oid_hash_add(&hash, block, MAX(len, 0));
    }
    struct oid id = oid_hash_end(&hash), staged = oid_from_bytes(dircache_id(item->entry), id_len);
    return oid_equal(&id, &staged) && unchanged(scan, &source);
}

/* Stores whole blocks, so that equal files make equal chunks and can share the host's. */
static int copy_range(struct scan *scan, struct source *source, uint64_t at, uint64_t end,
                      bool share)
{
    const struct scan_item *item = source->item;
    const struct secret_known *known = item->entry ? NULL : scan->secrets.known;
    bool own = secret_known_replaces(known) && !secret_in_dependency(item->path);
    size_t room = MIN(end - at, READ_LEN), held = 0, final = 0;
    AUTO(mem) char *data = xmalloc(room + 1);
    while (at < end) {
        size_t wanted = MIN(room - held, end - at - held), count = 0;
        ssize_t len = io_pread(source->fd, data + held, wanted, (off_t)(at + held));
        if (len < 0)
            return scan_unreadable(scan, item->path, (int)len);
        held += len;
        if ((size_t)len < wanted)
            end = at + held;
        bool last = at + held == end;
        final += secret_known_replaces(known)
                     ? secret_known_replace(known, data + final, held - final, last, own, &count)
                     : held - final;
        source->count += count;
        size_t ready = last ? held : final / BLOCK * BLOCK;
        TRY(volume_fill(scan->tree, item->attr.inode, at, data, ready,
                        share && !source->count ? source->fd : -1));
        memmove(data, data + ready, held - ready);
        at += ready;
        held -= ready;
        final -= ready;
    }
    return 0;
}

static int copy_contents(struct scan *scan, struct source *source, bool share)
{
    const struct attr *attr = &source->item->attr;
    if (attr->filled == attr->size)
        return copy_range(scan, source, 0, attr->size, share);
    for (off_t at = 0; (uint64_t)at < attr->size;) {
        off_t start = lseek(source->fd, at, SEEK_DATA);
        if (start < 0 && errno == ENXIO)
            break;
        off_t end = start < 0 ? -1 : lseek(source->fd, start, SEEK_HOLE);
        if (end <= start)
            return copy_range(scan, source, at, attr->size, share);
        if ((uint64_t)start < attr->size)
            TRY(copy_range(scan, source, start, MIN((uint64_t)end, attr->size), share));
        at = end;
    }
    return 0;
}

/* Whether a file that passed by its contents, and has changed since, is now a secret. */
static bool turned_secret(const struct scan *scan, const struct scan_item *item)
{
    unsigned facts = item_facts(item) | (item->is_searched ? SECRET_SEARCH : 0);
    if (!item->is_searched && (item->match.action == SECRET_PASS ||
                               (item->match.sniff && item->attr.size > SECRET_SNIFF_LIMIT)))
        return false;
    AUTO(buf) struct buf data = { 0 };
    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    struct stat st;
    if (secret_context_read(scan->top->repo.worktree, item->path, facts, &data, &st) < 0)
        return true;
    secret_judge(scan->secrets.rules, &scan->secrets.key, item->path, facts, buf_text(&data),
                 data.len, &verdict);
    return verdict.action != SECRET_PASS;
}

static int copy_source(struct scan *scan, struct source *source, bool share)
{
    struct scan_item *item = source->item;
    struct attr now = { 0 };
    if (source->fd >= 0)
        TRY(stat_source(scan, source, &now));
    bool moved = !stamp_same(&now, &item->attr);
    now.marks = item->attr.marks & (MARK_TRACKED | MARK_DIRTY | MARK_IGNORED);
    if (moved && item->entry) {
        item->entry->verified = false;
        now.marks |= now.marks & MARK_TRACKED ? MARK_DIRTY : 0;
    }
    item->attr = now;
    if (!S_ISREG(now.mode) || (moved && turned_secret(scan, item)))
        return volume_prune(scan->tree, item->folder->inode, path_name(item->path));
    stamp_settle(&now);
    TRY(put_file(scan->tree, item->folder->inode, path_name(item->path), &item->attr, NULL));
    return copy_contents(scan, source, share);
}

static int report_scrubbed(struct scan *scan, const struct source *source)
{
    struct scan_item *item = source->item;
    if (!source->count)
        return 0;
    item->attr.marks |= MARK_SCRUBBED;
    TRY(volume_restamp(scan->tree, &item->attr));
    LOCKED(&scan->lock);
    scan_report_add(&scan->report, &(struct scan_finding){ .path = item->path,
                                                           .rule = "a known value",
                                                           .treatment = TREATED_SCRUBBED,
                                                           .count = source->count,
                                                           .stamp = stamp_digest(&item->attr) });
    return 0;
}

static void lock_briefly(int fd, off_t start, off_t len)
{
    struct flock lock = { .l_type = F_RDLCK, .l_start = start, .l_len = len };
    for (int tries = 0; tries < 2000 && fcntl(fd, F_OFD_SETLK, &lock) < 0 && errno == EAGAIN;
         tries++)
        nanosleep(&(struct timespec){ .tv_nsec = MILLISECOND / 10 }, NULL);
}

/* Takes the locks that keep SQLite from writing to a database. In WAL mode its writers go on, and
 * only checkpoints wait. Returns a descriptor to close afterwards, or an error that is harmless. */
static int hold_database(const struct scan *scan, const struct source *source)
{
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic];
    if (source->fd < 0 || io_pread(source->fd, start, sizeof start, 0) != sizeof start ||
        memcmp(start, magic, sizeof magic) != 0)
        return fail_bare(EINVAL);
    lock_briefly(source->fd, SHARED_FIRST, SHARED_LEN);
    AUTO(mem) char *path = xformat("%s-shm", source->item->path);
    int shared = io_open(scan->root, path, O_RDONLY | O_NONBLOCK, 0);
    if (shared >= 0)
        lock_briefly(shared, CHECKPOINT_LOCK, 1);
    return shared;
}

static void read_header(const struct source *log, char out[LOG_HEADER])
{
    memset(out, 0, LOG_HEADER);
    if (log->fd >= 0)
        io_pread(log->fd, out, LOG_HEADER, 0); /* an empty log has none */
}

/* 1 if the copy is of one moment. A log may grow meanwhile, since any prefix of it is sound. */
static int attempt(struct scan *scan, struct scan_item *item, int number)
{
    AUTO(source) struct source file = { item, -1 };
    AUTO(source) struct source log = { item->log && !item->log->done ? item->log : NULL, -1 };
    TRY(open_source(scan, &file));
    AUTO(fd) UNUSED int held = number ? hold_database(scan, &file) : -1;
    TRY(copy_source(scan, &file, !number));
    char before[LOG_HEADER] = "", after[LOG_HEADER] = "";
    if (log.item) {
        TRY(open_source(scan, &log));
        read_header(&log, before);
        TRY(copy_source(scan, &log, false));
        read_header(&log, after);
    }
    bool steady = unchanged(scan, &file) && memcmp(before, after, LOG_HEADER) == 0;
    if (steady || number == ATTEMPTS - 1) {
        TRY(report_scrubbed(scan, &file));
        TRY(report_scrubbed(scan, &log));
    }
    return steady;
}

int copy_item(struct scan *scan, struct scan_item *item)
{
    for (int number = 0; number < ATTEMPTS; number++) {
        int steady = attempt(scan, item, number);
        if (steady == -EACCES && item->attr.marks & MARK_IGNORED)
            return scan_pass_over(scan, item->folder, item->path);
        if (steady)
            return MIN(steady, 0);
    }
    LOCKED(&scan->lock);
    strings_add(&scan->state.racy, item->path);
    strings_add(&scan->unsteady, item->path);
    return 0;
}
