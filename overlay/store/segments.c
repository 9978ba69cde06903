#include "overlay/store/segments.h"

#include <inttypes.h>
#include <linux/fs.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <xxhash.h>

#include "overlay/store/dedupe.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/thread.h"
#include "util/wire.h"

enum {
    BLOCK = 4096,
    SEGMENT_BYTES = 1 << SEGMENT_BITS,
    DEDUPE_LEAST = 64,
    CLONE_LEAST = 32 << 10,
    STREAM_LEAST = 8 << 20,
    /* Each append hashes its chunk anew. */
    GROWN_MAX = 16 << 10,
    GROWING_MAX = 1 << 14,
    RECENT_MAX = 64 << 10, /* more is as quick to sync as to copy */
};

struct segment {
    uint64_t number;
    int fd; /* open until the store closes, so it can be used outside the lock */
    bool dirty;
    off_t run_start, run_end; /* the latest unsynced run of whole chunks from a writer */
};

struct written {
    uint64_t address, len;
};

struct segments {
    int dir;
    pthread_mutex_t lock; /* over the next seven */
    VEC(struct segment) files;
    bool dir_dirty;
    uint64_t end;
    struct dedupe index;
    struct idmap growing; /* by the address where a chunk ends: the room set aside there */
    VEC(struct written) recent;
    uint64_t recent_bytes; /* past RECENT_MAX the list is not whole */
    atomic_uint_fast64_t written;
    atomic_bool cannot_clone;
};

static uint64_t round_up(uint64_t address)
{
    return (address + BLOCK - 1) / BLOCK * BLOCK;
}

static off_t offset_of(uint64_t address)
{
    return (off_t)(address % SEGMENT_BYTES);
}

static struct short_text name_of(uint64_t number)
{
    struct short_text name;
    snprintf(name.text, sizeof name.text, "%08" PRIu64, number);
    return name;
}

static struct segment *find(struct segments *segments, uint64_t address)
{
    for (size_t i = segments->files.count; i-- > 0;)
        if (segments->files.items[i].number == address >> SEGMENT_BITS)
            return &segments->files.items[i];
    return NULL;
}

static int open_file(struct segments *segments, uint64_t number, int flags)
{
    int fd = openat(segments->dir, name_of(number).text, O_RDWR | O_CLOEXEC | flags, 0600);
    if (fd < 0)
        return fail_cause(errno, "cannot open the store's segment %s", name_of(number).text);
    VEC_PUSH(&segments->files, (struct segment){ .number = number, .fd = fd });
    return fd;
}

static int open_files(struct segments *segments)
{
    AUTO(strings) struct strings names = { 0 };
    TRY(io_list(segments->dir, "", &names));
    strings_sort(&names);
    VEC_EACH (name, &names) {
        uint64_t number;
        struct stat st;
        if (text_parse_number(*name, &number) < 0 || number > UINT32_MAX)
            continue;
        int fd = open_file(segments, number, 0);
        TRY(fd);
        if (fstat(fd, &st) < 0)
            return fail_bare(errno);
        /* Starting on a new block leaves the blocks of synced data alone. */
        segments->end = (number << SEGMENT_BITS) + round_up(MIN(st.st_size, SEGMENT_BYTES));
    }
    /* gc empties a segment, and it goes here, where nobody can be using its descriptor. */
    for (size_t i = segments->files.count; i-- > 1;) {
        struct segment *file = &segments->files.items[i - 1];
        if (lseek(file->fd, 0, SEEK_END) != 0 ||
            unlinkat(segments->dir, name_of(file->number).text, 0) < 0)
            continue;
        close(file->fd);
        memmove(file, file + 1, (segments->files.count-- - i) * sizeof *file);
    }
    return 0;
}

int segments_open(int store, struct segments **out)
{
    if (mkdirat(store, "segments", 0700) < 0 && errno != EEXIST)
        return fail_cause(errno, "cannot make the store's segments directory");
    int dir = io_open(store, "segments", O_RDONLY | O_DIRECTORY, 0);
    if (dir < 0)
        return fail_cause(dir, "cannot open the store's segments directory");
    *out = xcalloc(1, sizeof **out);
    /* A daemon that was killed may have made a file without syncing its name. */
    **out = (struct segments){ .dir = dir, .dir_dirty = true, .lock = PTHREAD_MUTEX_INITIALIZER };
    return open_files(*out);
}

