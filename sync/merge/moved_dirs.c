#include "sync/merge/moved_dirs.h"

#include "client/view_ops.h"
#include "sync/diff/changeset.h"
#include "util/text.h"

#include <strings.h>
#include <sys/stat.h>

struct following {
    const struct plan *plan;
    struct pairs *pairs;
    enum finding_kind kind;
    enum side renamer, adder;
    struct map judged;  /* directories; not NULL where the renamer has none left of the base's */
    struct map targets; /* those of them that the adder added to, and their new names, or NULL */
};

static void following_drop(struct following *job)
{
    MAP_EACH (slot, &job->targets)
        free(slot->value);
    map_drop(&job->targets);
    map_drop(&job->judged);
}

/* Appends up to `most` of the files under a directory that are not ignored. */
static int list_files(const struct plan *plan, enum side side, const char *dir, size_t most,
                      struct strings *out)
{
    AUTO(strings) struct strings dirs = { 0 };
    strings_add(&dirs, dir);
    for (size_t i = 0; i < dirs.count && out->count < most; i++) {
        AUTO(entries) struct entries entries = { 0 };
        int r = view_list(plan->views[side], dirs.items[i], &entries);
        if (r != -ENOENT && r != -ENOTDIR)
            TRY(r);
        for (size_t k = 0; k < entries.count && out->count < most; k++) {
            const struct entry *entry = &entries.items[k];
            AUTO(mem) char *path = path_join(dirs.items[i], entry->name);
            int ignored = text_equal(entry->name, ".git")
                              ? 1
                              : checkout_ignores(plan->checkout, path, S_ISDIR(entry->attr.mode));
            TRY(ignored);
            if (!ignored)
                strings_add(S_ISDIR(entry->attr.mode) ? &dirs : out, path);
        }
    }
    return 0;
}

/* 1 if the base has files under the directory, and the side has none. */
static int has_left(const struct plan *plan, enum side side, const char *dir)
{
    AUTO(strings) struct strings before = { 0 };
    AUTO(strings) struct strings after = { 0 };
    int ignored = *dir ? checkout_ignores(plan->checkout, dir, true) : 1;
    if (ignored)
        return MIN(ignored, 0);
    TRY(list_files(plan, side, dir, 1, &after));
    TRY(after.count ? 0 : list_files(plan, SIDE_BASE, dir, 1, &before));
    return before.count > 0;
}

static int is_gone(struct following *job, const char *dir)
{
    if (!map_has(&job->judged, dir)) {
        int gone = has_left(job->plan, job->renamer, dir);
        TRY(gone);
        map_put(&job->judged, dir, gone ? job : NULL);
    }
    return map_get(&job->judged, dir) != NULL;
}

static int add_if_new(struct following *job, const char *path, struct strings *added)
{
    AUTO(mem) char *dir = path_parent(path);
    struct attr old;
    TRY(view_probe_file(job->plan->views[SIDE_BASE], path, &old));
    int gone = old.inode ? 0 : is_gone(job, dir);
    TRY(gone);
    if (gone)
        map_insert(&job->targets, dir, strlen(dir));
    if (!old.inode)
        strings_add(added, path);
    return 0;
}

/* As in git, only a file directly in a directory makes its rename matter. */
static int find_added(struct following *job, struct strings *added)
{
    AUTO(map) struct map listed = { 0 };
    VEC_EACH (pair, job->pairs) {
        const struct version *base = &pair->sides[SIDE_BASE], *theirs = &pair->sides[SIDE_THEIRS];
        bool renamed = theirs->path != base->path;
        if (job->adder == SIDE_THEIRS) {
            TRY(theirs->attr.inode && (renamed || !base->attr.inode)
                    ? add_if_new(job, theirs->path, added)
                    : 0);
            continue;
        }
        AUTO(mem) char *dir = xstrdup(base->path);
        while ((renamed || !theirs->attr.inode) && path_climb(dir) && !map_has(&listed, dir)) {
            AUTO(strings) struct strings files = { 0 };
            int gone = is_gone(job, dir);
            TRY(gone > 0 ? list_files(job->plan, SIDE_OURS, dir, SIZE_MAX, &files) : gone);
            VEC_EACH (file, &files)
                TRY(add_if_new(job, *file, added));
            map_put(&listed, dir, NULL);
        }
    }
    strings_sort(added);
    return 0;
}

/* The new name is where most of the files went. A tie gives none. */
static char *elect(const struct changeset *set, const char *dir)
{
    AUTO(map) struct map votes = { 0 };
    VEC_EACH (delta, set) {
        if (!delta->from || !path_within(delta->from, dir))
            continue;
        AUTO(mem) char *old = path_parent(delta->from);
        AUTO(mem) char *new = path_parent(delta->path);
        while (!text_equal(old, dir) && text_equal(path_name(old), path_name(new))) {
            path_climb(old);
            path_climb(new);
        }
        if (text_equal(old, dir))
            map_put(&votes, new, (void *)((uintptr_t)map_get(&votes, new) + 1));
    }
    const char *winner = NULL;
    uintptr_t most = 0;
    MAP_EACH (slot, &votes) {
        if ((uintptr_t)slot->value >= most)
            winner = (uintptr_t)slot->value > most ? slot->key : NULL;
        most = MAX(most, (uintptr_t)slot->value);
    }
    return winner ? xstrdup(winner) : NULL;
}

