#include "sync/gitdir/index.h"

#include <limits.h>

#include "util/error.h"
#include "util/text.h"

enum {
    FLAG_ASSUME_UNCHANGED = 0x8000,
    FLAG_EXTENDED = 0x4000,
    FLAG_STAGE_SHIFT = 12,
    FLAG_LENGTH_MAX = 0xfff,
    EXTENDED_SKIP_WORKTREE = 0x4000,
    EXTENDED_INTENT_TO_ADD = 0x2000,
};

static const uint8_t *take(struct wire *in, size_t len)
{
    static const uint8_t zeros[OID_SHA256];
    if (len > in->left) {
        *in = (struct wire){ in->at, 0, true };
        return zeros;
    }
    in->at += len;
    in->left -= len;
    return in->at - len;
}

static uint32_t take_number(struct wire *in, size_t len)
{
    const uint8_t *bytes = take(in, len);
    uint32_t number = 0;
    for (size_t i = 0; i < len; i++)
        number = number << 8 | bytes[i];
    return number;
}

/* Version 4 says how much of the path before to drop, and gives only the rest. */
static void drop_suffix(struct wire *in, struct buf *path)
{
    uint32_t byte = take_number(in, 1);
    size_t count = byte & 0x7f;
    while (byte & 0x80 && count <= path->len) {
        byte = take_number(in, 1);
        count = (count + 1) << 7 | (byte & 0x7f);
    }
    in->bad |= count > path->len;
    buf_resize(path, in->bad ? 0 : path->len - count);
}

static void parse_entry(struct wire *in, unsigned version, size_t id_len, struct buf *path,
                        struct index *out)
{
    const uint8_t *start = in->at;
    struct index_entry entry = { 0 };
    for (size_t i = 0; i < INDEX_FIELDS; i++)
        entry.stat[i] = take_number(in, 4);
    entry.id = oid_from_bytes(take(in, id_len / 2), id_len / 2);
    uint32_t flags = take_number(in, 2);
    entry.stage = flags >> FLAG_STAGE_SHIFT & 3;
    entry.assume_unchanged = flags & FLAG_ASSUME_UNCHANGED;
    uint32_t extended = flags & FLAG_EXTENDED ? take_number(in, 2) : 0;
    entry.intent_to_add = extended & EXTENDED_INTENT_TO_ADD;
    entry.skip_worktree = extended & EXTENDED_SKIP_WORKTREE;
    if (version == 4)
        drop_suffix(in, path);
    else
        buf_resize(path, 0);
    size_t len = strnlen((const char *)in->at, in->left);
    buf_add(path, in->at, len);
    take(in, version == 4 ? len + 1 : len + 8 - (in->at + len - start) % 8);
    in->bad |= !path->len || path->len >= PATH_MAX;
    entry.path = xstrdup(buf_text(path));
    VEC_PUSH(out, entry);
}

int index_parse(const struct buf *bytes, size_t id_len, struct index *out)
{
    struct wire in = wire_from(buf_text(bytes), bytes->len);
    bool is_index = memcmp(take(&in, 4), "DIRC", 4) == 0;
    uint32_t version = take_number(&in, 4);
    uint32_t count = take_number(&in, 4);
    if (!is_index || version < 2 || version > 4)
        return -EBADMSG;
    AUTO(buf) struct buf path = { 0 };
    for (; count && !in.bad; count--)
        parse_entry(&in, version, id_len, &path, out);
    while (in.left > id_len / 2 && !in.bad) {
        in.bad |= memcmp(take(&in, 4), "link", 4) == 0;
        take(&in, take_number(&in, 4));
    }
    return in.bad || in.left != id_len / 2 ? -EBADMSG : 0;
}