void segments_free(struct segments *segments)
{
    if (!segments)
        return;
    VEC_FREE(&segments->files, file, close(file->fd));
    dedupe_drop(&segments->index);
    idmap_drop(&segments->growing);
    free(segments->recent.items);
    close(segments->dir);
    free(segments);
}

static int read_at(struct segments *segments, uint64_t address, void *data, size_t len)
{
    pthread_mutex_lock(&segments->lock);
    const struct segment *file = find(segments, address);
    int fd = file ? file->fd : -1;
    pthread_mutex_unlock(&segments->lock);
    ssize_t n = fd < 0 ? 0 : io_pread(fd, data, len, offset_of(address));
    return n < 0 ? (int)n : (size_t)n == len ? 0 : fail_bare(EIO);
}

int segments_load(struct segments *segments, const struct chunk *chunks, size_t count, void *data)
{
    for (size_t first = 0, next; first < count; first = next) {
        /* Small writes mostly lie side by side, and are read at once. */
        uint64_t start = chunks[first].address;
        size_t len = chunks[first].len;
        for (next = first + 1; next < count && chunks[next].address == start + len &&
                               chunks[next].address >> SEGMENT_BITS == start >> SEGMENT_BITS;
             next++)
            len += chunks[next].len;
        TRY(read_at(segments, start, data, len));
        for (size_t i = first; i < next; i++) {
            if (!chunks[i].len || XXH3_64bits(data, chunks[i].len) != chunks[i].hash)
                return fail_bare(EIO);
            data = (char *)data + chunks[i].len;
        }
    }
    return 0;
}

static bool holds(struct segments *segments, const struct chunk *chunk, const void *data)
{
    AUTO(mem) char *stored = xmalloc(chunk->len);
    return read_at(segments, chunk->address, stored, chunk->len) == 0 &&
           memcmp(stored, data, chunk->len) == 0;
}

/* Hashes can be made to collide, so the bytes decide. */
static bool already_stored(struct segments *segments, const void *data, struct chunk *chunk)
{
    if (chunk->len < DEDUPE_LEAST)
        return false;
    pthread_mutex_lock(&segments->lock);
    bool known = dedupe_find(&segments->index, chunk);
    pthread_mutex_unlock(&segments->lock);
    return known && holds(segments, chunk, data);
}

/* Sets `len` bytes aside, and returns their segment's descriptor. */
static int allot(struct segments *segments, size_t len, size_t alignment, uint64_t *out)
{
    LOCKED(&segments->lock);
    uint64_t address = (segments->end + alignment - 1) / alignment * alignment;
    if (offset_of(address) + len > SEGMENT_BYTES)
        address += SEGMENT_BYTES - offset_of(address);
    const struct segment *file = find(segments, address);
    int fd = file ? file->fd : open_file(segments, address >> SEGMENT_BITS, O_CREAT);
    TRY(fd);
    segments->dir_dirty |= !file;
    *out = address;
    segments->end = address + len;
    return fd;
}

static bool clone_into(struct segments *segments, int fd, const struct chunk *chunk, int source,
                       uint64_t offset)
{
    struct file_clone_range range = { source, offset, chunk->len, offset_of(chunk->address) };
    if (ioctl(fd, FICLONERANGE, &range) == 0)
        return true;
    if (errno == EOPNOTSUPP || errno == ENOTTY || errno == EXDEV)
        segments->cannot_clone = true;
    return false;
}

static void offer(struct segments *segments, const struct chunk *chunk)
{
    if (chunk->len >= DEDUPE_LEAST)
        dedupe_add(&segments->index, chunk);
}

static struct segment *note_written(struct segments *segments, uint64_t address, size_t len)
{
    assert_locked(&segments->lock);
    struct segment *file = find(segments, address);
    file->dirty = true;
    segments->written += len;
    segments->recent_bytes += len + sizeof(struct written);
    if (segments->recent_bytes <= RECENT_MAX)
        VEC_PUSH(&segments->recent, (struct written){ address, len });
    return file;
}

