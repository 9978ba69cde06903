#include "sync/git/index.h"

#include <endian.h>

#include "util/error.h"
#include "util/map.h"
#include "util/stand_in_names.h"
#include "util/text.h"

/* An entry starts with these, each of 32 bits, followed by its id. */
enum field {
    CTIME,
    CTIME_NSEC,
    MTIME,
    MTIME_NSEC,
    DEVICE,
    INODE,
    MODE,
    UID,
    GID,
    SIZE,
    FIELDS
};

enum {
    HEADER_LEN = 12,
    STAT_LEN = 4 * FIELDS,
    FLAG_EXTENDED = 1 << 14,
    NAME_MASK = 0xfff,
};

static uint32_t get32(const uint8_t *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return be32toh(value);
}

static uint32_t get16(const uint8_t *at)
{
    return at[0] << 8 | at[1];
}

void dircache_put32(struct buf *out, uint32_t value)
{
    value = htobe32(value);
    buf_add(out, &value, sizeof value);
}

static void put16(struct buf *out, uint32_t value)
{
    buf_add(out, (const uint8_t[]){ value >> 8, value }, 2);
}

static uint32_t field(const struct dircache_entry *entry, enum field which)
{
    return get32(entry->fields + 4 * which);
}

uint32_t dircache_mode(const struct dircache_entry *entry)
{
    return field(entry, MODE);
}

const uint8_t *dircache_id(const struct dircache_entry *entry)
{
    return entry->fields + STAT_LEN;
}

/* Version 4 says how much of the previous path to drop. Returns what follows, or NULL. */
static uint8_t *parse_short_path(struct dircache *index, uint8_t *at, const uint8_t *end,
                                 struct buf *path)
{
    size_t drop = 0;
    for (;; drop++) {
        if (at == end || drop > TREE_PATH_MAX)
            return NULL;
        drop = drop << 7 | (*at & 0x7f);
        if (*at++ < 0x80)
            break;
    }
    uint8_t *nul = memchr(at, 0, end - at);
    if (!nul || drop > path->len || path->len - drop + (nul - at) > TREE_PATH_MAX)
        return NULL;
    buf_resize(path, path->len - drop);
    buf_add(path, at, nul - at);
    buf_add(&index->paths, buf_text(path), path->len + 1);
    return nul + 1;
}

static uint8_t *parse_entry(struct dircache *index, uint8_t *at, const uint8_t *end,
                            struct buf *previous)
{
    struct dircache_entry entry = { .fields = at };
    if ((size_t)(end - at) < STAT_LEN + index->id_len + 4)
        return NULL;
    at += STAT_LEN + index->id_len;
    entry.flags = get16(at) & ~NAME_MASK;
    at += 2;
    if (entry.flags & FLAG_EXTENDED) {
        entry.flags = (entry.flags & ~FLAG_EXTENDED) | get16(at) << 16;
        at += 2;
    }
    if (previous) {
        at = parse_short_path(index, at, end, previous);
    } else {
        entry.path = (const char *)at;
        size_t len = (at - entry.fields + strnlen(entry.path, end - at) + 8) & ~(size_t)7;
        at = len <= (size_t)(end - entry.fields) ? entry.fields + len : NULL;
    }
    if (at)
        VEC_PUSH(index, entry);
    return at;
}

static bool parse_extensions(struct dircache *index, const uint8_t *at, const uint8_t *end)
{
    while (at < end) {
        if (end - at < 8 || get32(at + 4) > (size_t)(end - at - 8))
            return false;
        size_t len = get32(at + 4);
        if (memcmp(at, "TREE", 4) == 0) {
            index->trees = at + 8;
            index->trees_len = len;
        }
        /* A name that is not in capitals may not be passed over. */
        index->indirect |= *at < 'A' || *at > 'Z';
        index->split |= memcmp(at, "link", 4) == 0;
        at += 8 + len;
    }
    return true;
}

