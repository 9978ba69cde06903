/* Looking for damage. */
#include <inttypes.h>

#include "overlay/internal.h"
#include "util/text.h"

enum {
    FAULTS_MAX = 20 /* of rows, which have no file to be named by */
};

struct check {
    struct volume *volume; /* a private copy */
    fault_fn *report;
    void *context;
    struct idmap sound; /* chunks that have been read */
    char *data;
};

static void check_drop(struct check *check)
{
    volume_unref(check->volume);
    idmap_drop(&check->sound);
    free(check->data);
}

static void report_inode(const struct check *check, uint64_t inode, const char *fault)
{
    AUTO(buf) struct buf path = { 0 };
    if (item_path(check->volume->root, inode, &path) == -ENOENT)
        buf_printf(&path, "(inode %" PRIu64 ")", inode);
    check->report(check->context, path.len ? path.data : ".", fault);
}

static const char *check_extents(struct check *check, const struct attr *file)
{
    uint64_t at = 0, filled = 0;
    struct cursor cursor;
    ITEM_EACH (&cursor, check->volume->root, file->inode, KIND_EXTENT, 0) {
        struct extent extent = extent_unpack(cursor.key, cursor.value);
        if (extent.start < at || extent.start >= extent.end || extent.end > file->size)
            return "its extents overlap or pass its end";
        at = extent.end;
        filled += extent.end - extent.start;
        if (extent.kind != EXTENT_STORED || idmap_find(&check->sound, extent.chunk.address + 1))
            continue;
        if (!(extent.chunk.address + 1) ||
            segments_load(check->volume->store->segments, &extent.chunk, 1, check->data) < 0)
            return "its contents are damaged";
        idmap_insert(&check->sound, extent.chunk.address + 1);
    }
    return filled == file->filled ? NULL : "its count of bytes is wrong";
}

static const char *check_entries(const struct check *check, const struct attr *dir, uint32_t *links)
{
    const struct node *root = check->volume->root;
    struct cursor cursor;
    ITEM_EACH (&cursor, root, dir->inode, KIND_ENTRY, 0) {
        struct named entry;
        struct attr file;
        uint64_t position;
        named_unpack(cursor.value, &entry);
        if (dir_find(check->volume->store, root, dir->inode, entry.name, &position, &file) < 0 ||
            position != cursor.key.low)
            return "one of its entries leads nowhere";
        if (value_number(tree_get(root, item_key(file.inode, KIND_PARENT, position))) != dir->inode)
            return "one of its entries does not lead back to it";
        *links += S_ISDIR(file.mode);
    }
    return NULL;
}

static const char *check_inode(struct check *check, uint64_t inode)
{
    const struct node *root = check->volume->root;
    struct attr file;
    struct cursor cursor;
    if (item_attr(root, inode, &file) < 0)
        return "its attributes are missing";
    uint32_t links = inode == ROOT_INODE;
    ITEM_EACH (&cursor, root, inode, KIND_PARENT, 0) {
        struct key entry = item_key(value_number(cursor.value), KIND_ENTRY, cursor.key.low);
        if (value_number(tree_get(root, entry)) != inode)
            return "a directory that it names does not hold it";
        links++;
    }
    if (!links || (S_ISDIR(file.mode) && links != 1))
        return "it has no name, or is a directory with several";
    links += S_ISDIR(file.mode);
    const char *fault =
        S_ISDIR(file.mode) ? check_entries(check, &file, &links) : check_extents(check, &file);
    return fault || links == file.links ? fault : "its count of links is wrong";
}

int volume_check(struct volume *volume, fault_fn *report, void *context)
{
    AUTO(check)
    struct check check = { volume_copy(volume), report, context, .data = xmalloc(CHUNK_MAX) };
    const struct node *root = check.volume->root;
    if (!tree_sound(root)) {
        report(context, NULL, "the tree's keys are out of order");
        return 0;
    }
    bool lost = false;
    struct cursor cursor;
    for (uint64_t inode = 0; inode < UINT64_MAX >> KIND_BITS &&
                             cursor_seek(&cursor, root, item_key(inode + 1, 0, 0));) {
        inode = key_inode(cursor.key);
        lost |= tree_met_loss();
        const char *fault = check_inode(&check, inode);
        if (tree_met_loss())
            fault = "a part of the tree that describes it is damaged";
        if (fault)
            report_inode(&check, inode, fault);
    }
    if (tree_met_loss() || lost)
        report(context, NULL, "a part of the tree is damaged");
    return 0;
}

int volume_lost_files(struct volume *volume, struct strings *out)
{
    AUTO(volume) struct volume *copy = volume_copy(volume);
    struct cursor cursor;
    uint64_t named = 0;
    for (bool more = cursor_seek(&cursor, copy->root, item_key(ROOT_INODE, 0, 0)); more;
         more = cursor_next(&cursor)) {
        if (key_kind(cursor.key) != KIND_EXTENT || key_inode(cursor.key) == named ||
            extent_unpack(cursor.key, cursor.value).kind != EXTENT_GONE)
            continue;
        named = key_inode(cursor.key);
        AUTO(buf) struct buf path = { 0 };
        if (item_path(copy->root, named, &path) == 0)
            strings_adopt(out, buf_take(&path));
    }
    return volume_vouch(0);
}

static int check_database(struct store *store, fault_fn *report, void *context)
{
    AUTO(query) struct query query = DB_QUERY(store->surveyor, Q_INTEGRITY);
    int r;
    while ((r = query_step(&query)) > 0)
        if (!text_equal(column_text(&query, 0), "ok"))
            report(context, NULL, column_text(&query, 0));
    return r;
}

static int check_rows(struct store *store, fault_fn *report, void *context)
{
    uint64_t after = 0;
    for (int faults = 0; faults < FAULTS_MAX; faults++) {
        AUTO(query) struct query query = DB_QUERY(store->surveyor, Q_ROWS_AFTER, after);
        struct row row = { 0 };
        int r;
        while ((r = row_next(&query, &row)) > 0)
            after = row.seq;
        if (r != -EBADMSG || row.seq <= after)
            return r;
        report(context, NULL, error_text(r));
        after = row.seq;
    }
    return 0;
}

static int check_records(struct store *store, fault_fn *report, void *context)
{
    AUTO(buf) struct buf data = { 0 };
    AUTO(query) struct query query = DB_QUERY(store->surveyor, Q_NODES);
    int r;
    for (int faults = 0; (r = query_step(&query)) > 0 && faults < FAULTS_MAX; data.len = 0) {
        r = record_read(store->surveyor, Q_NODE_GET, column_number(&query, 0), &data);
        if (r < 0)
            report(context, NULL, error_text(r));
        faults += r < 0;
    }
    TRY(r);
    TRY(record_read(store->surveyor, Q_STATE_GET, STATE_CHECKPOINT, &data));
    return record_read(store->surveyor, Q_STATE_GET, STATE_CHECKPOINT_COPY, &data);
}

int store_check(struct store *store, fault_fn *report, void *context)
{
    int (*const checks[])(struct store *, fault_fn *, void *) = { check_database, check_rows,
                                                                  check_records };
    int r = journal_sync(store->journal);
    const char *failure = journal_failure(store->journal);
    if (failure || r < 0)
        report(context, NULL, failure ? failure : error_text(r));
    LOCKED(&store->survey_lock);
    db_forget_pages(store->surveyor);
    for (size_t i = 0; i < COUNT(checks); i++) {
        r = checks[i](store, report, context);
        if (r < 0)
            report(context, NULL, error_text(r));
    }
    return 0;
}
