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

/* The shared packs are whole once their directory has been read. */
static int await_packs(struct repo_pair *pair)
{
    AUTO(mem) char *alternate = layout_alternate(pair->checkout);
    AUTO(entries) struct entries packed = { 0 };
    return view_list(pair->inherited.view, alternate, &packed);
}

static int borrow_packs(struct repo_pair *pair)
{
    AUTO(mem) char *objects = layout_packs(pair->repo->store, pair->checkout);
    AUTO(mem) char *packs = path_join(objects, "pack");
    if (pair->has_packs || access(packs, F_OK) < 0)
        return 0;
    pair->has_packs = true;
    return quarantine_borrow(&pair->q, "borrowed/pack", packs);
}

int repo_pair_confine(struct repo_pair *pair)
{
    TRY(await_packs(pair));
    TRY(borrow_packs(pair));
    return quarantine_show_host(&pair->q, false);
}

int repo_pair_missing(const struct repo *top, const char *prefix)
{
    return fail(ENOENT, "%s/%s is no longer a checkout; run 'git submodule update --init'",
                top->worktree, prefix);
}

int repo_pair_open(struct repo_pair *pair, const struct repo *top)
{
    if (pair->q.dir.path)
        return 0;
    const char *prefix = pair->checkout->prefix;
    int found = *prefix ? repo_find_nested(top, prefix, &pair->nested) : 1;
    if (found <= 0)
        return found ?: repo_pair_missing(top, prefix);
    pair->repo = *prefix ? &pair->nested : top;
    TRY(quarantine_open(pair->repo, &pair->q));
    if (pair->dir.path)
        TRY(gitdir_import_objects(&pair->q, &pair->dir));
    /* The host may have rewritten and pruned the history that the workspace was given. */
    struct object_info info;
    if (oid_set(&pair->start) && object_stat(&pair->q.objects, pair->start.hex, &info) < 0)
        TRY(await_packs(pair));
    return borrow_packs(pair);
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

int repo_pair_expect(const struct repo_pair *pair, struct checkout *checkout,
                     const struct tree_edits *edits)
{
    AUTO(strings) struct strings paths = { 0 };
    VEC_EACH (edit, edits)
        if (tree_path_valid(edit->path))
            strings_adopt(&paths, repo_pair_path(pair, edit->path));
    return checkout_expect(checkout, &paths);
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