int segments_store(struct segments *segments, const void *data, size_t len, int source,
                   uint64_t offset, struct chunk *out)
{
    assert(len && len <= CHUNK_MAX);
    *out = (struct chunk){ .hash = XXH3_64bits(data, len), .len = len };
    if (already_stored(segments, data, out))
        return 0;
    bool clone = source >= 0 && !segments->cannot_clone && len >= CLONE_LEAST && len % BLOCK == 0 &&
                 offset % BLOCK == 0;
    /* The kernel then caches a stream in large pieces. */
    bool streams = len == CHUNK_MAX && source < 0;
    int fd = allot(segments, len, streams ? CHUNK_MAX : clone ? BLOCK : 1, &out->address);
    TRY(fd);
    /* The source may have changed since the caller read it. */
    if (!clone || !clone_into(segments, fd, out, source, offset) || !holds(segments, out, data))
        TRY(io_pwrite(fd, data, len, offset_of(out->address)));
    LOCKED(&segments->lock);
    struct segment *file = note_written(segments, out->address, len);
    if (streams) {
        if (offset_of(out->address) != file->run_end)
            file->run_start = offset_of(out->address);
        file->run_end = offset_of(out->address) + CHUNK_MAX;
    }
    offer(segments, out);
    return 0;
}

/* The room behind a chunk goes to the first who asks: a fork has the same chunk. -1 if that chunk
 * has not been growing. */
static int64_t claim_room(struct segments *segments, const struct chunk *chunk, int *fd)
{
    LOCKED(&segments->lock);
    const uint64_t *found = idmap_find(&segments->growing, chunk->address + chunk->len);
    if (!found)
        return -1;
    int64_t room = (int64_t)*found;
    idmap_remove(&segments->growing, chunk->address + chunk->len);
    *fd = find(segments, chunk->address)->fd;
    return room;
}

static void leave_room(struct segments *segments, const struct chunk *chunk, uint64_t room)
{
    LOCKED(&segments->lock);
    if (segments->growing.count == GROWING_MAX)
        idmap_drop(&segments->growing);
    *idmap_insert(&segments->growing, chunk->address + chunk->len) = room;
}

/* A run of small writes gets chunks with room behind them, each twice as large as the last. Two are
 * no run yet: the kernel cuts a long write at the end of its first page, and such a piece may be
 * stored already. */
int segments_append(struct segments *segments, const struct chunk *last, const void *data,
                    size_t len, struct chunk *out)
{
    assert(len && len <= APPEND_MAX && last->len);
    int fd = -1;
    int64_t room = claim_room(segments, last, &fd);
    if (room < 0) {
        TRY(segments_store(segments, data, len, -1, 0, out));
        if (last->len <= APPEND_MAX)
            leave_room(segments, out, 0);
        return 0;
    }
    char bytes[GROWN_MAX];
    *out = *last;
    if (room < (int64_t)len || last->len + room > GROWN_MAX ||
        segments_load(segments, last, 1, bytes) < 0) {
        room = MIN(2 * (last->len + len), GROWN_MAX);
        *out = (struct chunk){ 0 };
        TRY(fd = allot(segments, room, 1, &out->address));
    }
    uint64_t address = out->address + out->len;
    TRY(io_pwrite(fd, data, len, offset_of(address)));
    memcpy(bytes + out->len, data, len);
    out->len += len;
    out->hash = XXH3_64bits(bytes, out->len);
    leave_room(segments, out, room - len);
    LOCKED(&segments->lock);
    note_written(segments, address, len);
    return 0;
}

int segments_sync(struct segments *segments)
{
    AUTO(vec) VEC(struct segment) dirty = { 0 };
    pthread_mutex_lock(&segments->lock);
    VEC_EACH (file, &segments->files) {
        if (file->dirty)
            VEC_PUSH(&dirty, *file);
        file->dirty = false;
        file->run_start = file->run_end;
    }
    segments->recent.count = segments->recent_bytes = 0;
    bool dir_dirty = segments->dir_dirty && dirty.count;
    segments->dir_dirty &= !dir_dirty;
    pthread_mutex_unlock(&segments->lock);
    VEC_EACH (file, &dirty) {
        if (fdatasync(file->fd) < 0)
            return fail_cause(errno, "cannot sync the store's segments");
        /* The mount's own cache has a stream's bytes too, and one copy in memory is enough. */
        off_t run = file->run_end - file->run_start;
        if (run >= STREAM_LEAST)
            posix_fadvise(file->fd, file->run_start, run, POSIX_FADV_DONTNEED);
    }
    if (dir_dirty && fsync(segments->dir) < 0)
        return fail_cause(errno, "cannot sync the store's segments directory");
    return 0;
}

