/* Everything is built and judged in quarantines first, submodules before their parents. Only then
 * do objects, and last of all refs, enter the host's repositories. */
#include "sync/exchange/branch.h"

#include "secrets/known/search.h"
#include "sync/base/notices.h"
#include "sync/exchange/branch_job.h"
#include "sync/git/commit_text.h"
#include "sync/gitdir/lfs.h"
#include "util/error.h"
#include "util/text.h"

enum {
    COMMITS_NAMED = 3
};

static void branch_job_drop(struct branch_job *job)
{
    for (size_t i = 0; i < job->count; i++) {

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

static int find_branch(struct branch_job *job, struct branch_part *part)
{
    const struct repo *repo = part->pair->repo;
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

static int make_tip(struct branch_job *job, struct branch_part *part)
{
    struct quarantine *q = &part->pair->q;
    int forward = commits_contain(q, &part->work, &part->old);
    int present = commits_contain(q, &part->old, &part->work);
    TRY(MIN(forward, present));
    part->tip = present && !part->replaces ? part->old : part->work;
    if (forward || present || part->replaces)
        return 0;
    AUTO(strings) struct strings conflicts = { 0 };
    struct oid tree;
    int clean = commits_merge(q, &part->old, &part->work, &tree, &conflicts);
    TRY(clean);
    if (!clean) {
        AUTO(mem)
        char *reason = xformat("the branch %s has other changes to it", job->request->branch);
        branch_add_conflicts(job, part, &conflicts, reason);
        return 0;
    }
    AUTO(mem)
    char *message =
        xformat("Merge workspace %s into %s", job->request->workspace->name, job->request->branch);
    return commits_make(q, &tree, (struct oid[]){ part->old, part->work }, 2, message, &part->tip);
}

static int check_lfs(struct branch_job *job, struct branch_part *part, const struct refs *objects)
{
    AUTO(refs) struct refs wanted = { 0 };
    TRY(lfs_pointers(&part->pair->q, objects, &wanted));
    VEC_EACH (object, &wanted) {
        AUTO(mem) char *path = repo_pair_path(part->pair, object->name);
        AUTO(mem) char *place = NULL;
        TRY(lfs_host_path(part->pair, &object->id, &place));
        bool on_host = access(place, F_OK) == 0;
        AUTO(secret_search) struct secret_search search = { job->export.gate.secrets.known };
        int r = lfs_stream(part->pair, &object->id, secret_search_feed, &search);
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

/* A dry run signs nothing, so there the commits that wsfs would make do not count. */
static int note_unsigned(struct branch_job *job, struct branch_part *part,
                         const struct refs *commits)
{
    struct repo_pair *pair = part->pair;
    AUTO(strings) struct strings ids = { 0 };
    VEC_EACH (commit, commits) {
        AUTO(commit_text) struct commit_text text = { 0 };
        TRY(commit_text_read(&pair->q, &commit->id, &text));
        int counts = text.is_signed  ? 0
                     : pair->q.signs ? 1
                                     : commits_contain(&pair->q, &pair->head, &commit->id);
        TRY(counts);
        if (counts)
            strings_adopt(&ids, xformat("%.12s", commit->id.hex));
    }
    AUTO(mem) char *some = text_name_some(&ids, COMMITS_NAMED);
    if (ids.count)
        findings_add(job->export.gate.findings, FINDING_NOTE, pair->checkout->prefix,
                     "your commits are signed, but %zu of the workspace's %s not (%s); --squash "
                     "makes one that is",
                     ids.count, ids.count == 1 ? "is" : "are", some);
    return 0;
}

static int check_part(struct branch_job *job, struct branch_part *part)
{
    struct repo_pair *pair = part->pair;
    AUTO(buf) struct buf revs = { 0 };
    AUTO(refs) struct refs objects = { 0 };
    AUTO(refs) struct refs commits = { 0 };
    revs_add(&revs, &part->tip, false);
    TRY(commits_objects(&pair->q, &revs, EXCEPT_HOST, &objects));
    TRY(repo_pair_exclude_inherited(pair, &revs));
    TRY(commits_list(&pair->q, &revs, EXCEPT_HOST, &commits));
    TRY(gate_commits(&job->export.gate, pair, &commits));
    TRY(check_lfs(job, part, &objects));
    TRY(part->wants_signatures ? note_unsigned(job, part, &commits) : 0);
    return findings_block(job->export.gate.findings)
               ? 0
               : quarantine_pack(&pair->q, &objects, &part->pack);
}

static bool has_work(const struct branch_job *job, const struct branch_part *part)
{
    const struct scan_layout *layout = &job->export.base.inherited.layout;
    VEC_EACH (delta, &job->export.changes)
        if (layout_owner(layout, delta->path) == part->pair->checkout)
            return true;
    for (const struct branch_part *child = part; child < job->parts + job->count; child++)
        if (branch_is_moved_child(job, part, child))
            return true;
    return !oid_equal(&part->pair->head, &part->pair->start);
}

/* A submodule that was removed whole is a change to its parent, and none to itself. */
static bool is_gone(const struct export *export, const struct scan_layout_checkout *checkout)
{
    AUTO(entries) struct entries entries = { 0 };
    return gitdir_list(export->now, "", checkout->prefix, &entries) == 0 && !entries.count;
}

static int open_part(struct branch_job *job, struct branch_part *part)
{
    AUTO(config) struct config config = { 0 };
    TRY(ground_open(part->ground));
    TRY(config_load(part->pair->repo, &config));
    TRY(config_get_bool(&config, "commit.gpgsign", &part->wants_signatures));
    part->pair->q.signs = part->wants_signatures && !job->request->dry_run;
    return find_branch(job, part);
}

static int prepare_part(struct branch_job *job, struct branch_part *part,
                        const struct scan_layout_checkout *checkout)
{
    struct export *export = &job->export;
    if (!export_takes_checkout(export, checkout) ||
        (*checkout->prefix && is_gone(export, checkout)))
        return 0;
    TRY(base_require_sound(&export->base, checkout->prefix));
    part->ground = base_ground(&export->base, checkout->prefix);
    if (!part->ground)
        return repo_pair_missing(checkout_repo(job->request->checkout), checkout->prefix);
    struct repo_pair *pair = part->pair = &part->ground->pair;
    if (*checkout->prefix && !has_work(job, part))
        return 0;

    export_note_busy(export, pair);
    TRY(open_part(job, part));
    TRY(branch_make_work(job, part));
    part->wanted =
        oid_set(&part->work) && (!*checkout->prefix || !oid_equal(&part->work, &pair->start));
    if (!part->wanted)
        return 0;
    TRY(make_tip(job, part));
    return check_part(job, part);
}

static int find_onto(struct branch_job *job)
{
    const struct branch_request *request = job->request;
    AUTO(buf) struct buf id = { 0 };
    TRY(base_require_sound(&job->export.base, ""));
    if (!request->onto)
        return 0;
    TRY(repo_resolve_commit(checkout_repo(request->checkout), request->onto, &id));
    oid_parse(buf_text(&id), &job->onto);
    return base_check_related(base_ground(&job->export.base, ""), &job->onto, request->onto);
}

static int describe(struct branch_job *job)
{
    struct branch_part *top = job->parts;
    struct branch_result *result = job->result;
    AUTO(buf) struct buf revs = { 0 };
    result->tip = top->tip;
    result->created = top->wanted && !oid_set(&top->old);
    for (size_t i = 1; i < job->count; i++)
        if (job->parts[i].wanted)
            refs_add(&result->submodules, job->parts[i].pair->checkout->prefix, &job->parts[i].tip);
    if (!top->wanted)
        return 0;
    revs_add(&revs, &top->tip, false);
    revs_add(&revs, top->replaces ? &(struct oid){ 0 } : &top->old, true);
    revs_add(&revs, &job->onto, true);
    revs_add(&revs, &top->pair->start, true);
    TRY(commits_list(&top->pair->q, &revs, EXCEPT_NONE, &result->commits));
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
        TRY(lfs_import(part->pair, &object->id));
    return part->pack.len ? quarantine_import(&part->pair->q, part->pack.data) : 0;
}

static int move_branch(struct branch_job *job, struct branch_part *part)
{
    const struct workspace *workspace = job->request->workspace;
    AUTO(mem) char *reason = xformat("wsfs merge %s", workspace->name);

    /* With the old value git refuses if someone has moved the branch meanwhile. */
    TRY(repo_git(part->pair->repo,
                 ARGV("-c", "core.fsync=reference", "update-ref", "--no-deref", "-m", reason,
                      job->ref, part->tip.hex, part->old.hex),
                 NULL, NULL));
    return branch_remember(job, part);
}

int branch_merge(struct client *client, const struct branch_request *asked,
                 struct branch_result *out)
{
    struct branch_request settled = *asked, *request = &settled;
    *out = (struct branch_result){ 0 };
    AUTO(branch_job)
    struct branch_job job = {
        .request = request,
        .result = out,
        .export = { request->workspace,
                    { request->checkout, &out->findings, request->approvals },
                    .selection = request->selection },
        .ref = xformat("refs/heads/%s", request->branch),
    };
    if (!ref_name_valid(job.ref) || *request->branch == '-' ||
        text_equal(request->branch, "HEAD") || text_equal(request->branch, "@"))
        return fail(EINVAL, "git does not take '%s' as the name of a branch", request->branch);
    TRY(export_begin(&job.export, client));
    if (job.export.left.count)
        settled.clean = settled.squash = true;
    job.export.gate.is_cleaned = request->clean;
    TRY(find_onto(&job));
    const struct scan_layout *layout = &job.export.base.inherited.layout;
    job.count = layout->count;
    job.parts = xcalloc(job.count, sizeof *job.parts);
    for (size_t i = job.count; i--;)
        TRY(prepare_part(&job, &job.parts[i], &layout->items[i]));
    const char *unmatched = request->pathspec ? pathspec_unmatched(request->pathspec) : NULL;
    if (unmatched)
        return fail(ENOENT, "'%s' matches no change in %s; see 'wsfs diff %s --stat'", unmatched,
                    request->workspace->name, request->workspace->name);
    TRY(gate_unresolved(&job.export.gate, &job.export.changes, request->pathspec, job.export.now,
                        !request->pathspec));
    TRY(request->pathspec ? 0 : base_note_foreign(&job.export.base, &out->findings));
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
