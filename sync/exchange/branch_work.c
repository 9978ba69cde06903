/* The commit that holds the workspace's files, and how it joins what earlier runs put on the
 * branch. */
#include "sync/exchange/branch_job.h"
#include "sync/exchange/exported.h"
#include "sync/exchange/unmask.h"
#include "sync/git/commits.h"
#include "util/text.h"

/* The last run for this branch. Each is zero if it is not known. */
enum memory {
    EARLIER_WORK, /* also if the branch no longer has it */
    EARLIER_HEAD,
    EARLIER_START,
    EARLIER_ONTO,
    EARLIER_CLEAN,  /* the same as the first, if that was cleaned */
    EARLIER_OTHERS, /* the branch when it last had what no run had put there */
    MEMORIES,
};

static char *memory_name(const struct branch_job *job, const struct branch_part *part,
                         enum memory which)
{
    static const char *const kinds[MEMORIES] = { "branch",      "branch-head",  "branch-start",
                                                 "branch-onto", "branch-clean", "branch-others" };
    return xformat("%s/%s:%s", kinds[which], job->request->branch, part->pair->checkout->prefix);
}

static int recall(struct branch_job *job, struct branch_part *part, struct oid earlier[MEMORIES])
{
    for (int i = 0; i < MEMORIES; i++) {
        AUTO(mem) char *name = memory_name(job, part, i);
        TRY(exported_recall(view_client(job->export.now), job->request->workspace, name,
                            &earlier[i]));
    }
    int kept = commits_contain(&part->pair->q, &part->old, &earlier[EARLIER_WORK]);
    if (kept <= 0)
        earlier[EARLIER_WORK] = (struct oid){ 0 };
    part->others = kept > 0 && oid_equal(&part->old, &earlier[EARLIER_WORK])
                       ? earlier[EARLIER_OTHERS]
                       : part->old;
    return MIN(kept, 0);
}

int branch_remember(struct branch_job *job, struct branch_part *part)
{
    const struct oid none = { 0 };
    const struct oid *now[MEMORIES] = { &part->work,
                                        &part->pair->head,
                                        &part->pair->start,
                                        part == job->parts ? &job->onto : &none,
                                        job->request->clean ? &part->work : &none,
                                        &part->others };
    for (int i = 0; i < MEMORIES; i++) {
        AUTO(mem) char *name = memory_name(job, part, i);
        TRY(exported_remember(view_client(job->export.now), job->request->workspace, name, now[i]));
    }
    return 0;
}

void branch_add_conflicts(struct branch_job *job, struct branch_part *part,
                          const struct strings *paths, const char *reason)
{
    for (size_t i = 0; i < MAX(paths->count, 1); i++) {
        AUTO(mem) char *path = repo_pair_path(part->pair, paths->count ? paths->items[i] : ".");
        findings_add(job->export.gate.findings, FINDING_CONFLICT, path, "%s", reason);
    }
}

char *branch_message(const struct branch_request *request)
{
    return request->message ? xstrdup(request->message)
                            : xformat("Take the changes of workspace %s", request->workspace->name);
}

bool branch_is_moved_child(const struct branch_job *job, const struct branch_part *part,
                           const struct branch_part *child)
{
    return child->wanted && child != part && oid_set(&child->work) &&
           layout_owner(&job->export.base.inherited.layout, child->pair->checkout->prefix) ==
               part->pair->checkout;
}

static void add_submodules(struct branch_job *job, struct branch_part *part,
                           struct tree_edits *edits)
{
    for (const struct branch_part *child = part; child < job->parts + job->count; child++) {
        if (!branch_is_moved_child(job, part, child))
            continue;
        const char *path = path_under(child->pair->checkout->prefix, part->pair->checkout->prefix);
        tree_edits_add(edits, path, GITLINK_MODE, &child->work);
    }
}

/* The agent's commits speak for themselves. What it has not committed may have been no edit. */
static int edit_tree(struct branch_job *job, struct branch_part *part, const struct oid *onto,
                     const struct strings *paths, struct oid *out)
{
    struct export *export = &job->export;
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    TRY(export_capture(export, part->pair, export->base.files, onto, paths, &edits));
    VEC_EACH (edit, &edits) {
        AUTO(mem) char *path = repo_pair_path(part->pair, edit->path);
        const char *doubt = base_doubt(&export->base, path);
        if (doubt)
            gate_hold(&export->gate, path, doubt);
    }
    add_submodules(job, part, &edits);
    return tree_edit(&part->pair->q, onto, &edits, out);
}

static int full_tree(struct branch_job *job, struct branch_part *part, struct oid *out)
{
    struct repo_pair *pair = part->pair;
    AUTO(strings) struct strings paths = { 0 };
    TRY(export_changed_paths(&job->export, pair, &paths));
    return edit_tree(job, part, &pair->head, &paths, out);
}

