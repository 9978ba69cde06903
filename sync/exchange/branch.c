/* Everything is built and judged in quarantines first, submodules before their parents. Only then
 * do objects, and last of all refs, enter the host's repositories. */
#include "sync/exchange/branch.h"

#include "secrets/known/search.h"
#include "sync/exchange/exported.h"
#include "sync/gitdir/lfs.h"
#include "util/error.h"
#include "util/text.h"

/* The branch in one checkout. */
struct branch_part {
    struct repo_pair pair;
    bool wanted;
    struct oid old;  /* where it is now; zero if it is new */
    struct oid work; /* the commit with the workspace's files */
    struct oid tip;  /* that, or its merge with `old` */
    struct buf pack;
    struct refs lfs;
};

struct job {
    const struct branch_request *request;
    struct branch_result *result;
    struct export export;
    char *ref;
    struct branch_part *parts; /* one for each checkout */
    size_t count;
};

static void job_drop(struct job *job)
{
    for (size_t i = 0; i < job->count; i++) {
        repo_pair_drop(&job->parts[i].pair);
        buf_drop(&job->parts[i].pack);
        refs_drop(&job->parts[i].lfs);
    }
    free(job->parts);
    free(job->ref);
    export_drop(&job->export);
}

void branch_result_drop(struct branch_result *result)
{
    findings_drop(&result->findings);
    refs_drop(&result->commits);
    refs_drop(&result->submodules);
}

static int find_branch(struct job *job, struct branch_part *part)
{
    const struct repo *repo = part->pair.repo;
    AUTO(strings) struct strings words = { 0 };
    TRY(repo_git_list(repo, ARGV("worktree", "list", "--porcelain", "-z"), NULL, '\0', &words));
    AUTO(mem) char *checked_out = xformat("branch %s", job->ref);
    if (strings_has(&words, checked_out))
        return fail(EBUSY,
                    "the branch %s is checked out in %s, and --branch leaves working trees alone; "
                    "name another, or use a plain 'wsfs merge'",
                    job->request->branch, repo->worktree);
    strings_drop(&words);
    TRY(repo_git_list(repo, ARGV("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads"),
                      NULL, '\n', &words));
    VEC_EACH (line, &words) {
        struct oid id;
        const char *name = *line + oid_parse(*line, &id) + 1;
        if (text_equal(name, job->ref))
            part->old = id;
        else if (path_within(name, job->ref) || path_within(job->ref, name))
            return fail(EEXIST, "git cannot have a branch %s beside %s; name another",
                        job->request->branch, name + strlen("refs/heads/"));
    }
    return 0;
}

static char *memory_name(const struct job *job, const struct branch_part *part)
{
    return xformat("branch/%s:%s", job->request->branch, part->pair.checkout->prefix);
}

/* What an earlier run put on this branch, if that is still there. */
static int find_earlier(struct job *job, struct branch_part *part, struct oid *out)
{
    AUTO(mem) char *name = memory_name(job, part);
    TRY(exported_recall(view_client(job->export.now), job->request->workspace, name, out));
    int kept = commits_contain(&part->pair.q, &part->old, out);
    if (kept <= 0)
        *out = (struct oid){ 0 };
    return MIN(kept, 0);
}

/* The part of a submodule that lies directly in this checkout, and has changed. */
static bool is_moved_child(const struct job *job, const struct branch_part *part,
                           const struct branch_part *child)
{
    return child->wanted && child != part && oid_set(&child->work) &&
           layout_owner(&job->export.inherited.layout, child->pair.checkout->prefix) ==
               part->pair.checkout;
}

static void add_submodules(struct job *job, struct branch_part *part, struct tree_edits *edits)
{
    for (const struct branch_part *child = part; child < job->parts + job->count; child++) {
        if (!is_moved_child(job, part, child))
            continue;
        const char *path = path_under(child->pair.checkout->prefix, part->pair.checkout->prefix);
        tree_edits_add(edits, path, GITLINK_MODE, &child->work);
    }
}

static int full_tree(struct job *job, struct branch_part *part, struct oid *out)
{
    struct repo_pair *pair = &part->pair;
    AUTO(strings) struct strings paths = { 0 };
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    TRY(export_changed_paths(&job->export, pair, &paths));
    TRY(export_capture(&job->export, pair, job->export.now, &pair->head, &paths, &edits));
    add_submodules(job, part, &edits);
    return tree_edit(&pair->q, &pair->head, &edits, out);
}

/* The tree of `onto` with the files that the pathspec chooses. */
static int chosen_tree(struct job *job, struct branch_part *part, const struct oid *onto,
                       struct oid *out)
{
    struct repo_pair *pair = &part->pair;
    AUTO(strings) struct strings paths = { 0 };
    AUTO(strings) struct strings chosen = { 0 };
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    TRY(export_changed_paths(&job->export, pair, &paths));
    VEC_EACH (inner, &paths) {
        AUTO(mem) char *path = repo_pair_path(pair, *inner);
        if (changeset_find(&job->export.changes, path) &&
            pathspec_matches(job->request->pathspec, path))
            strings_add(&chosen, *inner);
        else
            export_leave(&job->export, path, NULL);
    }
    TRY(export_capture(&job->export, pair, job->export.now, onto, &chosen, &edits));
    add_submodules(job, part, &edits);
    return tree_edit(&pair->q, onto, &edits, out);
}

