/* A plan decides each pair by itself, and takes out of the result what must go. Only then does it
 * put files in, so that a file can take the place of a directory, and the other way round. */
#include "sync/merge/plan.h"

#include "sync/diff/work_rules.h"
#include "sync/merge/moved_dirs.h"
#include "sync/merge/pairs.h"
#include "util/error.h"
#include "util/text.h"

/* A file on its way into the result: one side's, or else `text`. */
struct placement {
    const char *path;
    struct view *source;
    const char *source_path;
    struct attr attr; /* the source's */
    struct buf text;
    uint32_t mode;
    bool replaces; /* ours at this path; anything else that is there is in the way */
    bool beside;   /* goes next to the path in any case */
};

struct planner {
    const struct plan *plan;
    const struct pairs *pairs;
    bool has_attributes;
    struct work_rules *rules; /* of ours */
    struct view *result;
    VEC(struct placement) placements;
    struct strings removed;
    mode_t umask;
};

static void planner_drop(struct planner *planner)
{
    VEC_FREE(&planner->placements, placement, buf_drop(&placement->text));
    strings_drop(&planner->removed);
    view_drop(&planner->result);
    work_rules_drop(&planner->rules);
}

static uint32_t merged_mode(const struct planner *planner, const struct pair *pair)
{
    uint32_t base = pair->sides[SIDE_BASE].attr.mode, ours = pair->sides[SIDE_OURS].attr.mode,
             theirs = pair->sides[SIDE_THEIRS].attr.mode;
    bool exact = planner->plan->flags & PLAN_EXACT;
    if (!S_ISREG(theirs) || (exact && !S_ISREG(ours)))
        return theirs;
    if (!S_ISREG(ours))
        return S_IFREG | (theirs & ACCESSPERMS & ~planner->umask) | S_IRUSR;
    uint32_t changed = theirs ^ (S_ISREG(base) ? base : ours & ~0111U);
    if (exact)
        return (ours & ~changed) | (theirs & changed);
    if (!(changed & S_IXUSR))
        return ours;
    return theirs & S_IXUSR ? ours | S_IXUSR | (ours & 0444) >> 2 : ours & ~0111U;
}

static int remove_ours(struct planner *planner, const struct pair *pair)
{
    const struct version *ours = &pair->sides[SIDE_OURS];
    if (!ours->attr.inode)
        return 0;
    strings_add(&planner->removed, ours->path);
    return view_remove(planner->result, ours->path);
}

static struct placement placement_of(const struct planner *planner, const struct pair *pair,
                                     enum side side)
{
    const struct version *ours = &pair->sides[SIDE_OURS];
    return (struct placement){ .path = pair->path,
                               .source = planner->plan->views[side],
                               .source_path = pair->sides[side].path,
                               .attr = pair->sides[side].attr,
                               .mode =
                                   pair->only_moves ? ours->attr.mode : merged_mode(planner, pair),
                               .replaces = ours->attr.inode && text_equal(ours->path, pair->path) };
}

/* 1 if the file can be read. If not it says so, and the pair stays as it is in ours. */
static int still_kept(const struct plan *plan, const struct pair *pair, enum side side)
{
    const struct attr *attr = &pair->sides[side].attr;
    if (!S_ISREG(attr->mode) || !attr->size)
        return 1;
    char byte;
    ssize_t n = view_pread(plan->views[side], attr->inode, 0, &byte, 1);
    if (n >= 0 && attr->size > 1)
        n = view_pread(plan->views[side], attr->inode, attr->size - 1, &byte, 1);
    if (n != -ESTALE)
        return n < 0 ? (int)n : 1;
    findings_add(plan->findings, FINDING_LEFT_OUT, pair->path, "%s",
                 attr->marks & MARK_BORROWED
                     ? "it was only borrowed from the repository, and has changed there since"
                     : "its old contents are no longer kept, as it is ignored; build it again");
    return 0;
}