/* The tree of `onto` with the files that the pathspec chooses. */
static int chosen_tree(struct branch_job *job, struct branch_part *part, const struct oid *onto,
                       struct oid *out)
{
    struct repo_pair *pair = part->pair;
    AUTO(strings) struct strings paths = { 0 };
    AUTO(strings) struct strings chosen = { 0 };
    TRY(export_changed_paths(&job->export, pair, &paths));
    VEC_EACH (inner, &paths) {
        AUTO(mem) char *path = repo_pair_path(pair, *inner);
        if (changeset_find(&job->export.changes, path) &&
            pathspec_matches(job->request->pathspec, path))
            strings_add(&chosen, *inner);
        else
            export_leave(&job->export, path, NULL);
    }
    return edit_tree(job, part, onto, &chosen, out);
}

/* What an earlier run put there cannot stay. The branch is written anew, unless it would then lose
 * a commit of someone else's. */
static int replace(struct branch_job *job, struct branch_part *part, const char *why)
{
    struct findings *findings = job->export.gate.findings;
    const char *branch = job->request->branch, *prefix = part->pair->checkout->prefix;
    int keeps_others = commits_contain(&part->pair->q, &part->work, &part->others);
    TRY(keeps_others);
    part->replaces = true;
    if (keeps_others)
        findings_add(findings, FINDING_NOTE, prefix,
                     "the branch %s is written anew, since %s; it was at %.12s, and a remote that "
                     "has that needs a forced push",
                     branch, why, part->old.hex);
    else
        findings_add(findings, FINDING_CONFLICT, prefix,
                     "the branch %s would have to be written anew, since %s, but it has commits of "
                     "others; name another",
                     branch, why);
    return 0;
}

#define STALE "it has a commit of the repository's that the workspace has left"

/* 1 if the earlier run has a commit of the repository's that these parents lack, else 0. A commit
 * that joined them would take that one's changes out again. */
static int is_stale(struct branch_part *part, const struct oid earlier[MEMORIES],
                    const struct oids *parents)
{
    struct quarantine *q = &part->pair->q;
    AUTO(vec) struct oids given = { 0 };
    AUTO(vec) struct oids kept = { 0 };
    int landed = commits_contain(q, &part->ground->host, &earlier[EARLIER_WORK]);
    if (landed)
        return MIN(landed, 0);
    oids_add(&given, &part->ground->host);
    oids_add(&given, &part->pair->start);
    oids_add(&given, &earlier[EARLIER_START]);
    oids_add(&given, &earlier[EARLIER_ONTO]);
    TRY(commits_keep_present(q, &given));
    TRY(commits_bases(q, OIDS_OF(&earlier[EARLIER_WORK]), &given, &given));
    TRY(commits_bases(q, &given, parents, &kept));
    return !oids_equal(&given, &kept);
}

/* 1 if the repository has merged the earlier run, and the agent has gone on to other commits: what
 * its files now lack of that work only left with HEAD. */
static int has_moved_on(struct branch_part *part, const struct oid earlier[MEMORIES])
{
    struct ground *ground = part->ground;
    AUTO(vec) struct oids shared = { 0 };
    oids_add(&shared, &earlier[EARLIER_HEAD]);
    TRY(commits_keep_present(&part->pair->q, &shared));
    if (!shared.count)
        return 0;
    TRY(commits_bases(&part->pair->q, &ground->heads, &shared, &shared));
    return oids_has(&shared, &earlier[EARLIER_HEAD])
               ? 0
               : commits_contain(&part->pair->q, &ground->host, &earlier[EARLIER_WORK]);
}

static int commit_on(struct branch_job *job, struct branch_part *part, const struct oids *parents,
                     const struct oid *tree)
{
    AUTO(mem) char *message = branch_message(job->request);
    if (parents->count > 1)
        return commits_make(&part->pair->q, tree, parents->items, parents->count, message,
                            &part->work);
    return commits_extend(&part->pair->q, parents->count ? parents->items : &(struct oid){ 0 },
                          tree, message, &part->work);
}

/* The commit descends from an earlier run's, so that the branch can move forward although the agent
 * has since committed, or changed, what was uncommitted then. */
static int extend(struct branch_job *job, struct branch_part *part,
                  const struct oid earlier[MEMORIES])
{
    struct repo_pair *pair = part->pair;
    AUTO(vec) struct oids parents = { 0 };
    AUTO(vec) struct oids own = { 0 };
    oids_add(&own, job->request->pathspec ? &pair->start : &pair->head);
    TRY(job->request->pathspec ? 0 : ground_parents(part->ground, &own));
    int stale = oid_set(&earlier[EARLIER_WORK]) && !job->request->pathspec
                    ? is_stale(part, earlier, &own)
                    : 0;
    int apart = stale || !oid_set(&earlier[EARLIER_WORK]) ? stale : has_moved_on(part, earlier);
    TRY(apart);

    oids_add(&parents, apart ? &(struct oid){ 0 } : &earlier[EARLIER_WORK]);
    oids_add_all(&parents, &own);
    TRY(commits_reduce(&pair->q, &parents));

    struct oid tree;
    if (!job->request->pathspec) {
        TRY(full_tree(job, part, &tree));
        TRY(commit_on(job, part, &parents, &tree));
        return stale ? replace(job, part, STALE) : 0;
    }
    /* With two, an update came between, and they are merged later. */
    const struct oid *parent = parents.count == 1 ? parents.items : &pair->start;
    TRY(chosen_tree(job, part, parent, &tree));
    return commit_on(job, part, OIDS_OF(parent), &tree);
}

