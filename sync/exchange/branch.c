/* Everything is built and judged in quarantines first, submodules before their parents. Only then
 * do objects, and last of all refs, enter the host's repositories. */
#include "sync/exchange/branch.h"

#include "sync/exchange/exported.h"
#include "sync/gate/commits.h"
#include "sync/gitdir/lfs.h"
#include "util/error.h"
#include "util/text.h"

/* The branch in one checkout. */
struct limb {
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
    struct carry carry;
    char *ref;
    struct limb *limbs; /* one for each checkout */
    size_t count;
};

static void job_drop(struct job *job)
{
    for (size_t i = 0; i < job->count; i++) {
        repo_pair_drop(&job->limbs[i].pair);
        buf_drop(&job->limbs[i].pack);
        refs_drop(&job->limbs[i].lfs);
    }
    free(job->limbs);
    free(job->ref);
    carry_drop(&job->carry);
}

void branch_result_drop(struct branch_result *result)
{
    findings_drop(&result->findings);
    refs_drop(&result->commits);
    refs_drop(&result->submodules);
}

static int find_branch(struct job *job, struct limb *limb)
{
    const struct repo *repo = limb->pair.repo;
    AUTO(buf) struct buf out = { 0 };
    AUTO(strings) struct strings words = { 0 };
    TRY(repo_git(repo, GIT_ARGS("worktree", "list", "--porcelain", "-z"), NULL, &out));
    strings_split(&words, buf_text(&out), out.len, '\0');
    AUTO(mem) char *checked_out = xformat("branch %s", job->ref);
    if (strings_has(&words, checked_out))
        return fail(EBUSY,
                    "the branch %s is checked out in %s, and --branch leaves working trees alone; "
                    "name another, or use a plain 'wsfs merge'",
                    job->request->branch, repo->worktree);
    buf_resize(&out, 0);
    strings_drop(&words);
    TRY(repo_git(repo, GIT_ARGS("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads"),
                 NULL, &out));
    strings_split(&words, buf_text(&out), out.len, '\n');
    VEC_EACH (line, &words) {
        struct oid id;
        const char *name = *line + oid_parse(*line, &id) + 1;
        if (text_equal(name, job->ref))
            limb->old = id;
        else if (path_within(name, job->ref) || path_within(job->ref, name))
            return fail(EEXIST, "git cannot have a branch %s beside %s; name another",
                        job->request->branch, name + strlen("refs/heads/"));
    }
    return 0;
}

static char *memory_name(const struct job *job, const struct limb *limb)
{
    return xformat("branch/%s:%s", job->request->branch, limb->pair.checkout->prefix);
}

/* What an earlier run put on this branch, if that is still there. */
static int find_earlier(struct job *job, struct limb *limb, struct oid *out)
{
    AUTO(mem) char *name = memory_name(job, limb);
    TRY(delivery_recall(view_client(job->carry.now), job->request->workspace, name, out));
    int kept = commits_contain(&limb->pair.q, &limb->old, out);
    if (kept <= 0)
        *out = (struct oid){ 0 };
    return MIN(kept, 0);
}

/* The limb of a submodule that lies directly in this checkout, and has changed. */
static bool is_moved_child(const struct job *job, const struct limb *limb, const struct limb *child)
{
    return child->wanted && child != limb && oid_set(&child->work) &&
           layout_owner(&job->carry.heritage.layout, child->pair.checkout->prefix) ==
               limb->pair.checkout;
}

static void add_submodules(struct job *job, struct limb *limb, struct tree_edits *edits)
{
    for (const struct limb *child = limb; child < job->limbs + job->count; child++) {
        if (!is_moved_child(job, limb, child))
            continue;
        const char *path = repo_pair_inner(&limb->pair, child->pair.checkout->prefix);
        tree_edits_add(edits, path, GITLINK_MODE, &child->work);
    }
}

static int full_tree(struct job *job, struct limb *limb, struct oid *out)
{
    struct repo_pair *pair = &limb->pair;
    AUTO(strings) struct strings paths = { 0 };
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    TRY(carry_changed_paths(&job->carry, pair, &paths));
    TRY(carry_capture(&job->carry, pair, job->carry.now, &pair->head, &paths, &edits));
    add_submodules(job, limb, &edits);
    return tree_edit(&pair->q, &pair->head, &edits, out);
}

/* The tree of `onto` with the files that the pathspec chooses. */
static int chosen_tree(struct job *job, struct limb *limb, const struct oid *onto, struct oid *out)
{
    struct repo_pair *pair = &limb->pair;
    AUTO(strings) struct strings paths = { 0 };
    AUTO(strings) struct strings chosen = { 0 };
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    TRY(carry_changed_paths(&job->carry, pair, &paths));
    VEC_EACH (inner, &paths) {
        AUTO(mem) char *path = repo_pair_path(pair, *inner);
        if (changeset_find(&job->carry.changes, path) &&
            pathspec_matches(job->request->pathspec, path))
            strings_add(&chosen, *inner);
        else
            carry_leave(&job->carry, path, NULL);
    }
    TRY(carry_capture(&job->carry, pair, job->carry.now, onto, &chosen, &edits));
    add_submodules(job, limb, &edits);
    return tree_edit(&pair->q, onto, &edits, out);
}