/* The pair's result is one side's contents, with the merged mode. */
static int take(struct planner *planner, const struct pair *pair, enum side side)
{
    if (!pair->sides[side].attr.inode)
        return remove_ours(planner, pair);
    struct placement placement = placement_of(planner, pair, side);
    if (side == SIDE_OURS && placement.replaces && placement.mode == placement.attr.mode)
        return 0;
    if (side == SIDE_THEIRS && planner->plan->flags & PLAN_EXACT) {
        int kept = still_kept(planner->plan, pair, side);
        if (kept <= 0)
            return kept;
    }
    VEC_PUSH(&planner->placements, placement);
    return placement.replaces ? 0 : remove_ours(planner, pair);
}

/* Ours stays. With markers, theirs comes in too: beside ours, if their paths are the same. */
static void conflict(struct planner *planner, const struct pair *pair, const char *reason)
{
    const struct plan *plan = planner->plan;
    const char *path = pair->dispute ? pair->sides[SIDE_BASE].path : pair->path;
    findings_add(plan->findings, FINDING_CONFLICT, path, "%s", reason);
    if (!(plan->flags & PLAN_MARKERS) || !pair->sides[SIDE_THEIRS].attr.inode)
        return;
    struct placement placement = placement_of(planner, pair, SIDE_THEIRS);
    placement.beside = placement.replaces;
    VEC_PUSH(&planner->placements, placement);
}

/* Asks git once, when the first file needs it, about every file that still may. */
static int expect_attributes(struct planner *planner, const struct pair *first)
{
    if (planner->has_attributes)
        return 0;
    planner->has_attributes = true;
    AUTO(strings) struct strings paths = { 0 };
    VEC_EACH (pair, planner->pairs)
        if (pair >= first && pair->sides[SIDE_OURS].attr.inode &&
            pair->sides[SIDE_THEIRS].attr.inode)
            strings_add(&paths, pair->path);
    return checkout_expect(planner->plan->checkout, &paths);
}

static int merge_contents(struct planner *planner, const struct pair *pair)
{
    const struct plan *plan = planner->plan;
    TRY(expect_attributes(planner, pair));
    AUTO(content)
    struct content content = { .path = pair->path,
                               .labels = plan->labels,
                               .ours_wins = plan->flags & PLAN_OURS_WINS };
    for (int side = 0; side < SIDES; side++) {
        const struct version *version = &pair->sides[side];
        if (version->attr.size > CONTENT_MERGE_MAX) {
            AUTO(mem)
            char *reason = xformat("changed on both sides, and larger than the %s that "
                                   "can be merged line by line",
                                   text_size(CONTENT_MERGE_MAX).text);
            conflict(planner, pair, reason);
            return 0;
        }
        int kept = still_kept(plan, pair, side);
        if (kept <= 0)
            return kept;
        if (S_ISREG(version->attr.mode))
            TRY(view_read(plan->views[side], version->path, CONTENT_MERGE_MAX,
                          &content.sides[side]));
    }
    int result = content_merge(plan->checkout, &content);
    TRY(result);
    if (result == CONTENT_BINARY) {
        conflict(planner, pair, "a binary file, changed on both sides");
        return 0;
    }
    if (result == CONTENT_MARKED) {
        findings_add(plan->findings, FINDING_CONFLICT, pair->path, "%s",
                     pair->sides[SIDE_BASE].attr.inode ? "both sides changed the same lines"
                                                       : "both sides added it");
        if (!(plan->flags & PLAN_MARKERS))
            return 0;
    }
    struct placement placement = placement_of(planner, pair, SIDE_THEIRS);
    placement.source = NULL;
    placement.text = content.merged;
    content.merged = (struct buf){ 0 };
    VEC_PUSH(&planner->placements, placement);
    return placement.replaces ? 0 : remove_ours(planner, pair);
}