static int count_since(struct quarantine *q, const struct oid *tip, const struct oid *onto)
{
    AUTO(buf) struct buf revs = { 0 };
    AUTO(refs) struct refs commits = { 0 };
    revs_add(&revs, tip, false);
    revs_add(&revs, onto, true);
    TRY(commits_list(q, &revs, EXCEPT_NONE, &commits));
    return (int)commits.count;
}

/* 1 if the two differ only as signatures and dates make them, else 0. */
static int is_same_work(struct quarantine *q, const struct oid *one, const struct oid *other,
                        const struct oid *onto)
{
    struct oid trees[2];
    TRY(commits_tree(q, one, &trees[0]));
    TRY(commits_tree(q, other, &trees[1]));
    int based = oid_equal(&trees[0], &trees[1]) ? commits_contain(q, one, onto) : 0;
    int count = based > 0 ? count_since(q, one, onto) : based;
    if (count <= 0)
        return count;
    int other_count = count_since(q, other, onto);
    return other_count < 0 ? other_count : count == other_count;
}

/* Chosen files join those that earlier runs chose. */
static int add_chosen(struct branch_job *job, struct branch_part *part, const struct oid *before,
                      const struct oid *onto)
{
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    struct oid tree;
    TRY(commits_tree_diff(&part->pair->q, onto, &part->work, &edits));
    TRY(tree_edit(&part->pair->q, before, &edits, &tree));
    return commit_on(job, part, OIDS_OF(before), &tree);
}

static int rewrite(struct branch_job *job, struct branch_part *part,
                   const struct oid earlier[MEMORIES])
{
    struct quarantine *q = &part->pair->q;
    const struct oid *before = &earlier[EARLIER_WORK];
    struct oid tree, onto;
    TRY(job->request->pathspec ? chosen_tree(job, part, &part->pair->start, &tree)
                               : full_tree(job, part, &tree));
    TRY(branch_rewrite(job, part, &tree, &onto, &part->work));
    int forward = oid_set(&part->work) ? commits_contain(q, &part->work, before) : 1;
    if (forward)
        return MIN(forward, 0);

    int stale = is_stale(part, earlier, OIDS_OF(&part->work));
    bool unclean = job->request->clean && !oid_equal(&earlier[EARLIER_CLEAN], before);
    int same = stale || unclean ? MIN(stale, 0) : is_same_work(q, before, &part->work, &onto);
    TRY(same);
    if (same) {
        part->work = *before;
        return 0;
    }
    if (stale || unclean)
        return replace(job, part, stale ? STALE : "its commits are rewritten");
    if (job->request->pathspec)
        return add_chosen(job, part, before, &onto);
    int keeps_others = commits_contain(q, &part->work, &part->others);
    if (keeps_others)
        return keeps_others < 0 ? keeps_others : replace(job, part, "its commits are rewritten");
    TRY(commits_tree(q, &part->work, &tree));
    return commit_on(job, part, &(struct oids){ (struct oid[]){ *before, part->work }, 2 }, &tree);
}

int branch_make_work(struct branch_job *job, struct branch_part *part)
{
    struct oid earlier[MEMORIES];
    TRY(recall(job, part, earlier));
    bool has_dropped = part->ground->footing->former.count && !job->request->pathspec;

    /* The work is made from the commits with their real values, as if those were the workspace's.
     */
    struct repo_pair *pair = part->pair;
    struct oids *heads = &part->ground->heads;
    struct oid own[] = { pair->head, pair->dir.merging }, real[] = { own[0], own[1] };
    size_t head_count = heads->count;
    TRY(job->request->pathspec ? 0 : unmask_commits(&job->export, pair, real, COUNT(real)));
    pair->head = real[0];
    pair->dir.merging = real[1];
    oids_add(heads, oid_equal(own, real) ? &(struct oid){ 0 } : real);
    /* A signed copy has another id each time. */
    bool signed_anew = pair->q.signs && !oid_equal(own, real);
    int r = job->request->clean || has_dropped || signed_anew ? rewrite(job, part, earlier)
                                                              : extend(job, part, earlier);
    pair->head = own[0];
    pair->dir.merging = own[1];
    heads->count = head_count;
    return r;
}
