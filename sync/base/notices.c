#include "sync/base/notices.h"

#include "client/view_ops.h"
#include "sync/diff/work_rules.h"
#include "sync/git/commits.h"
#include "sync/gitdir/update_branch.h"
#include "util/error.h"
#include "util/text.h"

enum {
    SUBJECTS_NAMED = 3
};

static const char *short_name(const char *branch)
{
    return path_under(branch, "refs/heads") ?: branch;
}

int base_check_related(struct ground *ground, const struct oid *commit, const char *name)
{
    AUTO(vec) struct oids shared = { 0 };
    TRY(ground_open(ground));
    oids_assign(&shared, &ground->heads);
    oids_add(&shared, &ground->pair.start);
    if (!oid_set(&ground->pair.start) || !oid_set(commit))
        return 0;
    TRY(commits_bases(&ground->pair.q, OIDS_OF(commit), &shared, &shared));
    return shared.count ? 0
                        : fail(EINVAL,
                               "%s has no commit in common with the workspace: their histories are "
                               "unrelated, so nothing was changed",
                               name);
}

int base_note_branch(struct base *base, struct findings *findings)
{
    struct ground *ground = base_ground(base, "");
    AUTO(buf) struct buf branch = { 0 };
    TRY(ground ? ground_host_branch(ground, &branch) : 0);
    const char *followed = ground ? ground_followed(ground) : "";
    if (text_equal(buf_text(&branch), followed))
        return 0;

    TRY(ground_open(ground));
    const struct oid *head = &ground->pair.q.head, *start = &ground->pair.start;
    AUTO(mem)
    char *place = branch.len ? xformat("the branch %s", short_name(branch.data))
                             : xformat("the commit %.12s", head->hex);
    AUTO(mem)
    char *home = *followed ? xformat("the branch %s", short_name(followed))
                           : xformat("the commit %.12s", start->hex);
    TRY(base_check_related(ground, head, place));
    int has_start = *followed ? 0 : commits_contain(&ground->pair.q, head, start);
    if (has_start)
        return MIN(has_start, 0);
    findings_add(findings, FINDING_NOTE, "", "the checkout is on %s, but the workspace follows %s",
                 place, home);
    return 1;
}

/* The workspace's own commits may be on a branch of the host's too, by `merge --branch`. */
static int list_foreign(struct ground *ground, struct refs *out)
{
    struct repo_pair *pair = &ground->pair;
    AUTO(buf) struct buf revs = { 0 };
    AUTO(refs) struct refs all = { 0 };
    AUTO(refs) struct refs own = { 0 };
    AUTO(map) struct map is_own = { 0 };
    revs_add(&revs, &pair->dir.head, false);
    revs_add_all(&revs, &ground->anchor, true);
    TRY(commits_list(&pair->q, &revs, EXCEPT_NONE, &all));
    TRY(all.count ? repo_pair_exclude_inherited(pair, &revs) : 0);
    TRY(all.count ? commits_list(&pair->q, &revs, EXCEPT_HOST, &own) : 0);
    VEC_EACH (commit, &own)
        map_put(&is_own, commit->id.hex, NULL);
    VEC_EACH (commit, &all)
        if (!map_has(&is_own, commit->id.hex) && !text_starts(commit->name, BRANCH_MERGE_SUBJECT) &&
            !quarantine_has_loose(&pair->q, &commit->id))
            refs_add(out, commit->name, &commit->id);
    return 0;
}

/* 1 if `merge --branch` wrote the branch, else 0. */
static int is_own_branch(struct ground *ground, const struct buf *branch)
{
    struct oid delivered;
    struct object_info tip;
    TRY(ground_delivered(ground, &delivered));
    if (!branch->len || !oid_set(&delivered))
        return 0;
    int r = object_stat(&ground->pair.q.objects, branch->data, &tip);
    return r < 0 ? (r == -ENOENT ? 0 : r) : commits_contain(&ground->pair.q, &tip.id, &delivered);
}

int base_note_foreign(struct base *base, struct findings *findings)
{
    struct ground *ground = base_ground(base, "");
    AUTO(refs) struct refs foreign = { 0 };
    if (ground && ground->pair.q.dir.path && oid_set(&ground->pair.dir.head) &&
        !oids_has(&ground->anchor, &ground->pair.dir.head))
        TRY(list_foreign(ground, &foreign));
    if (!foreign.count)
        return 0;

    AUTO(buf) struct buf branch = { 0 };
    AUTO(strings) struct strings commits = { 0 };
    TRY(commits_holder(&ground->pair.q, &foreign.items[foreign.count - 1].id, &branch));
    int own = is_own_branch(ground, &branch);
    if (own)
        return MIN(own, 0);
    for (size_t i = foreign.count; i-- > 0;)
        strings_adopt(&commits,
                      xformat("%.12s %s", foreign.items[i].id.hex, foreign.items[i].name));
    AUTO(mem) char *some = text_name_some(&commits, SUBJECTS_NAMED);
    findings_add(findings, FINDING_NOTE, "", "the work includes %zu commit%s of %s: %s",
                 foreign.count, plural(foreign.count), branch.len ? branch.data : "another branch",
                 some);
    return 0;
}

int base_note_untracked(struct base *base, struct findings *findings)
{
    struct ground *ground = base_ground(base, "");
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    AUTO(work_rules)
    struct work_rules *rules = work_rules_new(base->checkout, base->view, base->work);
    if (ground && ground->pair.q.dir.path && oid_set(&ground->pair.dir.head) &&
        ground->anchor.count == 1)
        TRY(commits_tree_diff(&ground->pair.q, ground->anchor.items, &ground->pair.dir.head,
                              &edits));
    VEC_EACH (edit, &edits) {
        struct attr file = { 0 };
        TRY(edit->mode || !tree_path_valid(edit->path)
                ? 0
                : view_probe_blob(base->work, edit->path, &file));
        int verdict = file.inode ? work_rules_judge(rules, edit->path, false) : WORK_PLAIN;
        TRY(verdict);
        if (verdict >= WORK_IGNORED)
            findings_add(findings, FINDING_NOTE, edit->path,
                         "the workspace's git no longer tracks it; yours stays, and 'git rm "
                         "--cached' does the same");
    }
    return 0;
}