/* Both sides changed a regular file, though perhaps one of them only its mode. */
static int merge_files(struct planner *planner, const struct pair *pair)
{
    static const struct {
        enum side one, other, winner;
    } shortcuts[] = {
        { SIDE_BASE, SIDE_THEIRS, SIDE_OURS },
        { SIDE_OURS, SIDE_THEIRS, SIDE_OURS },
        { SIDE_BASE, SIDE_OURS, SIDE_THEIRS },
    };
    struct view *const *views = planner->plan->views;
    for (size_t i = 0; i < COUNT(shortcuts); i++) {
        enum side one = shortcuts[i].one, other = shortcuts[i].other;
        int same = view_same_probed(views[one], &pair->sides[one].attr, views[other],
                                    &pair->sides[other].attr);
        if (same && same != -ESTALE)
            return same < 0 ? same : take(planner, pair, shortcuts[i].winner);
    }
    return merge_contents(planner, pair);
}

/* 1 if PLAN_KEEP_IGNORED settles the conflict at this path. */
static int keeps_ignored(const struct planner *planner, const char *path, uint32_t marks)
{
    const struct plan *plan = planner->plan;
    if (!(plan->flags & PLAN_KEEP_IGNORED) || marks & MARK_TRACKED)
        return 0;
    int verdict = work_rules_judge(planner->rules, path, false);
    if (verdict < WORK_IGNORED)
        return MIN(verdict, 0);
    if (plan->kept)
        strings_add(plan->kept, path);
    return 1;
}

static int decide(struct planner *planner, const struct pair *pair)
{
    const struct plan *plan = planner->plan;
    if (pair->dispute) {
        conflict(planner, pair, pair->dispute);
        return 0;
    }
    if (pair->only_moves)
        return take(planner, pair, SIDE_OURS);
    int same = pair_same(plan, pair, SIDE_BASE, SIDE_OURS);
    if (same)
        return same < 0 ? same : take(planner, pair, SIDE_THEIRS);
    same = pair_same(plan, pair, SIDE_OURS, SIDE_THEIRS);
    if (same)
        return same < 0 ? same : take(planner, pair, SIDE_OURS);

    const struct attr *ours = &pair->sides[SIDE_OURS].attr,
                      *theirs = &pair->sides[SIDE_THEIRS].attr;
    int kept =
        keeps_ignored(planner, pair->path, pair->sides[SIDE_BASE].attr.marks | theirs->marks);
    if (kept)
        return MIN(kept, 0);
    if (S_ISREG(ours->mode) && S_ISREG(theirs->mode))
        return merge_files(planner, pair);
    AUTO(mem) char *reason = NULL;
    if (!ours->inode || !theirs->inode)
        reason = xformat("%s in %s, and %s in %s", ours->inode ? "changed" : "deleted",
                         plan->labels[SIDE_OURS], theirs->inode ? "changed" : "deleted",
                         plan->labels[SIDE_THEIRS]);
    conflict(planner, pair, reason ? reason : "changed on both sides, and no regular file on one");
    return 0;
}

/* The length of the part of the path at which something of ours is in the way, or 0. */
static ssize_t find_obstacle(struct planner *planner, const struct placement *placement)
{
    ssize_t whole = strlen(placement->path);
    if (placement->replaces)
        return placement->beside ? whole : 0;
    struct attr there;
    TRY(view_probe(planner->result, placement->path, &there));
    if (!there.inode)
        return view_obstacle(planner->result, placement->path);
    int taken = S_ISDIR(there.mode) ? view_holds_files(planner->result, placement->path) : 1;
    return taken <= 0 ? taken : whole;
}

/* "a/b" with an obstacle at "a" gives "a~LABEL/b", or with a number where that is taken too. */
static int name_beside(struct planner *planner, const char *path, int obstacle, char **out)
{
    AUTO(mem) char *label = xstrdup(planner->plan->labels[SIDE_THEIRS]);
    for (char *at = label; (at = strpbrk(at, " /"));)
        *at = '-';
    for (unsigned attempt = 0;; attempt++) {
        AUTO(mem)
        char *name = xformat("%.*s~%s%.0u%s", obstacle, path, label, attempt, path + obstacle);
        struct attr there;
        TRY(view_probe(planner->result, name, &there));
        ssize_t blocked = there.inode ? 1 : view_obstacle(planner->result, name);
        TRY((int)blocked);
        if (!blocked) {
            *out = TAKE(name);
            return 0;
        }
    }
}

