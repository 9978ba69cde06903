#include "sandbox/far/ledger.h"

#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

#define LEDGER_NAME "ledger"

enum {
    RECORD_STRAYS = TREES, /* these two stand in the place of a tree */
    RECORD_LISTED,
    UNSAVED_MAX = 64 << 10,
    SPARE_RECORDS = 1000,
};

static void put_record(struct buf *out, unsigned tree, const char *path, uint64_t stamp,
                       uint64_t version)
{
    wire_put(out, tree + 1);
    wire_put_text(out, path);
    wire_put(out, stamp);
    wire_put(out, version);
}

static size_t parent_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash - path : 0;
}

struct far_dir *ledger_parent(const struct far_ledger *ledger, enum file_tree tree,
                              const char *path)
{
    const struct map_slot *slot = map_find(&ledger->trees[tree], path, parent_length(path));
    return slot ? slot->value : NULL;
}

struct far_entry *ledger_get(const struct far_ledger *ledger, enum file_tree tree, const char *path)
{
    const struct far_dir *dir = ledger_parent(ledger, tree, path);
    return dir ? map_get(&dir->entries, path_name(path)) : NULL;
}

void ledger_each_in(const struct map_slot *dir, ledger_entry_fn *visit, void *context)
{
    AUTO(buf) struct buf path = { 0 };
    buf_printf(&path, "%s%s", dir->key, dir->len ? "/" : "");
    size_t lead = path.len;
    MAP_EACH (slot, &((const struct far_dir *)dir->value)->entries) {
        buf_resize(&path, lead);
        buf_add(&path, slot->key, slot->len);
        visit(context, path.data, slot->value);
    }
}

static struct far_entry *add_entry(struct far_ledger *ledger, enum file_tree tree, const char *path)
{
    const char *name = path_name(path);
    struct map_slot *slot = map_insert(&ledger->trees[tree], path, parent_length(path));
    struct far_dir *dir = slot->value = slot->value ?: xcalloc(1, sizeof *dir);
    slot = map_insert(&dir->entries, name, strlen(name));
    ledger->counts[tree] += !slot->value;
    return slot->value = slot->value ?: xcalloc(1, sizeof(struct far_entry));
}

static void remove_entry(struct far_ledger *ledger, enum file_tree tree, const char *path)
{
    const char *name = path_name(path);
    struct far_dir *dir = ledger_parent(ledger, tree, path);
    AUTO(mem) struct far_entry *entry = dir ? map_remove(&dir->entries, name, strlen(name)) : NULL;
    if (!entry)
        return;
    ledger->counts[tree]--;
    dir->listed = 0;
    if (dir->entries.count)
        return;
    map_drop(&dir->entries);
    free(map_remove(&ledger->trees[tree], path, parent_length(path)));
}

static void apply(struct far_ledger *ledger, unsigned tree, const char *path, uint64_t stamp,
                  uint64_t version)
{
    if (tree == RECORD_STRAYS) {
        ledger->has_strays = stamp;
    } else if (tree == RECORD_LISTED) {
        struct far_dir *dir = map_get(&ledger->trees[TREE_WORKSPACE], path);
        if (dir)
            dir->listed = stamp;
    } else if (!stamp) {
        remove_entry(ledger, tree, path);
    } else {
        struct far_entry *entry = add_entry(ledger, tree, path);
        entry->stamp = stamp;
        entry->version = version;
    }
}

/* Returns whether the log is sound, and not much longer than it need be. */
static bool load(struct far_ledger *ledger, const struct buf *log)
{
    struct wire in = wire_from(log->data, log->len);
    size_t records = 0;
    for (; in.left; records++) {
        uint64_t tree = wire_get(&in) - 1;
        const char *path = wire_get_text(&in);
        uint64_t stamp = wire_get(&in), version = wire_get(&in);
        if (in.bad || tree > RECORD_LISTED) {
            ledger->has_strays = true;
            return false;
        }
        apply(ledger, tree, path, stamp, version);
    }
    return records < 2 * (ledger->counts[TREE_WORKSPACE] + ledger->trees[TREE_WORKSPACE].count +
                          SPARE_RECORDS);
}

struct rewriting {
    struct buf *log;
    enum file_tree tree;
};

static void put_entry(void *context, const char *path, const struct far_entry *entry)
{
    const struct rewriting *rewriting = context;
    put_record(rewriting->log, rewriting->tree, path, entry->stamp, entry->version);
}

static int rewrite(struct far_ledger *ledger)
{
    AUTO(buf) struct buf log = { 0 };
    for (unsigned tree = 0; tree < TREES; tree++)
        MAP_EACH (slot, &ledger->trees[tree]) {
            const struct far_dir *dir = slot->value;
            ledger_each_in(slot, put_entry, &(struct rewriting){ &log, tree });
            if (dir->listed)
                put_record(&log, RECORD_LISTED, slot->key, dir->listed, 0);
        }
    put_record(&log, RECORD_STRAYS, "", ledger->has_strays, 0);
    return io_replace_file(ledger->dir, LEDGER_NAME, log.data, log.len, 0600);
}

int ledger_open(int dir, struct far_ledger *out)
{
    AUTO(buf) struct buf log = { 0 };
    *out = (struct far_ledger){ .has_strays = true, .dir = dir };
    int r = io_read_file(dir, LEDGER_NAME, SIZE_MAX, &log);
    if (r >= 0 || r == -ENOENT)
        r = load(out, &log) ? 0 : rewrite(out);
    if (r >= 0)
        r = out->file = io_open(dir, LEDGER_NAME, O_WRONLY | O_CREAT | O_APPEND, 0600);
    return r < 0 ? fail_cause(r, "cannot keep the list of the files") : 0;
}

static void append(struct far_ledger *ledger, const struct buf *records)
{
    if (!ledger->is_cut && io_write(ledger->file, records->data, records->len) < 0)
        ledger->is_cut = true;
}

void ledger_save(struct far_ledger *ledger)
{
    append(ledger, &ledger->unsaved);
    buf_resize(&ledger->unsaved, 0);
}

void ledger_set(struct far_ledger *ledger, enum file_tree tree, const char *path, uint64_t stamp,
                uint64_t version)
{
    put_record(&ledger->unsaved, tree, path, stamp, version);
    apply(ledger, tree, path, stamp, version);
    if (ledger->unsaved.len > UNSAVED_MAX)
        ledger_save(ledger);
}

void ledger_set_listed(struct far_ledger *ledger, const char *dir, uint64_t stamp)
{
    put_record(&ledger->unsaved, RECORD_LISTED, dir, stamp, 0);
    apply(ledger, RECORD_LISTED, dir, stamp, 0);
}

int ledger_note_strays(struct far_ledger *ledger, bool has_strays)
{
    AUTO(buf) struct buf record = { 0 };
    if (ledger->has_strays == has_strays)
        return 0;
    put_record(&record, RECORD_STRAYS, "", has_strays, 0);
    ledger->has_strays = has_strays;
    append(ledger, &record);
    if (has_strays && (ledger->is_cut || fdatasync(ledger->file) < 0))
        return fail_cause(ledger->is_cut ? ENOSPC : errno, "cannot keep the list of the files");
    return 0;
}
