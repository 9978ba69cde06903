#include "sync/gitdir/repo_pair.h"

#include "util/error.h"
#include "util/text.h"

int repo_pair_read(struct view *scan, const struct scan_layout_checkout *checkout, struct view *now,
                   struct repo_pair *out)
{
    *out = (struct repo_pair){ .checkout = checkout, .now = now };
    oid_parse(checkout->head, &out->start);
    TRY(gitdir_read(scan, checkout->prefix, &out->inherited));
    int r = gitdir_read(now, checkout->prefix, &out->dir);
    if (r == -ENOENT)
        gitdir_drop(&out->dir);
    else
        TRY(r);
    out->head = out->dir.path ? out->dir.head : out->start;
    return 0;
}

/* The host may have rewritten and pruned the history that the workspace was given. */
static int borrow_packs(struct repo_pair *pair, const struct repo *top)
{
    struct object_info info;
    if (oid_set(&pair->start) && object_stat(&pair->q.objects, pair->start.hex, &info) < 0) {
        AUTO(mem) char *alternate = layout_alternate(pair->checkout);
        AUTO(entries) struct entries packed = { 0 };
        TRY(view_list(pair->inherited.view, alternate, &packed));
    }
    AUTO(mem) char *objects = layout_packs(top->store, pair->checkout);
    AUTO(mem) char *packs = path_join(objects, "pack");
    return access(packs, F_OK) == 0 ? quarantine_borrow(&pair->q, "borrowed/pack", packs) : 0;
}

int repo_pair_open(struct repo_pair *pair, const struct repo *top)
{
    const char *prefix = pair->checkout->prefix;
    int found = *prefix ? repo_find_nested(top, prefix, &pair->nested) : 1;
    if (found <= 0)
        return found
                   ?: fail(ENOENT,
                           "%s/%s is no longer a checkout; run 'git submodule update --init'",
                           top->worktree, prefix);
    pair->repo = *prefix ? &pair->nested : top;
    TRY(quarantine_open(pair->repo, &pair->q));
    if (pair->dir.path)
        TRY(gitdir_import_objects(&pair->q, &pair->dir));
    return borrow_packs(pair, top);
}

void repo_pair_drop(struct repo_pair *pair)
{
    quarantine_drop(&pair->q);
    gitdir_drop(&pair->inherited);
    gitdir_drop(&pair->dir);
    repo_drop(&pair->nested);
    free(pair->lfs);
}

char *repo_pair_path(const struct repo_pair *pair, const char *path)
{
    return path_join(pair->checkout->prefix, path);
}

int repo_pair_exclude_inherited(struct repo_pair *pair, struct buf *revs)
{
    revs_add(revs, &pair->start, true);
    VEC_EACH (ref, &pair->inherited.refs) {
        struct object_info info;
        int r = object_stat(&pair->q.objects, ref->id.hex, &info);
        if (r == 0)
            revs_add(revs, &ref->id, true);
        else if (r != -ENOENT)
            return r;
    }
    return 0;
}

int repo_pair_give(struct repo_pair *pair, const struct refs *objects,
                   int (*put)(const void *context, const char *path, const struct buf *bytes),
                   const void *context)
{
    AUTO(buf) struct buf pack = { 0 };
    TRY(quarantine_pack(&pair->q, objects, &pack));
    for (const char *const *suffix = ARGV("pack", "idx"); pack.len && *suffix; suffix++) {
        AUTO(buf) struct buf bytes = { 0 };
        AUTO(mem)
        char *path = xformat("%s/objects/pack/%s.%s", pair->dir.common, pack.data, *suffix);
        TRY(quarantine_read_pack(&pair->q, pack.data, *suffix, &bytes));
        TRY(put(context, path, &bytes));
    }
    return 0;
}
