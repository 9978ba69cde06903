#include "sync/git/untracked_cache.h"

#include "util/text.h"

#define RULES_FILE ".gitignore"

enum {
    LOCATION_ROOM = 1024, /* git reads it up to a NUL, so that it can be replaced in place */
    STAT_LEN = 36,
    /* DIR_SHOW_OTHER_DIRECTORIES and DIR_HIDE_EMPTY_DIRECTORIES, as for a plain `git status` */
    STATUS_FLAGS = 6,
};

struct folder {
    const char *name;
    size_t len;
    const uint8_t *rules;            /* the id of its .gitignore, or NULL */
    size_t first, last, next, count; /* its folders; 0 is the top, and stands for none */
};

struct folders {
    struct folder *items;
    size_t count, room;
};

static void put_zeros(struct buf *out, size_t count)
{
    memset(buf_reserve(out, count), 0, count);
    buf_resize(out, out->len + count);
}

static void put_varint(struct buf *out, uint64_t number)
{
    uint8_t bytes[WIRE_NUMBER_MAX], *at = bytes + sizeof bytes;
    for (*--at = number & 0x7f; number >>= 7;)
        *--at = 0x80 | (--number & 0x7f);
    buf_add(out, at, bytes + sizeof bytes - at);
}

static void put_id(struct buf *out, const struct oid *id, size_t id_len)
{
    put_zeros(out, id_len);
    if (oid_set(id))
        oid_to_bytes(id->hex, id_len, (uint8_t *)out->data + out->len - id_len);
}

struct oid untracked_cache_rules_id(size_t id_len, const struct buf *text)
{
    struct oid_hash hash = oid_hash_start(id_len, "blob", text->len + !!text->len);
    oid_hash_add(&hash, buf_text(text), text->len);
    oid_hash_add(&hash, "\n", !!text->len);
    return oid_hash_end(&hash);
}

bool untracked_cache_setting(size_t id_len, const char *worktree, const struct oid *users_rules,
                             const struct oid *exclude, struct buf *out)
{
    AUTO(mem) char *location = xformat("Location %s, system Linux", worktree);
    if (strlen(location) >= LOCATION_ROOM)
        return false;
    put_varint(out, LOCATION_ROOM);
    buf_puts(out, location);
    put_zeros(out, LOCATION_ROOM - strlen(location) + 2 * STAT_LEN);
    dircache_put32(out, STATUS_FLAGS);
    put_id(out, exclude, id_len);
    put_id(out, users_rules, id_len);
    return true;
}

/* The entries of a directory follow each other in an index, so only the last can be the one. */
static size_t enter(struct folders *folders, size_t parent, const char *name, size_t len)
{
    size_t last = folders->items[parent].last;
    if (last && folders->items[last].len == len && !memcmp(folders->items[last].name, name, len))
        return last;
    *(last ? &folders->items[last].next : &folders->items[parent].first) = folders->count;
    folders->items[parent].last = folders->count;
    folders->items[parent].count++;
    VEC_PUSH(folders, (struct folder){ name, len });
    return folders->count - 1;
}

static void find_folders(const struct dircache *index, struct folders *out)
{
    VEC_PUSH(out, (struct folder){ "" });
    VEC_EACH (entry, index) {
        const char *name = entry->path;
        size_t at = 0;
        for (const char *slash; (slash = strchr(name, '/')); name = slash + 1)
            at = enter(out, at, name, slash - name);
        if (text_equal(name, RULES_FILE))
            out->items[at].rules = dircache_id(entry);
    }
}

/* git searches the folders of one by their names alone, which is not the index's order. */
static int last_name_first(const void *a, const void *b)
{
    const struct folder *one = *(const struct folder *const *)b,
                        *other = *(const struct folder *const *)a;
    return memcmp(one->name, other->name, MIN(one->len, other->len))
               ?: (one->len > other->len) - (one->len < other->len);
}

/* An EWAH bitmap: one word that announces all the others as they are. */
static void put_bitmap(struct buf *out, const uint64_t *words, size_t bits)
{
    size_t count = (bits + 63) / 64;
    dircache_put32(out, bits);
    dircache_put32(out, count + 1);
    dircache_put32(out, count << 1);
    dircache_put32(out, 0);
    for (size_t i = 0; i < count; i++) {
        dircache_put32(out, words[i] >> 32);
        dircache_put32(out, words[i]);
    }
    dircache_put32(out, 0);
}

static void put_folders(const struct folders *folders, size_t id_len, struct buf *out)
{
    AUTO(vec) VEC(const struct folder *) waiting = { 0 };
    AUTO(mem) uint64_t *valid = xcalloc(folders->count / 64 + 1, sizeof *valid);
    AUTO(mem) uint64_t *ruled = xcalloc(folders->count / 64 + 1, sizeof *ruled);
    AUTO(buf) struct buf ids = { 0 };
    put_varint(out, folders->count);
    VEC_PUSH(&waiting, folders->items);
    for (size_t place = 0; waiting.count; place++) {
        const struct folder *folder = waiting.items[--waiting.count];
        put_varint(out, 0);
        put_varint(out, folder->count);
        buf_add(out, folder->name, folder->len);
        buf_putc(out, '\0');
        valid[place / 64] |= 1ULL << place % 64;
        if (folder->rules) {
            ruled[place / 64] |= 1ULL << place % 64;
            buf_add(&ids, folder->rules, id_len);
        }
        for (size_t child = folder->first; child; child = folders->items[child].next)
            VEC_PUSH(&waiting, &folders->items[child]);
        qsort(waiting.items + waiting.count - folder->count, folder->count, sizeof(struct folder *),
              last_name_first);
    }
    put_bitmap(out, valid, folders->count);
    put_bitmap(out, NULL, 0);
    put_bitmap(out, ruled, folders->count);
    put_zeros(out, folders->count * STAT_LEN);
    buf_add(out, buf_text(&ids), ids.len);
    buf_putc(out, '\0');
}

void untracked_cache_encode(const struct dircache *index, struct buf *out)
{
    AUTO(vec) struct folders folders = { 0 };
    untracked_cache_setting(index->id_len, "", &(struct oid){ 0 }, &(struct oid){ 0 }, out);
    buf_add(out, RULES_FILE, sizeof RULES_FILE);
    find_folders(index, &folders);
    put_folders(&folders, index->id_len, out);
}
