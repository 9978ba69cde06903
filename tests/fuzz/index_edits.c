/* Any bytes as an agent's index, which an update then edits: the result parses, and has the edits.
 */
#include "sync/git/index.h"
#include "tests/fuzz/fuzz.h"

static bool skip_all(UNUSED void *context, UNUSED const struct tree_edit *edit)
{
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(buf) struct buf file = { 0 };
    AUTO(dircache) struct dircache index = { 0 };
    AUTO(dircache) struct dircache again = { 0 };
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    buf_add(&file, data, size);
    if (dircache_parse(&file, OID_SHA1, &index) < 0)
        return 0;
    struct oid id = oid_of(OID_SHA1, "blob", NULL);
    tree_edits_add(&edits, "src/new", S_IFREG | 0644, &id);
    if (index.count && strcmp(index.items->path, "src/new") != 0)
        tree_edits_add(&edits, index.items->path, 0, NULL);
    if (dircache_apply(&index, &edits, skip_all, NULL) < 0)
        return 0;
    if (dircache_encode(&index, NULL, NULL, &file) < 0 ||
        dircache_parse(&file, OID_SHA1, &again) < 0)
        abort();
    VEC_EACH (edit, &edits) {
        struct oid found = dircache_find_oid(&again, edit->path);
        assert(oid_equal(&found, &edit->id) && dircache_skips(&again, edit->path) == !!edit->mode);
    }
    return 0;
}