/* The commit of the workspace's files. It descends from an earlier run's, so that the branch can
 * move forward although the agent has since committed, or changed, what was uncommitted then. */
static int make_work(struct job *job, struct branch_part *part)
{
    const struct branch_request *request = job->request;
    struct repo_pair *pair = &part->pair;
    struct oid parents[2] = { [1] = request->pathspec ? pair->start : pair->head }, tree;
    TRY(find_earlier(job, part, &parents[0]));
    int superseded = commits_contain(&pair->q, &parents[1], &parents[0]);
    int unmoved = commits_contain(&pair->q, &parents[0], &parents[1]);
    TRY(MIN(superseded, unmoved));
    if (request->pathspec && !superseded && !unmoved) {
        parents[0] = (struct oid){ 0 }; /* an update came between: the two are merged later */
        superseded = 1;
    }
    const struct oid *parent = &parents[superseded];
    TRY(request->pathspec ? chosen_tree(job, part, parent, &tree) : full_tree(job, part, &tree));
    AUTO(mem)
    char *message = request->message
                        ? xstrdup(request->message)
                        : xformat("Take the changes of workspace %s", request->workspace->name);
    if (superseded || unmoved)
        return commits_extend(&pair->q, parent, &tree, message, &part->work);
    return commits_make(&pair->q, &tree, parents, COUNT(parents), message, &part->work);
}

static int make_tip(struct job *job, struct branch_part *part)
{
    struct quarantine *q = &part->pair.q;
    int forward = commits_contain(q, &part->work, &part->old);
    int present = commits_contain(q, &part->old, &part->work);
    TRY(MIN(forward, present));
    part->tip = present ? part->old : part->work;
    if (forward || present)
        return 0;
    AUTO(strings) struct strings conflicts = { 0 };
    struct oid tree;
    TRY(commits_merge(q, &part->old, &part->work, &tree, &conflicts));
    if (!oid_set(&tree) && !conflicts.count)
        strings_add(&conflicts, ".");
    VEC_EACH (inner, &conflicts) {
        AUTO(mem) char *path = repo_pair_path(&part->pair, *inner);
        findings_add(job->export.gate.findings, FINDING_CONFLICT, path,
                     "the branch %s has other changes to it", job->request->branch);
    }
    if (!oid_set(&tree))
        return 0;
    AUTO(mem)
    char *message =
        xformat("Merge workspace %s into %s", job->request->workspace->name, job->request->branch);
    return commits_make(q, &tree, (struct oid[]){ part->old, part->work }, 2, message, &part->tip);
}

static int check_lfs(struct job *job, struct branch_part *part, const struct refs *objects)
{
    AUTO(refs) struct refs wanted = { 0 };
    TRY(lfs_pointers(&part->pair.q, objects, &wanted));
    VEC_EACH (object, &wanted) {
        AUTO(mem) char *path = repo_pair_path(&part->pair, object->name);
        AUTO(mem) char *place = NULL;
        TRY(lfs_host_path(&part->pair, &object->id, &place));
        bool on_host = access(place, F_OK) == 0;
        AUTO(secret_search) struct secret_search search = { job->export.gate.secrets.known };
        int r = lfs_stream(&part->pair, &object->id, secret_search_feed, &search);
        if (r == -ENOENT) {
            findings_add(job->export.gate.findings, FINDING_NOTE, path, LFS_ABSENT);
            continue;
        }
        TRY(r);
        secret_search_end(&search);
        if (search.real)
            gate_hold(&job->export.gate, path, GATE_REAL_VALUE);
        if (!on_host)
            refs_add(&part->lfs, object->name, &object->id);
    }
    return 0;
}

static int check_part(struct job *job, struct branch_part *part)
{
    struct repo_pair *pair = &part->pair;
    AUTO(buf) struct buf revs = { 0 };
    AUTO(refs) struct refs objects = { 0 };
    AUTO(refs) struct refs commits = { 0 };
    revs_add(&revs, &part->tip, false);
    TRY(commits_objects(&pair->q, &revs, EXCEPT_HOST, &objects));
    TRY(repo_pair_exclude_inherited(pair, &revs));
    TRY(commits_list(&pair->q, &revs, EXCEPT_HOST, &commits));
    TRY(gate_commits(&job->export.gate, pair, &commits));
    TRY(check_lfs(job, part, &objects));
    return findings_block(job->export.gate.findings)
               ? 0
               : quarantine_pack(&pair->q, &objects, &part->pack);
}

static bool has_work(const struct job *job, const struct branch_part *part)
{
    const struct scan_layout *layout = &job->export.inherited.layout;
    VEC_EACH (delta, &job->export.changes)
        if (layout_owner(layout, delta->path) == part->pair.checkout)
            return true;
    for (const struct branch_part *child = part; child < job->parts + job->count; child++)
        if (is_moved_child(job, part, child))
            return true;
    return !oid_equal(&part->pair.head, &part->pair.start);
}

