/* A built set, as the directories that a workspace sees. */
#include <zlib.h>

#include "sync/history/pack_builder.h"
#include "sync/model/layout.h"
#include "util/error.h"
#include "util/io.h"

static int put_shelved(const struct shelf *shelf, struct set_id set, const char *from,
                       struct volume *into, const char *dir)
{
    struct stat st;
    if (fstatat(shelf->dir, from, &st, 0) < 0)
        return fail_cause(errno, "cannot read %s/%s", shelf->repo.worktree, from);
    struct attr parent, attr;
    TRY(volume_put_dir(into, dir, &parent));
    attr_from_stat(&st, &attr);
    attr.mode = S_IFREG | 0444;
    attr.number = 0;
    AUTO(buf) struct buf origin = { 0 };
    origin_encode(&(struct origin){ .kind = ORIGIN_SHELVED, .set = set, .path = from }, &origin);
    return volume_import(into, parent.inode, path_name(from), &attr, &origin);
}

static int put_standin(struct volume *into, const char *id, const struct buf *text)
{
    AUTO(buf) struct buf object = { 0 };
    buf_printf(&object, "blob %zu", text->len);
    buf_putc(&object, '\0');
    buf_add(&object, buf_text(text), text->len);
    uLongf len = compressBound(object.len);
    AUTO(mem) Bytef *deflated = xmalloc(len);
    if (compress(deflated, &len, (const Bytef *)object.data, object.len) != Z_OK)
        return fail(ENOMEM, "cannot compress a stand-in");
    AUTO(mem) char *path = xformat("%.2s/%s", id, id + 2);
    return volume_put_file(into, path, S_IFREG | 0444, deflated, len);
}

static int expand_objects(const struct shelf *shelf, struct set_id id, const struct set *set,
                          struct volume *into)
{
    static const char *const endings[] = { "pack", "idx" };
    VEC_EACH (pack, &set->packs) {
        for (size_t i = 0; i < COUNT(endings); i++) {
            AUTO(mem) char *from = xformat(SHELF_PACKS "/%s.%s", *pack, endings[i]);
            TRY(put_shelved(shelf, id, from, into, "pack"));
        }
        /* This tells git that what the pack refers to and lacks can be fetched. */
        AUTO(mem) char *promise = xformat("pack/%s.promisor", *pack);
        if (set->spec.partial)
            TRY(volume_put_file(into, promise, S_IFREG | 0444, "", 0));
    }
    MAP_EACH (slot, &set->texts)
        TRY(put_standin(into, slot->key, slot->value));
    AUTO(buf) struct buf list = { 0 };
    standins_encode(&set->standins, &list);
    return volume_put_file(into, LAYOUT_STANDINS, S_IFREG | 0444, list.data, list.len);
}

int shelves_expand(int store, const struct origin *origin, struct volume *into)
{
    AUTO(shelf) struct shelf shelf = SHELF_CLOSED;
    AUTO(set) struct set set = { 0 };
    TRY(shelf_open(store, origin->set.shelf, &shelf));
    TRY(shelf_read_set(&shelf, set_name(origin->set.set).text, &set));
    if (origin->kind == ORIGIN_OBJECTS)
        return expand_objects(&shelf, origin->set, &set, into);
    VEC_EACH (oid, &set.lfs) {
        AUTO(mem) char *from = path_join("lfs", *oid);
        AUTO(mem) char *dir = xformat("%.2s/%.2s", *oid, *oid + MIN(2, strlen(*oid)));
        TRY(put_shelved(&shelf, origin->set, from, into, dir));
    }
    return 0;
}
