#include "sync/scan/index_location.h"

#include "sync/git/untracked_cache.h"
#include "sync/scan/scan.h"

#define NOTE_INDEX "scan/index"

enum {
    PIECE = 1 << 20
};

int index_location_note(struct volume *tree, const struct index_location *location)
{
    AUTO(buf) struct buf note = { 0 };
    const uint64_t numbers[] = { location->id_len, location->size, location->written.tv_sec,
                                 location->written.tv_nsec, location->cache_at };
    for (size_t i = 0; i < COUNT(numbers); i++)
        wire_put(&note, numbers[i]);
    wire_put_text(&note, location->sum.hex);
    wire_put_text(&note, location->users_rules.hex);
    wire_put_text(&note, location->exclude.hex);
    return put_note(tree, NOTE_INDEX, &note);
}

static bool read_note(struct volume *volume, struct index_location *out)
{
    AUTO(buf) struct buf note = { 0 };
    volume_note(volume, NOTE_INDEX, &note); /* a missing one reads as bad */
    struct wire in = wire_from(note.data, note.len);
    out->id_len = wire_get(&in);
    out->size = wire_get(&in);
    out->written.tv_sec = (time_t)wire_get(&in);
    out->written.tv_nsec = (long)wire_get(&in);
    out->cache_at = wire_get(&in);
    oid_parse(wire_get_text(&in), &out->sum);
    oid_parse(wire_get_text(&in), &out->users_rules);
    oid_parse(wire_get_text(&in), &out->exclude);
    return !in.bad && out->cache_at;
}

static int hash_range(struct volume *volume, uint64_t inode, uint64_t start, uint64_t end,
                      struct oid_hash *hash)
{
    AUTO(mem) char *piece = xmalloc(PIECE);
    for (size_t len; start < end; start += len) {
        len = MIN(end - start, PIECE);
        ssize_t n = volume_read(volume, inode, start, piece, len);
        if (n != (ssize_t)len)
            return n < 0 ? (int)n : fail_bare(ESTALE);
        oid_hash_add(hash, piece, len);
    }
    return 0;
}

/* The entries are nearly all of an index, and the same for each fork of one scan. */
static int hash_entries(struct volume *volume, uint64_t inode,
                        const struct index_location *location, struct oid_hash *out)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct oid last_sum;
    static struct oid_hash last_hash;
    LOCKED(&lock);
    if (!oid_equal(&last_sum, &location->sum)) {
        struct oid_hash hash = oid_hash_start(location->id_len, NULL, 0);
        TRY(hash_range(volume, inode, 0, location->cache_at, &hash));
        last_sum = location->sum;
        last_hash = hash;
    }
    *out = last_hash;
    return 0;
}

int index_location_set(struct volume *volume, const char *worktree, bool sandboxed, uint64_t *inode)
{
    AUTO(volume) struct volume *now = volume_copy(volume);
    struct index_location location = { 0 };
    struct attr index;
    AUTO(buf) struct buf setting = { 0 };
    *inode = 0;
    if (!read_note(now, &location) || volume_resolve(now, GIT_DIR_NAME "/index", &index) < 0 ||
        index.size != location.size ||
        memcmp(&index.ctime, &location.written, sizeof index.ctime) != 0 ||
        !untracked_cache_setting(location.id_len, worktree,
                                 sandboxed ? &(struct oid){ 0 } : &location.users_rules,
                                 &location.exclude, &setting))
        return 0;
    uint64_t sum_at = index.size - location.id_len;
    uint8_t sum[OID_SHA256], old[OID_SHA256];
    struct oid_hash hash;
    TRY(hash_entries(now, index.inode, &location, &hash));
    oid_hash_add(&hash, setting.data, setting.len);
    TRY(hash_range(now, index.inode, location.cache_at + setting.len, sum_at, &hash));
    oid_to_bytes(oid_hash_end(&hash).hex, location.id_len, sum);
    if (volume_read(now, index.inode, sum_at, old, location.id_len) == (ssize_t)location.id_len &&
        memcmp(sum, old, location.id_len) == 0)
        return 0;
    *inode = index.inode;
    const struct file_piece pieces[] = { { location.cache_at, setting.data, setting.len },
                                         { sum_at, sum, location.id_len } };
    return volume_patch(volume, &index, pieces, COUNT(pieces));
}