/* A submodule that was removed whole is a change to its parent, and none to itself. */
static bool is_gone(const struct export *export, const struct scan_layout_checkout *checkout)
{
    AUTO(entries) struct entries entries = { 0 };
    return gitdir_list(export->now, "", checkout->prefix, &entries) == 0 && !entries.count;
}

static int prepare_part(struct job *job, struct branch_part *part,
                        const struct scan_layout_checkout *checkout)
{
    struct export *export = &job->export;
    struct repo_pair *pair = &part->pair;
    if (!export_takes_checkout(export, checkout))
        return 0;
    TRY(repo_pair_read(export->inherited.scan, checkout, export->now, pair));
    if (*checkout->prefix && (is_gone(export, checkout) || !has_work(job, part)))
        return 0;
    export_note_busy(export, pair);
    TRY(repo_pair_open(pair, checkout_repo(job->request->checkout)));
    TRY(find_branch(job, part));
    TRY(make_work(job, part));
    part->wanted =
        oid_set(&part->work) && (!*checkout->prefix || !oid_equal(&part->work, &pair->start));
    if (!part->wanted)
        return 0;
    TRY(make_tip(job, part));
    return check_part(job, part);
}

static int describe(struct job *job)
{
    struct branch_part *top = job->parts;
    struct branch_result *result = job->result;
    AUTO(buf) struct buf revs = { 0 };
    result->tip = top->tip;
    result->created = top->wanted && !oid_set(&top->old);
    for (size_t i = 1; i < job->count; i++)
        if (job->parts[i].wanted)
            refs_add(&result->submodules, job->parts[i].pair.checkout->prefix, &job->parts[i].tip);
    if (!top->wanted)
        return 0;
    revs_add(&revs, &top->tip, false);
    revs_add(&revs, &top->old, true);
    revs_add(&revs, &top->pair.start, true);
    TRY(commits_list(&top->pair.q, &revs, EXCEPT_NONE, &result->commits));
    VEC_EACH (commit, &result->commits) {
        struct buf subject = { 0 };
        TRY(known_values_redact(job->request->checkout, commit->name, &subject));
        free(commit->name);
        commit->name = buf_take(&subject);
    }
    return 0;
}

static int import_part(struct branch_part *part)
{
    VEC_EACH (object, &part->lfs)
        TRY(lfs_import(&part->pair, &object->id));
    return part->pack.len ? quarantine_import(&part->pair.q, part->pack.data) : 0;
}

static int move_branch(struct job *job, struct branch_part *part)
{
    const struct workspace *workspace = job->request->workspace;
    AUTO(mem) char *reason = xformat("wsfs merge %s", workspace->name);
    AUTO(mem) char *name = memory_name(job, part);
    /* With the old value git refuses if someone has moved the branch meanwhile. */
    TRY(repo_git(part->pair.repo,
                 ARGV("-c", "core.fsync=reference", "update-ref", "--no-deref", "-m", reason,
                      job->ref, part->tip.hex, part->old.hex),
                 NULL, NULL));
    return exported_remember(view_client(job->export.now), workspace, name, &part->work);
}

int branch_merge(struct client *client, const struct branch_request *request,
                 struct branch_result *out)
{
    *out = (struct branch_result){ 0 };
    AUTO(job)
    struct job job = {
        .request = request,
        .result = out,
        .export = { request->workspace, { request->checkout, &out->findings, request->approvals } },
        .ref = xformat("refs/heads/%s", request->branch),
    };
    if (!ref_name_valid(job.ref) || *request->branch == '-' ||
        text_equal(request->branch, "HEAD") || text_equal(request->branch, "@"))
        return fail(EINVAL, "git does not take '%s' as the name of a branch", request->branch);
    TRY(export_begin(&job.export, client));
    const struct scan_layout *layout = &job.export.inherited.layout;
    job.count = layout->count;
    job.parts = xcalloc(job.count, sizeof *job.parts);
    for (size_t i = job.count; i--;)
        TRY(prepare_part(&job, &job.parts[i], &layout->items[i]));
    const char *unmatched = request->pathspec ? pathspec_unmatched(request->pathspec) : NULL;
    if (unmatched)
        return fail(ENOENT, "'%s' matches no change in %s; see 'wsfs diff %s --stat'", unmatched,
                    request->workspace->name, request->workspace->name);
    TRY(export_note_git_work(&job.export));
    TRY(describe(&job));
    if (request->dry_run || findings_block(&out->findings) || !job.parts->wanted)
        return 0;
    for (size_t i = job.count; i--;)
        TRY(job.parts[i].wanted ? import_part(&job.parts[i]) : 0);
    for (size_t i = job.count; i--;)
        TRY(job.parts[i].wanted ? move_branch(&job, &job.parts[i]) : 0);
    return export_finish(&job.export, &out->tip);
}