static int put(struct view *result, const char *path, const struct placement *placement)
{
    if (!placement->source)
        return view_put(result, path, placement->mode, placement->text.data, placement->text.len);
    TRY(view_graft(result, path, placement->source, placement->source_path));
    if (placement->mode == placement->attr.mode)
        return 0;
    return view_set_mode(result, path, placement->mode & ALLPERMS);
}

static int place(struct planner *planner, const struct placement *placement)
{
    const struct plan *plan = planner->plan;
    ssize_t obstacle = find_obstacle(planner, placement);
    if (obstacle <= 0)
        return obstacle < 0 ? (int)obstacle : put(planner->result, placement->path, placement);
    int kept = keeps_ignored(planner, placement->path, placement->attr.marks);
    if (kept)
        return MIN(kept, 0);
    findings_add(plan->findings, FINDING_CONFLICT, placement->path, "%s has something else at %.*s",
                 plan->labels[SIDE_OURS], (int)obstacle, placement->path);
    if (!(plan->flags & PLAN_MARKERS))
        return 0;
    AUTO(mem) char *beside = NULL;
    TRY(name_beside(planner, placement->path, (int)obstacle, &beside));
    return put(planner->result, beside, placement);
}

/* Makes a directory that theirs made, unless ours has a file there, and follows its mode. */
static int place_dir(struct planner *planner, const struct change *change)
{
    struct attr ours;
    TRY(view_probe(planner->plan->views[SIDE_OURS], change->path, &ours));
    struct attr there;
    TRY(view_probe(planner->result, change->path, &there));
    if (!there.inode && !S_ISDIR(change->before.mode)) {
        ssize_t obstacle = view_obstacle(planner->result, change->path);
        if (obstacle)
            return (int)MIN(obstacle, 0);
    } else if (!S_ISDIR(there.mode) || (S_ISDIR(ours.mode) && ours.mode != change->before.mode)) {
        return 0;
    }
    return view_mirror(planner->result, change->path, planner->plan->views[SIDE_THEIRS]);
}

static int settle_dirs(struct planner *planner, const struct pairs *pairs)
{
    if (!(planner->plan->flags & PLAN_EXACT)) {
        AUTO(mem) char *last = NULL;
        VEC_EACH (path, &planner->removed) {
            char *parent = path_parent(*path);
            bool tried = last && text_equal(last, parent);
            free(last);
            last = parent;
            if (!tried)
                TRY(view_remove_parents(planner->result, *path, NULL));
        }
        return 0;
    }
    for (size_t i = pairs->dirs.count; i-- > 0;)
        if (!S_ISDIR(pairs->dirs.items[i]->after.mode))
            TRY(view_remove_empty(planner->result, pairs->dirs.items[i]->path));
    VEC_EACH (change, &pairs->dirs)
        if (S_ISDIR((*change)->after.mode))
            TRY(place_dir(planner, *change));
    return 0;
}

int plan_make(const struct plan *plan, struct view **result)
{
    AUTO(pairs) struct pairs pairs = { 0 };
    TRY(pairs_find(plan, &pairs));
    TRY(plan->flags & PLAN_FOLLOW_DIRS ? moved_dirs_follow(plan, &pairs) : 0);
    AUTO(planner)
    struct planner planner = { .plan = plan, .pairs = &pairs, .umask = process_umask() };
    planner.rules = work_rules_new(plan->checkout, plan->views[SIDE_BASE], plan->views[SIDE_OURS]);
    TRY(view_copy(plan->views[SIDE_OURS], &planner.result));
    VEC_EACH (pair, &pairs)
        TRY(decide(&planner, pair));
    VEC_EACH (placement, &planner.placements)
        TRY(place(&planner, placement));
    TRY(settle_dirs(&planner, &pairs));
    *result = TAKE(planner.result);
    return 0;
}