bool segments_copy_recent(struct segments *segments, struct buf *out)
{
    AUTO(vec) VEC(struct written) recent = { 0 };
    pthread_mutex_lock(&segments->lock);
    bool will_do = segments->recent_bytes <= RECENT_MAX && !segments->dir_dirty;
    if (will_do) {
        VEC_EACH (written, &segments->recent)
            VEC_PUSH(&recent, *written);
        segments->recent.count = segments->recent_bytes = 0;
    }
    pthread_mutex_unlock(&segments->lock);
    VEC_EACH (written, &recent) {
        wire_put(out, written->address);
        wire_put(out, written->len);
        if (read_at(segments, written->address, buf_reserve(out, written->len), written->len) < 0)
            return false;
        buf_resize(out, out->len + written->len);
    }
    return will_do;
}

int segments_restore(struct segments *segments, const struct buf *copy)
{
    segments_doubt(segments);
    for (struct wire in = wire_from(copy->data, copy->len); in.left;) {
        struct chunk chunk = { wire_get(&in) };
        size_t len;
        const void *data = wire_get_bytes(&in, &len);
        const struct segment *file = find(segments, chunk.address);
        if (in.bad || len > RECENT_MAX)
            return fail(EBADMSG, "the journal's copy of the latest contents is malformed");
        chunk.len = len;
        /* After a failed sync the kernel may have the bytes, and yet never write them. */
        int r = file ? io_pwrite(file->fd, data, len, offset_of(chunk.address)) : 0;
        if (r < 0 && (r != -ENOSPC || !holds(segments, &chunk, data)))
            return fail_cause(r, "cannot write the store's segments");
        segments->end = MAX(segments->end, round_up(chunk.address + len));
    }
    return 0;
}

void segments_doubt(struct segments *segments)
{
    LOCKED(&segments->lock);
    VEC_EACH (file, &segments->files)
        file->dirty = true;
    segments->recent_bytes = RECENT_MAX + 1;
}

bool segments_empty(struct segments *segments)
{
    LOCKED(&segments->lock);
    return !segments->end;
}

uint64_t segments_written(struct segments *segments)
{
    return segments->written;
}

void segments_offer(struct segments *segments, const struct chunk *chunk)
{
    LOCKED(&segments->lock);
    offer(segments, chunk);
}

uint64_t segments_fence(struct segments *segments)
{
    LOCKED(&segments->lock);
    dedupe_drop(&segments->index);
    idmap_drop(&segments->growing);
    segments->end = round_up(segments->end);
    return segments->end;
}

static int punch(int fd, uint64_t start, uint64_t end)
{
    if (start >= end || fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset_of(start),
                                  (off_t)(end - start)) == 0)
        return 0;
    /* Splitting an extent can itself need a block; the next gc tries again. */
    return errno == EOPNOTSUPP || errno == ENOSPC ? 0 : fail_bare(errno);
}

static int release_file(const struct segment *file, uint64_t fence, const struct coverage *live,
                        uint64_t *freed)
{
    uint64_t first = file->number << SEGMENT_BITS, start = first;
    uint64_t end = MIN(start + SEGMENT_BYTES, fence);
    struct stat before, after;
    if (start >= end)
        return 0;
    if (fstat(file->fd, &before) < 0)
        return fail_bare(errno);
    for (uint64_t at = first; at < MIN(end, first + before.st_size); at += BLOCK) {
        if (coverage_has_any(live, at, BLOCK)) {
            TRY(punch(file->fd, start, at));
            start = at + BLOCK;
        }
    }
    if (start != first || end - first < SEGMENT_BYTES)
        TRY(punch(file->fd, start, end));
    else if (ftruncate(file->fd, 0) < 0)
        return fail_bare(errno);
    if (fstat(file->fd, &after) < 0)
        return fail_bare(errno);
    *freed += MAX(before.st_blocks - after.st_blocks, 0) * 512;
    return 0;
}

int segments_release(struct segments *segments, uint64_t fence, const struct coverage *live,
                     uint64_t *freed)
{
    for (size_t i = 0;; i++) {
        pthread_mutex_lock(&segments->lock);
        struct segment file =
            i < segments->files.count ? segments->files.items[i] : (struct segment){ .fd = -1 };
        pthread_mutex_unlock(&segments->lock);
        if (file.fd < 0)
            return 0;
        int r = release_file(&file, fence, live, freed);
        if (r < 0)
            return fail_cause(r, "cannot free room in segment %s", name_of(file.number).text);
    }
}
