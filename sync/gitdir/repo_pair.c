#include "sync/gitdir/repo_pair.h"

#include "sync/gitdir/update_gitdir.h"
#include "util/error.h"
#include "util/text.h"

int layout_of(struct view *scan, struct scan_layout *out)
{
    AUTO(buf) struct buf note = { 0 };
    TRY(view_note(scan, NOTE_CHECKOUTS, &note));
    TRY(layout_decode(&note, out));
    return out->count ? 0 : fail(EIO, "the scan lists no checkout; run 'wsfs fsck'");
}

const struct scan_layout_checkout *layout_owner(const struct scan_layout *layout, const char *path)
{
    const struct scan_layout_checkout *owner = layout->items;
    VEC_EACH (checkout, layout)
        if (path_within(path, checkout->prefix) && !text_equal(path, checkout->prefix))
            owner = checkout;
    return owner;
}

static int find_scan(struct view *workspace, struct view **out)
{
    int r = view_link(workspace, LINK_INHERITED, out);
    if (r != -ENOENT)
        return r;
    TRY(view_link(workspace, LINK_FORKED_FROM, out));
    for (;;) {
        struct view *earlier = NULL;
        if ((r = view_link(*out, LINK_FORKED_FROM, &earlier)) < 0)
            return r == -ENOENT ? 0 : r;
        view_free(*out);
        *out = earlier;
    }
}

int inherited_scan_load(struct view *workspace, struct inherited_scan *out)
{
    *out = (struct inherited_scan){ 0 };
    TRY(find_scan(workspace, &out->scan));
    return layout_of(out->scan, &out->layout);
}

void inherited_scan_drop(struct inherited_scan *inherited)
{
    view_drop(&inherited->scan);
    scan_layout_drop(&inherited->layout);
    *inherited = (struct inherited_scan){ 0 };
}

int repo_pair_read(struct view *scan, const struct scan_layout_checkout *checkout, struct view *now,
                   struct repo_pair *out)
{
    *out = (struct repo_pair){ .checkout = checkout };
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

static int find_nested(struct repo_pair *pair, const struct repo *top)
{
    AUTO(mem) char *path = path_join(top->worktree, pair->checkout->prefix);
    AUTO(strings) struct strings env = { 0 };
    env_copy(&env, top->env.items);
    env_set(&env, "GIT_DIR", NULL);
    env_set(&env, "GIT_WORK_TREE", NULL);
    if (repo_find(path, env.items, &pair->nested) < 0 || !text_equal(pair->nested.worktree, path))
        return fail(ENOENT, "%s is no longer a checkout; run 'git submodule update --init'", path);
    pair->repo = &pair->nested;
    return 0;
}

/* The host may have rewritten and pruned the history that the workspace was given. */
static int borrow_packs(struct repo_pair *pair, const struct repo *top)
{
    struct object_info info;
    if (oid_set(&pair->start) && quarantine_stat(&pair->q, pair->start.hex, &info) < 0) {
        AUTO(mem) char *alternate = layout_alternate(pair->checkout);
        AUTO(entries) struct entries packed = { 0 };
        TRY(view_list(pair->inherited.view, alternate, &packed));
    }
    AUTO(mem) char *objects = layout_packs(top->store, pair->checkout);
    AUTO(mem) char *packs = path_join(objects, "pack");
    return access(packs, F_OK) == 0 ? quarantine_borrow(&pair->q, packs) : 0;
}

int repo_pair_open(struct repo_pair *pair, const struct repo *top)
{
    pair->repo = top;
    if (*pair->checkout->prefix)
        TRY(find_nested(pair, top));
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
}

char *repo_pair_path(const struct repo_pair *pair, const char *path)
{
    return path_join(pair->checkout->prefix, path);
}

const char *repo_pair_inner(const struct repo_pair *pair, const char *path)
{
    size_t len = strlen(pair->checkout->prefix);
    return path + (len ? len + 1 : 0);
}

int repo_pair_exclude_inherited(struct repo_pair *pair, struct buf *revs)
{
    revs_add(revs, &pair->start, true);
    VEC_EACH (ref, &pair->inherited.refs) {
        struct object_info info;
        int r = quarantine_stat(&pair->q, ref->id.hex, &info);
        if (r == 0)
            revs_add(revs, &ref->id, true);
        else if (r != -ENOENT)
            return r;
    }
    return 0;
}