static bool parse(struct dircache *index)
{
    uint8_t *at = (uint8_t *)index->data.data;
    if (index->data.len < HEADER_LEN + index->id_len || memcmp(at, "DIRC", 4) != 0)
        return false;
    const uint8_t *end = at + index->data.len - index->id_len;
    uint32_t version = get32(at + 4), count = get32(at + 8);
    if (version < 2 || version > 4)
        return false;
    AUTO(buf) struct buf previous = { 0 };
    for (at += HEADER_LEN; at && count; count--)
        at = parse_entry(index, at, end, version == 4 ? &previous : NULL);
    if (version == 4) {
        const char *path = index->paths.data;
        VEC_EACH (entry, index) {
            entry->path = path;
            path += strlen(path) + 1;
        }
    }
    return at && parse_extensions(index, at, end);
}

int dircache_parse(struct buf *file, size_t id_len, struct dircache *out)
{
    *out = (struct dircache){ .id_len = id_len, .data = *file };
    *file = (struct buf){ 0 };
    return !out->data.len || parse(out) ? 0 : fail_bare(EINVAL);
}

void dircache_drop(struct dircache *index)
{
    free(index->items);
    buf_drop(&index->data);
    buf_drop(&index->paths);
    strings_drop(&index->added);
    *index = (struct dircache){ 0 };
}

static void encode_entry(const struct dircache *index, const struct dircache_entry *entry,
                         struct buf *out)
{
    size_t start = out->len, len = strlen(entry->path);
    uint32_t extended = entry->flags >> 16;
    buf_add(out, entry->fields, STAT_LEN + index->id_len);
    put16(out, entry->flags | (extended ? FLAG_EXTENDED : 0) | MIN(len, NAME_MASK));
    if (extended)
        put16(out, extended);
    buf_add(out, entry->path, len);
    buf_add(out, (const char[8]){ 0 }, 8 - (out->len - start) % 8);
}

static void encode_monitor(const char *token, struct buf *out)
{
    /* An EWAH bitmap of no bits: its length, one word that is an empty run, and where that is. */
    static const uint32_t bitmap[] = { 0, 1, 0, 0, 0 };
    buf_puts(out, "FSMN");
    dircache_put32(out, 4 + strlen(token) + 1 + 4 + sizeof bitmap);
    dircache_put32(out, 2);
    buf_add(out, token, strlen(token) + 1);
    dircache_put32(out, sizeof bitmap);
    for (size_t i = 0; i < COUNT(bitmap); i++)
        dircache_put32(out, bitmap[i]);
}

int dircache_encode(const struct dircache *index, const char *token, const struct buf *untracked,
                    struct buf *out)
{
    uint32_t flags = 0;
    VEC_EACH (entry, index)
        flags |= entry->flags;
    size_t start = out->len;
    buf_reserve(out, index->data.len + index->paths.len);
    buf_puts(out, "DIRC");
    dircache_put32(out, flags >> 16 ? 3 : 2);
    dircache_put32(out, index->count);
    VEC_EACH (entry, index)
        encode_entry(index, entry, out);
    if (index->trees) {
        buf_puts(out, "TREE");
        dircache_put32(out, index->trees_len);
        buf_add(out, index->trees, index->trees_len);
    }
    if (token)
        encode_monitor(token, out);
    if (untracked && untracked->len) {
        buf_puts(out, "UNTR");
        dircache_put32(out, untracked->len);
        buf_add(out, untracked->data, untracked->len);
    }
    struct oid sum =
        oid_of(index->id_len, NULL, &(struct buf){ out->data + start, out->len - start });
    oid_to_bytes(sum.hex, index->id_len, (uint8_t *)buf_reserve(out, index->id_len));
    buf_resize(out, out->len + index->id_len);
    return 0;
}

