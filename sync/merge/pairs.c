#include "sync/merge/pairs.h"

#include "sync/diff/changeset.h"
#include "util/error.h"
#include "util/text.h"

static struct attr as_file(const struct plan *plan, const struct attr *attr)
{
    bool counts = S_ISREG(attr->mode) || S_ISLNK(attr->mode) ||
                  (plan->flags & PLAN_EXACT && !S_ISDIR(attr->mode));
    return counts ? *attr : (struct attr){ 0 };
}

int pair_same(const struct plan *plan, const struct pair *pair, enum side a, enum side b)
{
    const struct attr *in_a = &pair->sides[a].attr, *in_b = &pair->sides[b].attr;
    uint32_t counted = plan->flags & PLAN_EXACT ? ALLPERMS : S_IXUSR;
    if (!S_ISLNK(in_a->mode) && (in_a->mode ^ in_b->mode) & counted)
        return 0;
    int same = view_same_probed(plan->views[a], in_a, plan->views[b], in_b);
    return same == -ESTALE ? 0 : same;
}

static int add_change(const struct plan *plan, const struct change *change, struct pairs *pairs)
{
    if (!pathspec_matches(plan->pathspec, change->path) ||
        (plan->only && !map_has(plan->only, change->path)))
        return 0;
    if (S_ISDIR(change->before.mode) || S_ISDIR(change->after.mode))
        VEC_PUSH(&pairs->dirs, change);
    struct pair pair = { .path = change->path };
    for (int side = 0; side < SIDES; side++)
        pair.sides[side].path = change->path;
    pair.sides[SIDE_BASE].attr = as_file(plan, &change->before);
    pair.sides[SIDE_THEIRS].attr = as_file(plan, &change->after);
    int same = pair_same(plan, &pair, SIDE_BASE, SIDE_THEIRS);
    if (same)
        return MIN(same, 0);
    TRY(view_probe_file(plan->views[SIDE_OURS], change->path, &pair.sides[SIDE_OURS].attr));
    VEC_PUSH(pairs, pair);
    return 0;
}

/* 1 if a rename could matter: one side no longer has the file, and the other has touched it. */
static int may_have_moved(const struct plan *plan, const struct pair *pair)
{
    if (!pair->sides[SIDE_BASE].attr.inode)
        return 0;
    if (!pair->sides[SIDE_OURS].attr.inode)
        return 1;
    if (pair->sides[SIDE_THEIRS].attr.inode)
        return 0;
    int same = pair_same(plan, pair, SIDE_BASE, SIDE_OURS);
    return same < 0 ? same : !same;
}

/* What each side renamed, found when first asked for. */
struct renames {
    bool found[SIDES];
    struct map targets[SIDES]; /* from the base's path to the side's */
};

static void renames_drop(struct renames *renames)
{
    for (int side = 0; side < SIDES; side++)
        map_drop(&renames->targets[side]);
}

static int find_renames(const struct plan *plan, enum side side, struct pairs *pairs,
                        struct map *targets)
{
    AUTO(changeset) struct changeset set = { 0 };
    TRY(changeset_make(&(struct changeset_request){ .checkout = plan->checkout,
                                                    .before = plan->views[SIDE_BASE],
                                                    .after = plan->views[side],
                                                    .flags = CHANGESET_RENAMES },
                       &set));
    VEC_EACH (delta, &set) {
        /* As in git's merges: that two files are empty says nothing of where one went. */
        if (!delta->from || !delta->before.size)
            continue;
        /* A rename that not every git sees is not worth a conflict with a deletion. */
        struct attr other = { .inode = 1 };
        TRY(delta->faint ? view_probe_file(plan->views[side == SIDE_OURS ? SIDE_THEIRS : SIDE_OURS],
                                           delta->from, &other)
                         : 0);
        if (!other.inode)
            continue;
        strings_add(&pairs->renamed, delta->path);
        map_put(targets, delta->from, pairs->renamed.items[pairs->renamed.count - 1]);
    }
    return 0;
}

/* Points one side of the pair at the name that it gave the file. Returns 1 if there is one. */
static int follow(const struct plan *plan, enum side side, struct renames *renames,
                  struct pairs *pairs, struct pair *pair)
{
    struct version *version = &pair->sides[side];
    if (version->attr.inode)
        return 0;
    if (!renames->found[side])
        TRY(find_renames(plan, side, pairs, &renames->targets[side]));
    renames->found[side] = true;
    const char *target = map_get(&renames->targets[side], version->path);
    if (!target || (side == SIDE_THEIRS && !pathspec_matches(plan->pathspec, target)))
        return 0;
    version->path = target;
    TRY(view_probe_file(plan->views[side], target, &version->attr));
    return 1;
}

static int follow_pair(const struct plan *plan, struct renames *renames, struct pairs *pairs,
                       struct pair *pair)
{
    int ours = follow(plan, SIDE_OURS, renames, pairs, pair);
    TRY(ours);
    int theirs = follow(plan, SIDE_THEIRS, renames, pairs, pair);
    TRY(theirs);
    const struct version *our = &pair->sides[SIDE_OURS], *their = &pair->sides[SIDE_THEIRS];
    const char *const *labels = plan->labels;
    pair->path = theirs ? their->path : our->path;
    struct attr rival = { 0 };
    if (ours && !theirs)
        TRY(view_probe_file(plan->views[SIDE_THEIRS], our->path, &rival));
    if (ours && theirs && !text_equal(our->path, their->path))
        pair->dispute = xformat("renamed to %s in %s, and to %s in %s", our->path,
                                labels[SIDE_OURS], their->path, labels[SIDE_THEIRS]);
    else if (ours && !their->attr.inode)
        pair->dispute = xformat("renamed to %s in %s, and deleted in %s", our->path,
                                labels[SIDE_OURS], labels[SIDE_THEIRS]);
    else if (theirs && !our->attr.inode)
        pair->dispute = xformat("deleted in %s, and renamed to %s in %s", labels[SIDE_OURS],
                                their->path, labels[SIDE_THEIRS]);
    else if (rival.inode)
        pair->dispute = xformat("renamed to %s in %s, where %s has another file", our->path,
                                labels[SIDE_OURS], labels[SIDE_THEIRS]);
    return 0;
}

static int follow_renames(const struct plan *plan, struct pairs *pairs)
{
    AUTO(renames) struct renames renames = { 0 };
    AUTO(map) struct map taken = { 0 };
    VEC_EACH (pair, pairs) {
        int moved = may_have_moved(plan, pair);
        TRY(moved);
        if (moved)
            TRY(follow_pair(plan, &renames, pairs, pair));
        if (pair->sides[SIDE_THEIRS].path != pair->sides[SIDE_BASE].path)
            map_put(&taken, pair->sides[SIDE_THEIRS].path, NULL);
    }
    /* The new name of a file that was followed is no addition of its own. */
    size_t kept = 0;
    VEC_EACH (pair, pairs)
        if (pair->sides[SIDE_BASE].attr.inode || !map_has(&taken, pair->path))
            pairs->items[kept++] = *pair;
    pairs->count = kept;
    return 0;
}

int pairs_find(const struct plan *plan, struct pairs *out)
{
    TRY(view_changes(plan->views[SIDE_BASE], plan->views[SIDE_THEIRS], 0, &out->changes));
    VEC_EACH (change, &out->changes)
        TRY(add_change(plan, change, out));
    return follow_renames(plan, out);
}

void pairs_drop(struct pairs *pairs)
{
    VEC_FREE(pairs, pair, free(pair->dispute));
    free(pairs->dirs.items);
    changes_drop(&pairs->changes);
    strings_drop(&pairs->renamed);
}
