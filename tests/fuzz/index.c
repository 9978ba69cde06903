/* Any bytes as git's index: whatever parses is written out as the same entries. */
#include "sync/git/index.h"
#include "sync/git/untracked_cache.h"
#include "tests/fuzz/fuzz.h"
#include "util/text.h"

enum {
    ID_LEN = 20
};

static void check_object(void *context, const uint8_t *id, UNUSED const char *path,
                         UNUSED bool is_tree)
{
    const struct buf *file = context;
    assert((const char *)id >= file->data && (const char *)id + ID_LEN <= file->data + file->len);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(buf) struct buf file = { 0 };
    AUTO(dircache) struct dircache index = { 0 };
    AUTO(dircache) struct dircache again = { 0 };
    buf_add(&file, data, size);
    if (dircache_parse(&file, ID_LEN, &index) < 0)
        return 0;
    dircache_cover(&index, check_object, &index.data);
    AUTO(buf) struct buf untracked = { 0 };
    untracked_cache_encode(&index, &untracked);
    if (dircache_encode(&index, "token", &untracked, &file) < 0 ||
        dircache_parse(&file, ID_LEN, &again) < 0)
        abort();
    assert(again.count == index.count && again.trees_len == index.trees_len);
    for (size_t i = 0; i < index.count; i++) {
        const struct dircache_entry *a = &index.items[i], *b = &again.items[i];
        assert(text_equal(a->path, b->path) && a->flags == b->flags);
        assert(memcmp(a->fields, b->fields, dircache_id(a) + ID_LEN - a->fields) == 0);
    }
    return 0;
}