/* The position of the first entry whose path is not less than `path`. */
static size_t dircache_position(const struct dircache *index, const char *path)
{
    size_t low = 0, high = index->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(index->items[middle].path, path) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct dircache_entry *dircache_find(const struct dircache *index, const char *path)
{
    size_t at = dircache_position(index, path);
    return at < index->count && text_equal(index->items[at].path, path) ? &index->items[at] : NULL;
}

struct dircache_entry *dircache_find_under(const struct dircache *index, const char *dir)
{
    AUTO(mem) char *prefix = xformat("%s%s", dir, *dir ? "/" : "");
    size_t at = dircache_position(index, prefix);
    return at < index->count && text_starts(index->items[at].path, prefix) ? &index->items[at]
                                                                           : NULL;
}

struct oid dircache_oid(const struct dircache *index, const struct dircache_entry *entry)
{
    return oid_from_bytes(dircache_id(entry), index->id_len);
}

struct oid dircache_find_oid(const struct dircache *index, const char *path)
{
    const struct dircache_entry *entry = dircache_find(index, path);
    return entry ? dircache_oid(index, entry) : (struct oid){ 0 };
}

bool dircache_skips(const struct dircache *index, const char *path)
{
    const struct dircache_entry *entry = dircache_find(index, path);
    return entry && entry->flags & DIRCACHE_SKIP_WORKTREE;
}

bool dircache_describes(const struct dircache_entry *entry, const struct attr *attr)
{
    return field(entry, SIZE) == (uint32_t)attr->size &&
           field(entry, MTIME) == (uint32_t)attr->mtime.tv_sec &&
           field(entry, MTIME_NSEC) == (uint32_t)attr->mtime.tv_nsec;
}

static void fields_of(const struct attr *attr, uint32_t out[FIELDS])
{
    out[CTIME] = attr->ctime.tv_sec;
    out[CTIME_NSEC] = attr->ctime.tv_nsec;
    out[MTIME] = attr->mtime.tv_sec;
    out[MTIME_NSEC] = attr->mtime.tv_nsec;
    out[INODE] = attr->number;
    out[UID] = attr->uid;
    out[GID] = attr->gid;
    out[SIZE] = attr->size;
}

bool dircache_matches(const struct dircache *index, const struct dircache_entry *entry,
                      const struct attr *attr)
{
    uint32_t now[FIELDS];
    fields_of(attr, now);
    for (enum field which = 0; which < FIELDS; which++)
        if (which != DEVICE && which != MODE && field(entry, which) != now[which])
            return false;
    /* A write in the tick in which git wrote the index would not show. */
    return attr->mtime.tv_sec != index->written.tv_sec
               ? attr->mtime.tv_sec < index->written.tv_sec
               : attr->mtime.tv_nsec < index->written.tv_nsec;
}

void dircache_set_stat(struct dircache_entry *entry, const struct attr *attr)
{
    uint32_t now[FIELDS] = { [MODE] = dircache_mode(entry) };
    if (attr)
        fields_of(attr, now);
    for (enum field which = 0; which < FIELDS; which++)
        now[which] = htobe32(now[which]);
    memcpy(entry->fields, now, sizeof now);
}

void dircache_set_owner(struct dircache *index, uint32_t uid, uint32_t gid)
{
    VEC_EACH (entry, index) {
        memcpy(entry->fields + 4 * UID, &(uint32_t){ htobe32(uid) }, 4);
        memcpy(entry->fields + 4 * GID, &(uint32_t){ htobe32(gid) }, 4);
    }
}

void dircache_forget_racy(struct dircache *index)
{
    VEC_EACH (entry, index)
        if (field(entry, MTIME) >= index->written.tv_sec)
            dircache_set_stat(entry, NULL);
}

time_t dircache_vouch(const struct dircache_vouchers *vouchers)
{
    time_t latest = 0;
    VEC_EACH (voucher, vouchers) {
        dircache_set_stat(voucher->entry, &voucher->attr);
        latest = MAX(latest, voucher->attr.mtime.tv_sec);
    }
    second_await_end(latest);
    return latest + 1;
}

static int compare_entries(const void *a, const void *b)
{
    const struct dircache_entry *one = a, *other = b;
    return strcmp(one->path, other->path)
               ?: (int)(one->flags & DIRCACHE_STAGE) - (int)(other->flags & DIRCACHE_STAGE);
}

static void add_entry(struct dircache *index, const struct tree_edit *edit, uint32_t flags)
{
    size_t path_at = STAT_LEN + index->id_len;
    char *bytes = xcalloc(path_at + strlen(edit->path) + 1, 1);
    memcpy(bytes + 4 * MODE, &(uint32_t){ htobe32(edit->mode) }, 4);
    oid_to_bytes(edit->id.hex, index->id_len, (uint8_t *)bytes + STAT_LEN);
    memcpy(bytes + path_at, edit->path, strlen(edit->path) + 1);
    strings_adopt(&index->added, bytes);
    VEC_PUSH(index, (struct dircache_entry){ bytes + path_at, (uint8_t *)bytes, flags });
}

void dircache_add_stage(struct dircache *index, const struct tree_edit *side, unsigned stage)
{
    add_entry(index, side, stage << DIRCACHE_STAGE_SHIFT);
    for (struct dircache_entry *at = &index->items[index->count - 1];
         at > index->items && compare_entries(at - 1, at) > 0; at--) {
        struct dircache_entry later = at[-1];
        at[-1] = *at;
        *at = later;
    }
}

int dircache_apply(struct dircache *index, const struct tree_edits *edits,
                   bool (*skip)(void *context, const struct tree_edit *edit), void *context)
{
    if (index->indirect)
        return fail(
            EBADMSG,
            "its index is sparse; run 'git sparse-checkout reapply --no-sparse-index' there");
    AUTO(map) struct map edited = { 0 };
    VEC_EACH (edit, edits)
        map_put(&edited, edit->path, NULL);
    dircache_forget_racy(index);
    size_t kept = 0;
    VEC_EACH (entry, index)
        if (!map_has(&edited, entry->path))
            index->items[kept++] = *entry;
    index->count = kept;
    VEC_EACH (edit, edits)
        if (edit->mode)
            add_entry(index, edit, skip(context, edit) ? DIRCACHE_SKIP_WORKTREE : 0);
    VEC_SORT(index, compare_entries);
    index->trees = NULL;
    return 0;
}

/* A record of the tree cache: "NAME\0ENTRIES SUBTREES\n", and an id unless ENTRIES is negative. */
struct cached_tree {
    const char *name;
    const uint8_t *id;
    long entries, subtrees;
};

static const uint8_t *parse_tree(const struct dircache *index, const uint8_t *at,
                                 struct cached_tree *out)
{
    const uint8_t *end = index->trees + index->trees_len;
    const uint8_t *nul = memchr(at, 0, end - at), *line = nul ? memchr(nul, '\n', end - nul) : NULL;
    if (!line)
        return NULL;
    char *rest;
    out->name = (const char *)at;
    out->entries = strtol((const char *)nul + 1, &rest, 10);
    out->subtrees = strtol(rest, NULL, 10);
    out->id = out->entries < 0 ? NULL : line + 1;
    size_t id_len = out->id ? index->id_len : 0;
    return (size_t)(end - line - 1) < id_len || out->subtrees < 0 ? NULL : line + 1 + id_len;
}

struct level {
    size_t path_len;
    long subtrees;
    bool covered;
};

static void cover_with_trees(const struct dircache *index, bool *covered, dircache_object_fn *visit,
                             void *context)
{
    AUTO(vec) VEC(struct level) stack = { 0 };
    AUTO(buf) struct buf path = { 0 };
    struct cached_tree tree;
    for (const uint8_t *at = index->trees; (at = parse_tree(index, at, &tree));) {
        while (stack.count && !stack.items[stack.count - 1].subtrees)
            stack.count--;
        struct level parent = { 0 };
        if (stack.count) {
            parent = stack.items[stack.count - 1];
            stack.items[stack.count - 1].subtrees--;
        }
        buf_resize(&path, parent.path_len);
        buf_printf(&path, "%s%s", path.len ? "/" : "", tree.name);
        const struct dircache_entry *first =
            tree.id && !parent.covered ? dircache_find_under(index, buf_text(&path)) : NULL;
        bool whole = first && tree.entries <= index->items + index->count - first;
        if (whole) {
            memset(covered + (first - index->items), true, tree.entries);
            visit(context, tree.id, buf_text(&path), true);
        }
        VEC_PUSH(&stack, (struct level){ path.len, tree.subtrees, whole || parent.covered });
    }
}

void dircache_cover(const struct dircache *index, dircache_object_fn *visit, void *context)
{
    AUTO(mem) bool *covered = xcalloc(index->count + 1, sizeof *covered);
    if (index->trees)
        cover_with_trees(index, covered, visit, context);
    VEC_EACH (entry, index)
        if (!covered[entry - index->items] && dircache_mode(entry) != GITLINK_MODE)
            visit(context, dircache_id(entry), entry->path, false);
}