int index_read(const struct gitdir *dir, size_t id_len, struct index *out)
{
    AUTO(buf) struct buf bytes = { 0 };
    int r = gitdir_file(dir->view, dir->path, "index", GITDIR_FILE_MAX, &bytes);
    if (r < 0)
        return r == -ENOENT ? 0 : r;
    if (index_parse(&bytes, id_len, out) < 0) {
        index_drop(out);
        return fail(EBADMSG, "%s/index in the workspace is damaged, or split", dir->path);
    }
    AUTO(mem) char *path = path_join(dir->path, "index");
    struct attr attr;
    TRY(view_stat(dir->view, path, &attr));
    out->written = attr.mtime.tv_sec;
    return 0;
}

static int compare_path(const void *path, const void *entry)
{
    return strcmp(path, ((const struct index_entry *)entry)->path);
}

const struct index_entry *index_find(const struct index *index, const char *path)
{
    if (!index->count)
        return NULL;
    return bsearch(path, index->items, index->count, sizeof *index->items, compare_path);
}

bool index_skips(const struct index *index, const char *path)
{
    const struct index_entry *entry = index_find(index, path);
    return entry && entry->skip_worktree;
}

static int compare_entries(const void *a, const void *b)
{
    const struct index_entry *one = a, *other = b;
    return strcmp(one->path, other->path) ?: (int)one->stage - (int)other->stage;
}

void index_apply(struct index *index, const struct tree_edits *edits)
{
    AUTO(map) struct map edited = { 0 };
    VEC_EACH (edit, edits)
        map_put(&edited, edit->path, edit);
    size_t kept = 0;
    VEC_EACH (entry, index) {
        if (map_has(&edited, entry->path))
            free(entry->path);
        else
            index->items[kept++] = *entry;
    }
    index->count = kept;
    MAP_EACH (slot, &edited) {
        const struct tree_edit *edit = slot->value;
        if (edit->mode)
            VEC_PUSH(index, (struct index_entry){ .path = xstrdup(edit->path),
                                                  .id = edit->id,
                                                  .stat[INDEX_MODE] = edit->mode });
    }
    VEC_SORT(index, compare_entries);
}

static void put_number(struct buf *out, uint32_t number, size_t len)
{
    while (len--)
        buf_putc(out, (char)(number >> 8 * len));
}

static void put_entry(struct buf *out, const struct index_entry *entry, bool trusted)
{
    size_t start = out->len, len = strlen(entry->path);
    for (size_t i = 0; i < INDEX_FIELDS; i++)
        put_number(out, trusted || i == INDEX_MODE ? entry->stat[i] : 0, 4);
    oid_put_bytes(&entry->id, out);
    uint32_t extended = (entry->intent_to_add ? EXTENDED_INTENT_TO_ADD : 0) |
                        (entry->skip_worktree ? EXTENDED_SKIP_WORKTREE : 0);
    put_number(out,
               (entry->assume_unchanged ? FLAG_ASSUME_UNCHANGED : 0) |
                   (extended ? FLAG_EXTENDED : 0) | entry->stage << FLAG_STAGE_SHIFT |
                   MIN(len, FLAG_LENGTH_MAX),
               2);
    if (extended)
        put_number(out, extended, 2);
    buf_add(out, entry->path, len);
    do
        buf_putc(out, '\0');
    while ((out->len - start) % 8);
}

void index_encode(const struct index *index, size_t id_len, struct buf *out)
{
    assert(!out->len);
    buf_puts(out, "DIRC");
    put_number(out, 3, 4);
    put_number(out, index->count, 4);
    VEC_EACH (entry, index)
        put_entry(out, entry, index_trusts(index, entry));
    AUTO(oid_hash) struct oid_hash hash = oid_hash_start(id_len);
    oid_hash_add(&hash, out->data, out->len);
    struct oid sum = oid_hash_end(&hash);
    oid_put_bytes(&sum, out);
}

void index_drop(struct index *index)
{
    VEC_EACH (entry, index)
        free(entry->path);
    free(index->items);
    *index = (struct index){ 0 };
}