/* The commit of the workspace's files. It descends from an earlier run's, so that the branch can
 * move forward although the agent has since committed, or changed, what was uncommitted then. */
static int make_work(struct job *job, struct limb *limb)
{
    const struct branch_request *request = job->request;
    struct repo_pair *pair = &limb->pair;
    struct oid parents[2] = { [1] = request->pathspec ? pair->start : pair->head }, tree;
    TRY(find_earlier(job, limb, &parents[0]));
    int superseded = commits_contain(&pair->q, &parents[1], &parents[0]);
    int unmoved = commits_contain(&pair->q, &parents[0], &parents[1]);
    TRY(MIN(superseded, unmoved));
    if (request->pathspec && !superseded && !unmoved) {
        parents[0] = (struct oid){ 0 }; /* an update came between: the two are merged later */
        superseded = 1;
    }
    const struct oid *parent = &parents[superseded];
    TRY(request->pathspec ? chosen_tree(job, limb, parent, &tree) : full_tree(job, limb, &tree));
    AUTO(mem)
    char *message = request->message
                        ? xstrdup(request->message)
                        : xformat("Take the changes of workspace %s", request->workspace->name);
    if (superseded || unmoved)
        return commits_extend(&pair->q, parent, &tree, message, &limb->work);
    return commits_make(&pair->q, &tree, parents, COUNT(parents), message, &limb->work);
}

static int make_tip(struct job *job, struct limb *limb)
{
    struct quarantine *q = &limb->pair.q;
    int forward = commits_contain(q, &limb->work, &limb->old);
    int present = commits_contain(q, &limb->old, &limb->work);
    TRY(MIN(forward, present));
    limb->tip = present ? limb->old : limb->work;
    if (forward || present)
        return 0;
    AUTO(strings) struct strings conflicts = { 0 };
    struct oid tree;
    TRY(commits_merge(q, &limb->old, &limb->work, &tree, &conflicts));
    if (!oid_set(&tree) && !conflicts.count)
        strings_add(&conflicts, ".");
    VEC_EACH (inner, &conflicts) {
        AUTO(mem) char *path = repo_pair_path(&limb->pair, *inner);
        findings_add(job->carry.findings, FINDING_CONFLICT, path,
                     "the branch %s has other changes to it", job->request->branch);
    }
    if (!oid_set(&tree))
        return 0;
    AUTO(mem)
    char *message =
        xformat("Merge workspace %s into %s", job->request->workspace->name, job->request->branch);
    return commits_make(q, &tree, (struct oid[]){ limb->old, limb->work }, 2, message, &limb->tip);
}

static int check_lfs(struct job *job, struct limb *limb, const struct refs *objects)
{
    AUTO(refs) struct refs wanted = { 0 };
    TRY(lfs_pointers(&limb->pair.q, objects, &wanted));
    VEC_EACH (object, &wanted) {
        AUTO(mem) char *path = repo_pair_path(&limb->pair, object->name);
        AUTO(mem) char *place = NULL;
        TRY(lfs_host_path(&limb->pair, &object->id, &place));
        bool on_host = access(place, F_OK) == 0;
        AUTO(sniffer) struct sniffer sniffer = { .guard = &job->carry.guard };
        int r = lfs_stream(&limb->pair, &object->id, sniffer_take, &sniffer);
        if (r == -ENOENT) {
            findings_add(job->carry.findings, FINDING_NOTE, path, LFS_ABSENT);
            continue;
        }
        TRY(r);
        sniffer_end(&sniffer);
        if (sniffer.real)
            vet_hold(job->carry.findings, &job->request->allowed, path, HOLDS_REAL_VALUE);
        if (!on_host)
            refs_add(&limb->lfs, object->name, &object->id);
    }
    return 0;
}

static int check_limb(struct job *job, struct limb *limb)
{
    struct repo_pair *pair = &limb->pair;
    AUTO(buf) struct buf revs = { 0 };
    AUTO(refs) struct refs objects = { 0 };
    AUTO(refs) struct refs commits = { 0 };
    revs_add(&revs, &limb->tip, false);
    TRY(commits_objects(&pair->q, &revs, EXCEPT_HOST, &objects));
    TRY(repo_pair_exclude_inherited(pair, &revs));
    TRY(commits_list(&pair->q, &revs, EXCEPT_HOST, &commits));
    TRY(vet_commits(&job->carry, pair, &commits, &job->request->allowed));
    TRY(check_lfs(job, limb, &objects));
    if (findings_block(job->carry.findings) || !objects.count)
        return 0;
    return quarantine_pack(&pair->q, &objects, &limb->pack);
}

static bool has_work(const struct job *job, const struct limb *limb)
{
    const struct scan_layout *layout = &job->carry.heritage.layout;
    VEC_EACH (delta, &job->carry.changes)
        if (layout_owner(layout, delta->path) == limb->pair.checkout)
            return true;
    for (const struct limb *child = limb; child < job->limbs + job->count; child++)
        if (is_moved_child(job, limb, child))
            return true;
    return !oid_equal(&limb->pair.head, &limb->pair.start);
}

