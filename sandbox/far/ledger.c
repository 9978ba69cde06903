#include "sandbox/far/ledger.h"

#include "util/error.h"
#include "util/io.h"

#define LEDGER_NAME "ledger"

enum {
    RECORD_STRAYS = TREES, /* in the place of a tree */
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

static void apply(struct far_ledger *ledger, unsigned tree, const char *path, uint64_t stamp,
                  uint64_t version)
{
    if (tree == RECORD_STRAYS) {
        ledger->has_strays = stamp;
    } else if (!stamp) {
        free(map_remove(&ledger->trees[tree], path, strlen(path)));
    } else {
        struct map_slot *slot = map_insert(&ledger->trees[tree], path, strlen(path));
        struct far_entry *entry = slot->value = slot->value ?: xcalloc(1, sizeof *entry);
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
        if (in.bad || tree > RECORD_STRAYS) {
            ledger->has_strays = true;
            return false;
        }
        apply(ledger, tree, path, stamp, version);
    }
    return records < 2 * (ledger->trees[TREE_WORKSPACE].count + SPARE_RECORDS);
}

static int rewrite(struct far_ledger *ledger)
{
    AUTO(buf) struct buf log = { 0 };
    for (unsigned tree = 0; tree < TREES; tree++)
        MAP_EACH (slot, &ledger->trees[tree]) {
            const struct far_entry *entry = slot->value;
            put_record(&log, tree, slot->key, entry->stamp, entry->version);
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
