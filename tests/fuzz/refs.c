/* Any bytes as the files in which an agent's .git keeps its refs. */
#include "sync/git/refs.h"
#include "sync/git/reftable.h"
#include "tests/fuzz/fuzz.h"
#include "util/text.h"

enum {
    REFS_MAX = 100
};

/* The input's parts, cut at NULs, are packed-refs and then each loose ref that is asked for. */
struct files {
    struct strings parts;
    size_t next;
};

static int read_next(void *context, const char *name, struct buf *out)
{
    struct files *files = context;
    assert(text_equal(name, "HEAD") || ref_name_valid(name));
    if (++files->next >= files->parts.count)
        return -ENOENT;
    buf_puts(out, files->parts.items[files->next]);
    return 0;
}

/* What parses is written out as the same refs, as an update does. */
static void check_packed(const struct refs *packed)
{
    AUTO(buf) struct buf text = { 0 };
    AUTO(refs) struct refs again = { 0 };
    VEC_EACH (ref, packed)
        buf_printf(&text, "%s %s\n", ref->id.hex, ref->name);
    if (!refs_parse_packed(&text, &again) || again.count != packed->count)
        abort();
    for (size_t i = 0; i < again.count; i++)
        assert(text_equal(again.items[i].name, packed->items[i].name) &&
               oid_equal(&again.items[i].id, &packed->items[i].id));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(buf) struct buf bytes = { 0 };
    AUTO(buf) struct buf branch = { 0 };
    AUTO(refs) struct refs log = { 0 };
    AUTO(refs) struct refs packed = { 0 };
    buf_add(&bytes, data, size);
    refs_parse_log(&bytes, &log);
    VEC_EACH (entry, &log)
        assert(oid_set(&entry->id));

    struct oid head;
    AUTO(reftable) struct reftable tables = { 0 };
    if (reftable_add(&tables, &bytes, REFS_MAX)) {
        assert(tables.refs.count <= REFS_MAX);
        refs_resolve_head(reftable_read, &tables, &packed, &branch, &head);
        buf_resize(&branch, 0);
    }

    struct files files = { 0 };
    strings_split(&files.parts, bytes.data, bytes.len, '\0');
    buf_resize(&bytes, strlen(bytes.data));
    if (refs_parse_packed(&bytes, &packed))
        check_packed(&packed);
    if (refs_resolve_head(read_next, &files, &packed, &branch, &head) == 0)
        assert(branch.len ? ref_name_valid(branch.data) : oid_set(&head));
    strings_drop(&files.parts);
    return 0;
}