/* A submodule that was removed whole is a change to its parent, and none to itself. */
static bool is_gone(const struct carry *carry, const struct scan_layout_checkout *checkout)
{
    AUTO(entries) struct entries entries = { 0 };
    return gitdir_list(carry->now, "", checkout->prefix, &entries) == 0 && !entries.count;
}

static int prepare_limb(struct job *job, struct limb *limb,
                        const struct scan_layout_checkout *checkout)
{
    struct carry *carry = &job->carry;
    struct repo_pair *pair = &limb->pair;
    if (!carry_takes_checkout(carry, checkout))
        return 0;
    TRY(repo_pair_read(carry->heritage.scan, checkout, carry->now, pair));
    if (*checkout->prefix && (is_gone(carry, checkout) || !has_work(job, limb)))
        return 0;
    carry_note_busy(carry, pair);
    TRY(repo_pair_open(pair, job->request->repo));
    TRY(find_branch(job, limb));
    TRY(make_work(job, limb));
    limb->wanted =
        oid_set(&limb->work) && (!*checkout->prefix || !oid_equal(&limb->work, &pair->start));
    if (!limb->wanted)
        return 0;
    TRY(make_tip(job, limb));
    return check_limb(job, limb);
}

static int describe(struct job *job)
{
    struct limb *top = job->limbs;
    struct branch_result *result = job->result;
    AUTO(buf) struct buf revs = { 0 };
    result->tip = top->tip;
    result->created = top->wanted && !oid_set(&top->old);
    for (size_t i = 1; i < job->count; i++)
        if (job->limbs[i].wanted)
            refs_add(&result->submodules, job->limbs[i].pair.checkout->prefix, &job->limbs[i].tip);
    if (!top->wanted)
        return 0;
    revs_add(&revs, &top->tip, false);
    revs_add(&revs, &top->old, true);
    revs_add(&revs, &top->pair.start, true);
    TRY(commits_list(&top->pair.q, &revs, EXCEPT_NONE, &result->commits));
    VEC_EACH (commit, &result->commits) {
        struct buf subject = { 0 };
        buf_puts(&subject, commit->name);
        secret_known_redact(job->carry.guard.keyring.known, &subject);
        free(commit->name);
        commit->name = buf_take(&subject);
    }
    return 0;
}

static int import_limb(struct limb *limb)
{
    VEC_EACH (object, &limb->lfs)
        TRY(lfs_import(&limb->pair, &object->id));
    return limb->pack.len ? quarantine_import(&limb->pair.q, limb->pack.data) : 0;
}

static int move_branch(struct job *job, struct limb *limb)
{
    const struct workspace *workspace = job->request->workspace;
    AUTO(mem) char *reason = xformat("wsfs merge %s", workspace->name);
    AUTO(mem) char *name = memory_name(job, limb);
    /* With the old value git refuses if someone has moved the branch meanwhile. */
    TRY(repo_git(limb->pair.repo,
                 GIT_ARGS("-c", "core.fsync=reference", "update-ref", "--no-deref", "-m", reason,
                          job->ref, limb->tip.hex, limb->old.hex),
                 NULL, NULL));
    return delivery_remember(view_client(job->carry.now), workspace, name, &limb->work);
}

int branch_merge(struct client *client, const struct branch_request *request,
                 struct branch_result *out)
{
    *out = (struct branch_result){ 0 };
    AUTO(job)
    struct job job = {
        .request = request,
        .result = out,
        .carry = { request->repo, request->workspace, &out->findings },
        .ref = xformat("refs/heads/%s", request->branch),
    };
    if (!ref_name_valid(job.ref) || *request->branch == '-' ||
        text_equal(request->branch, "HEAD") || text_equal(request->branch, "@"))
        return fail(EINVAL, "git does not take '%s' as the name of a branch", request->branch);
    TRY(carry_begin(&job.carry, client));
    const struct scan_layout *layout = &job.carry.heritage.layout;
    job.count = layout->count;
    job.limbs = xcalloc(job.count, sizeof *job.limbs);
    for (size_t i = job.count; i--;)
        TRY(prepare_limb(&job, &job.limbs[i], &layout->items[i]));
    const char *unmatched = request->pathspec ? pathspec_unmatched(request->pathspec) : NULL;
    if (unmatched)
        return fail(ENOENT, "'%s' matches no change in %s; see 'wsfs diff %s --stat'", unmatched,
                    request->workspace->name, request->workspace->name);
    TRY(carry_note_git_work(&job.carry));
    TRY(describe(&job));
    if (request->dry_run || findings_block(&out->findings) || !job.limbs->wanted)
        return 0;
    for (size_t i = job.count; i--;)
        TRY(job.limbs[i].wanted ? import_limb(&job.limbs[i]) : 0);
    for (size_t i = job.count; i--;)
        TRY(job.limbs[i].wanted ? move_branch(&job, &job.limbs[i]) : 0);
    return carry_finish(&job.carry, &out->tip);
}