static int find_targets(struct following *job)
{
    const struct plan *plan = job->plan;
    AUTO(changeset) struct changeset set = { 0 };
    TRY(changeset_make(&(struct changeset_request){ plan->checkout, plan->views[SIDE_BASE],
                                                    plan->views[job->renamer],
                                                    .flags = CHANGESET_RENAMES },
                       &set));
    MAP_EACH (slot, &job->targets) {
        AUTO(mem) char *target = elect(&set, slot->key);
        int also_left = target ? has_left(plan, job->adder, target) : 0;
        TRY(also_left);
        slot->value = also_left ? NULL : TAKE(target);
    }
    return 0;
}

static struct pair *find_pair(const struct following *job, const char *path)
{
    VEC_EACH (pair, job->pairs)
        if (pair->sides[job->adder].attr.inode && text_equal(pair->sides[job->adder].path, path))
            return pair;
    return NULL;
}

static const char *keep(struct pairs *pairs, char *path)
{
    strings_adopt(&pairs->renamed, path);
    return path;
}

/* 1 unless the file holds placeholders, lies in a repository of its own below `dir`, or is the
 * user's and either untracked or ignored at its new place. */
static int may_move(const struct following *job, const char *path, const char *dir,
                    const char *place)
{
    struct view *view = job->plan->views[job->adder];
    struct attr attr;
    TRY(view_probe(view, path, &attr));
    if (attr.marks & (MARK_MASKED | MARK_SCRUBBED) ||
        (view == job->plan->host && !(attr.marks & MARK_TRACKED)))
        return 0;
    AUTO(work_rules)
    struct work_rules *rules = work_rules_new(job->plan->checkout, job->plan->views[SIDE_BASE],
                                              job->plan->views[job->renamer]);
    int verdict = view == job->plan->host ? work_rules_judge(rules, place, false) : WORK_PLAIN;
    if (verdict < 0 || verdict >= WORK_IGNORED)
        return MIN(verdict, 0);
    AUTO(mem) char *above = xstrdup(path);
    while (path_climb(above) && path_within(above, dir)) {
        AUTO(mem) char *git = path_join(above, ".git");
        TRY(view_probe(view, git, &attr));
        if (attr.inode)
            return 0;
    }
    return 1;
}

static int relocate(struct following *job, const char *path)
{
    const struct plan *plan = job->plan;
    AUTO(mem) char *dir = xstrdup(path);
    const char *target = NULL;
    while (!target && path_climb(dir))
        target = map_get(&job->targets, dir);
    struct pair *pair = target ? find_pair(job, path) : NULL;
    if (!target || (pair && pair->dispute))
        return 0;

    const char *place = keep(job->pairs, path_join(target, path_under(path, dir)));
    int moves = may_move(job, path, dir, place);
    if (!moves)
        findings_add(plan->findings, FINDING_NOTE, path,
                     "it stays, although %s renamed its directory to %s/",
                     plan->labels[job->renamer], *target ? target : ".");
    if (moves <= 0)
        return moves;
    findings_add(plan->findings, job->kind, path,
                 "it goes to %s/, which %s renamed its directory to", *target ? target : ".",
                 plan->labels[job->renamer]);
    if (!pair) {
        struct pair own = { .only_moves = true,
                            .sides[SIDE_OURS].path = keep(job->pairs, xstrdup(path)) };
        TRY(view_probe_file(plan->views[SIDE_OURS], path, &own.sides[SIDE_OURS].attr));
        VEC_PUSH(job->pairs, own);
        pair = &job->pairs->items[job->pairs->count - 1];
    } else if (!pair->sides[SIDE_BASE].attr.inode) {
        pair->sides[SIDE_OURS].path = place;
        TRY(view_probe_file(plan->views[SIDE_OURS], place, &pair->sides[SIDE_OURS].attr));
    }
    pair->path = place;
    return 0;
}

static int follow_side(struct following *job)
{
    AUTO(strings) struct strings added = { 0 };
    TRY(find_added(job, &added));
    if (!job->targets.count)
        return 0;
    /* git's default is a conflict, which makes the same move. */
    const struct config *config;
    bool wanted = true;
    TRY(checkout_config(job->plan->checkout, &config));
    if (strcasecmp(config_get(config, "merge.directoryrenames") ?: "", "conflict") == 0)
        job->kind = FINDING_CONFLICT;
    else
        TRY(config_get_bool(config, "merge.directoryrenames", &wanted));
    TRY(wanted ? find_targets(job) : 0);
    VEC_EACH (path, &added)
        TRY(relocate(job, *path));
    return 0;
}

int moved_dirs_follow(const struct plan *plan, struct pairs *pairs)
{
    AUTO(following)
    struct following theirs_added = { plan, pairs, FINDING_NOTE, SIDE_OURS, SIDE_THEIRS };
    AUTO(following)
    struct following ours_added = { plan, pairs, FINDING_NOTE, SIDE_THEIRS, SIDE_OURS };
    TRY(follow_side(&theirs_added));
    return follow_side(&ours_added);
}
