#include "sync/gate/approval.h"

#include <limits.h>
#include <strings.h>

#include "client/view_ops.h"
#include "sync/gate/executable.h"
#include "util/error.h"
#include "util/text.h"

enum {
    MANIFEST_MAX = 16 << 20,
};

int approvals_add_words(struct approvals *approvals, const struct repo *repo,
                        const struct strings *words)
{
    AUTO(strings) struct strings literal = { 0 };
    VEC_EACH (word, words) {
        if (!**word)
            return fail(EINVAL, "--allow needs a path, and got an empty word");
        map_put(&approvals->exact, *word, NULL);
        strings_adopt(&literal, xformat(":(literal)%s", *word));
    }
    int r = pathspec_parse(repo, &literal, &approvals->pathspec);
    return r == -EINVAL ? fail(r, "--allow takes paths inside %s", repo->worktree) : r;
}

void approvals_drop(struct approvals *approvals)
{
    map_drop(&approvals->exact);
    pathspec_drop(&approvals->pathspec);
}

void holds_raise(const struct holds *holds, const char *path, const char *reason)
{
    struct approvals *approvals = holds->approvals;
    if (approvals->everything || map_has(&approvals->exact, path) ||
        (approvals->pathspec && pathspec_matches(approvals->pathspec, path)))
        return;
    struct findings *findings = &holds->outcome->findings;
    size_t known = findings->count;
    findings_add(findings, FINDING_HELD, path, "%s", reason);
    for (size_t i = known; findings->count == known && i-- > 0;) {
        struct path_finding *first = &findings->items[i];
        if (first->kind != FINDING_HELD || !text_equal(first->path, path))
            continue;
        char *both = xformat("%s; %s", first->reason, reason);
        free(first->reason);
        first->reason = both;
        return;
    }
}

/* 1 if git would take the directory for a repository, and so obey the configuration in it. */
static int is_bare_repository(struct view *view, const char *dir)
{
    AUTO(entries) struct entries entries = { 0 };
    TRY(view_list(view, dir, &entries));
    bool head = false, objects = false, refs = false, common = false;
    VEC_EACH (entry, &entries) {
        head |= strcasecmp(entry->name, "HEAD") == 0 && !S_ISDIR(entry->attr.mode);
        objects |= strcasecmp(entry->name, "objects") == 0;
        refs |= strcasecmp(entry->name, "refs") == 0;
        common |= strcasecmp(entry->name, "commondir") == 0;
    }
    return head && (common || (objects && refs));
}

static int refuse_bare_repositories(const struct holds *holds, const char *path, struct map *judged)
{
    AUTO(mem) char *dir = xstrdup(path);
    while (path_climb(dir) && !map_has(judged, dir)) {
        map_put(judged, dir, NULL);
        int bare = is_bare_repository(holds->set->after, dir);
        TRY(bare);
        if (bare)
            findings_add(&holds->outcome->findings, FINDING_REFUSED, *dir ? dir : ".",
                         "it is a bare git repository, whose settings git would obey");
    }
    return 0;
}

static int look_up(void *view, const char *path, struct buf *target)
{
    struct attr attr;
    TRY(view_probe(view, path, &attr));
    if (S_ISLNK(attr.mode))
        TRY(view_read(view, path, PATH_MAX, target));
    return (int)attr.mode;
}

static int judge_contents(const struct changeset *set, const struct delta *delta,
                          const char **reason)
{
    if (S_ISLNK(delta->after.mode))
        return hazard_of_link(checkout_repo(set->checkout), look_up, set->after, delta->path,
                              reason);
    if (!hazard_in_contents(delta->path))
        return 0;
    if (MAX(delta->before.size, delta->after.size) > MANIFEST_MAX) {
        *reason = "it is too large for its install scripts to be checked";
        return 0;
    }
    AUTO(buf) struct buf before = { 0 };
    AUTO(buf) struct buf after = { 0 };
    TRY(view_read_probed(set->before, delta->path, &delta->before, MANIFEST_MAX, &before));
    TRY(view_read_probed(set->after, delta->path, &delta->after, MANIFEST_MAX, &after));
    *reason = hazard_of_contents(&before, &after);
    return 0;
}

int holds_find_hazards(const struct holds *holds)
{
    AUTO(hazards) struct hazards hazards = { 0 };
    AUTO(map) struct map judged = { 0 };
    TRY(hazards_load(holds->set->checkout, &hazards));
    VEC_EACH (delta, holds->set) {
        if (hazard_names_git(delta->path)) {
            findings_add(&holds->outcome->findings, FINDING_REFUSED, delta->path,
                         "git could take it for part of a .git");
            continue;
        }
        if (delta->after.inode)
            TRY(refuse_bare_repositories(holds, delta->path, &judged));
        const char *reason = hazard_of_path(&hazards, delta->path, delta->after.mode);
        if (!reason)
            TRY(judge_contents(holds->set, delta, &reason));
        if (reason)
            holds_raise(holds, delta->path, reason);
    }
    return 0;
}
