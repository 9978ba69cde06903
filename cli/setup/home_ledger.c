#include "cli/setup/home_ledger.h"

#include <sys/file.h>

#include "util/error.h"
#include "util/io.h"
#include "util/wire.h"

enum {
    LEDGER_LIMIT = 256 << 20,
};

int ledger_open(const char *path, struct ledger *out)
{
    out->file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (out->file < 0 || TEMP_FAILURE_RETRY(flock(out->file, LOCK_EX)) < 0)
        return fail_cause(errno, "cannot lock %s", path);
    int r = io_read_all(out->file, LEDGER_LIMIT, &out->bytes);
    if (r < 0)
        return fail_cause(r, "cannot read %s", path);
    for (struct wire in = wire_from(out->bytes.data, out->bytes.len);;) {
        struct ledger_entry entry = { wire_get_text(&in) };
        entry.stamp = wire_get(&in);
        entry.digest = wire_get(&in);
        entry.keys = wire_get_text(&in);
        if (in.bad)
            break;
        VEC_PUSH(&out->entries, entry);
    }
    VEC_EACH (entry, &out->entries)
        map_put(&out->by_path, entry->path, entry);
    return 0;
}

void ledger_put(struct buf *bytes, const struct ledger_entry *entry)
{
    wire_put_text(bytes, entry->path);
    wire_put(bytes, entry->stamp);
    wire_put(bytes, entry->digest);
    wire_put_text(bytes, entry->keys);
}

/* Nothing is synced: a file that the ledger has forgotten counts as the agent's, and is kept. */
int ledger_save(const struct ledger *ledger, const struct buf *bytes)
{
    if (buf_equal(&ledger->bytes, bytes))
        return 0;
    int r = ftruncate(ledger->file, 0) < 0 ? fail_bare(errno)
                                           : io_pwrite(ledger->file, bytes->data, bytes->len, 0);
    return r < 0 ? fail_cause(r, "cannot note what was put into the sandbox's home") : 0;
}

void ledger_drop(struct ledger *ledger)
{
    fd_drop(&ledger->file);
    buf_drop(&ledger->bytes);
    free(ledger->entries.items);
    map_drop(&ledger->by_path);
}
