/* A built set, as the directories that a workspace sees. */

#include "sync/git/objects.h"
#include "sync/history/pack_builder.h"
#include "sync/model/layout.h"
#include "util/error.h"
#include "util/io.h"

static int put_packed(const struct pack_repo *pack_repo, struct pack_set_id set, const char *from,
                      struct volume *into, const char *dir)
{
    struct stat st;
    if (fstatat(pack_repo->dir, from, &st, 0) < 0)
        return fail_cause(errno, "cannot read %s/%s", pack_repo->repo.worktree, from);
    struct attr parent, attr;
    TRY(volume_put_dir(into, dir, &parent));
    attr_from_stat(&st, &attr);
    attr.mode = S_IFREG | 0444;
    attr.number = 0;
    AUTO(buf) struct buf origin = { 0 };
    origin_encode(&(struct origin){ .kind = ORIGIN_PACKED, .set = set, .path = from }, &origin);
    return volume_import(into, parent.inode, path_name(from), &attr, &origin);
}

static int put_standin(struct volume *into, const char *id, const struct buf *text)
{
    AUTO(buf) struct buf object = { 0 };
    TRY(object_deflate("blob", text, &object));
    AUTO(mem) char *path = xformat("%.2s/%s", id, id + 2);
    return volume_put_file(into, path, S_IFREG | 0444, object.data, object.len);
}

static int expand_objects(const struct pack_repo *pack_repo, struct pack_set_id id,
                          const struct pack_set *set, struct volume *into)
{
    static const char *const endings[] = { "pack", "idx" };
    VEC_EACH (pack, &set->packs) {
        for (size_t i = 0; i < COUNT(endings); i++) {
            AUTO(mem) char *from = xformat(PACK_REPO_PACKS "/%s.%s", *pack, endings[i]);
            TRY(put_packed(pack_repo, id, from, into, "pack"));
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

int pack_builder_expand(int store, const struct origin *origin, struct volume *into)
{
    AUTO(pack_repo) struct pack_repo pack_repo = PACK_REPO_CLOSED;
    AUTO(pack_set) struct pack_set set = { 0 };
    TRY(pack_repo_open(store, origin->set.pack_repo, &pack_repo));
    TRY(pack_repo_read_set(&pack_repo, pack_set_name(origin->set.set).text, &set));
    if (origin->kind == ORIGIN_OBJECTS)
        return expand_objects(&pack_repo, origin->set, &set, into);
    VEC_EACH (oid, &set.lfs) {
        AUTO(mem) char *from = path_join("lfs", *oid);
        AUTO(mem) char *dir = xformat("%.2s/%.2s", *oid, *oid + MIN(2, strlen(*oid)));
        TRY(put_packed(&pack_repo, origin->set, from, into, dir));
    }
    return 0;
}
