#include "sync/merge/bases.h"

#include "client/workspace.h"
#include "sync/base/footing.h"

int base_take_back(struct checkout *checkout, struct pathspec *pathspec, struct view *before,
                   struct view *after, struct view **base)
{
    int unmoved = pathspec ? 0 : view_same_files(after, *base);
    TRY(unmoved);
    AUTO(view) struct view *result = NULL;
    AUTO(findings) struct findings findings = { 0 };
    struct plan plan = { .checkout = checkout,
                         .views = { after, *base, before },
                         .labels = { "", "", "" },
                         .pathspec = pathspec,
                         .flags = PLAN_EXACT,
                         .findings = &findings };
    TRY(unmoved ? view_copy(before, &result) : plan_make(&plan, &result));
    /* An older base is always safe: the next merge finds the same change on both sides. */
    VEC_EACH (finding, &findings)
        TRY(view_mirror(result, finding->path, before));
    TRY(pathspec ? 0 : footings_copy(result, before));
    view_replace(base, TAKE(result));
    return 0;
}

static int find_agreed(struct view *old, struct view *one, struct view *other, struct map *out)
{
    AUTO(changes) struct changes moved = { 0 };
    AUTO(changes) struct changes apart = { 0 };
    TRY(view_changes(old, one, 0, &moved));
    if (moved.count)
        TRY(view_changes(one, other, 0, &apart));
    VEC_EACH (change, &moved)
        map_put(out, change->path, NULL);
    VEC_EACH (change, &apart) {
        if (!map_has(out, change->path))
            continue;
        int same = view_change_is_none(one, other, change);
        TRY(same);
        if (!same)
            map_remove(out, change->path, strlen(change->path));
    }
    return 0;
}

int base_catch_up(struct checkout *checkout, struct view *one, struct view *other,
                  struct view **common)
{
    AUTO(view) struct view *old = NULL;
    AUTO(view) struct view *base = NULL;
    AUTO(view) struct view *other_base = NULL;
    TRY(view_probe_link(*common, LINK_BASE, &old));
    if (!old)
        TRY(view_copy(*common, &old));
    TRY(view_probe_link(one, LINK_BASE, &base));
    TRY(view_probe_link(other, LINK_BASE, &other_base));
    AUTO(map) struct map agreed = { 0 };
    if (base && other_base)
        TRY(find_agreed(old, base, other_base, &agreed));

    /* Where this conflicts the older file stays, which is safe. */
    AUTO(findings) struct findings unused = { 0 };
    struct plan plan = { .checkout = checkout,
                         .views = { old, *common, base },
                         .labels = { "", "", "" },
                         .only = &agreed,
                         .findings = &unused };
    if (agreed.count) {
        struct view *next;
        TRY(plan_make(&plan, &next));
        view_replace(common, next);
        plan.views[SIDE_OURS] = old;
        TRY(plan_make(&plan, &next));
        view_replace(&old, next);
    }
    return view_set_link(*common, LINK_BASE, old);
}
