/* The workspace's commits made anew: without the user's uncommitted work, on another commit, or as
 * one. The result is settled first, and the commits are then replayed toward it. */
#include "client/view_ops.h"
#include "sync/base/given.h"
#include "sync/exchange/branch_job.h"
#include "sync/git/commit_text.h"
#include "sync/git/commits.h"
#include "sync/git/replay.h"
#include "sync/gitdir/update_branch.h"
#include "util/text.h"

/* What the user had not committed at one fork or update. */
struct layer {
    struct oid commit, files;
};

struct rewriting {
    struct branch_job *job;
    struct branch_part *part;
    struct quarantine *q;
    struct layer present;
    VEC(struct layer) earlier;
    struct oid files; /* the workspace's, once they are clean */
    struct refs commits;
};

static void rewriting_drop(struct rewriting *job)
{
    free(job->earlier.items);
    refs_drop(&job->commits);
}

/* Takes a layer out of *tree. A file that conflicts is left as it was, and appended, unless it is
 * gone anyway. A new one in a directory that the layer renamed stays where git has moved it. */
static int strip(struct rewriting *job, const struct layer *layer, struct oid *tree,
                 struct strings *entangled)
{
    AUTO(strings) struct strings conflicts = { 0 }, restored = { 0 };
    struct oid whole = *tree;
    TRY(commits_merge_from(job->q, &layer->files, &whole, &layer->commit, tree, &conflicts));
    VEC_EACH (path, &conflicts) {
        struct oid id;
        int mode = tree_lookup(job->q, &whole, *path, &id);
        int committed = tree_lookup(job->q, &layer->commit, *path, &id);
        int given = tree_lookup(job->q, &layer->files, *path, &id);
        TRY(MIN(mode, MIN(committed, given)));
        if (mode)
            strings_add(entangled, *path);
        if (mode || committed || given)
            strings_add(&restored, *path);
    }
    return tree_take(job->q, &whole, &restored, tree);
}

/* A submodule's commits may have been rewritten too, and the branch has only the new ones. */
static int follow_submodules(struct rewriting *job, struct oid *tree)
{
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    for (struct branch_part *child = job->part; child < job->job->parts + job->job->count;
         child++) {
        if (!branch_is_moved_child(job->job, job->part, child))
            continue;
        const char *path =
            path_under(child->pair->checkout->prefix, job->part->pair->checkout->prefix);
        struct oid id;
        int mode = tree_lookup(job->q, tree, path, &id);
        int kept = mode == GITLINK_MODE ? commits_contain(&child->pair->q, &child->work, &id)
                   : mode < 0           ? mode
                                        : 1;
        if (!kept)
            kept = commits_on_host(&child->pair->q, &id);
        TRY(kept);
        if (!kept)
            tree_edits_add(&edits, path, GITLINK_MODE, &child->work);
    }
    struct oid from = *tree;
    return tree_edit(job->q, &from, &edits, tree);
}

/* A commit that has the user's lines half reworked gets the file as it is in the end. */
static int filter(void *context, struct oid *tree)
{
    struct rewriting *job = context;
    AUTO(strings) struct strings entangled = { 0 };
    TRY(strip(job, &job->present, tree, &entangled));
    TRY(tree_take(job->q, &job->files, &entangled, tree));
    VEC_EACH (layer, &job->earlier)
        TRY(strip(job, layer, tree, &entangled));
    return follow_submodules(job, tree);
}

static int load_layer(struct rewriting *job, struct view *scan, const struct strings *paths,
                      struct layer *out)
{
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    TRY(given_edits(job->part->ground, scan, paths, &out->commit, &edits));
    return tree_edit(job->q, &out->commit, &edits, &out->files);
}

/* What the user has committed since is theirs no longer to keep out. */
static int load_earlier(struct rewriting *job, const char *link, const struct strings *paths)
{
    AUTO(view) struct view *scan = NULL;
    AUTO(strings) struct strings conflicts = { 0 };
    AUTO(tree_edits) struct tree_edits lacking = { 0 };
    AUTO(strings) struct strings uncommitted = { 0 };
    const struct oid *start = &job->part->pair->start;
    struct layer layer;
    struct oid merged;
    TRY(view_link(job->job->export.base.stored, link, &scan));
    TRY(load_layer(job, scan, paths, &layer));
    TRY(commits_merge_from(job->q, &layer.commit, start, &layer.files, &merged, &conflicts));
    TRY(commits_tree_diff(job->q, start, &merged, &lacking));
    VEC_EACH (edit, &lacking)
        strings_add(&uncommitted, edit->path);
    TRY(load_layer(job, scan, &uncommitted, &layer));
    VEC_PUSH(&job->earlier, layer);
    return 0;
}

/* Returns 0 if the agent's work cannot be told from the user's. */
static int clean_files(struct rewriting *job)
{
    struct export *export = &job->job->export;
    AUTO(strings) struct strings paths = { 0 };
    AUTO(strings) struct strings links = { 0 };
    AUTO(strings) struct strings entangled = { 0 };
    TRY(given_committed_paths(job->part->ground, &paths));
    TRY(view_names(export->base.stored, LINK_GIVEN, &links));
    for (size_t i = links.count; i-- > 0;)
        TRY(load_earlier(job, links.items[i], &paths));
    TRY(export_changed_paths(export, job->part->pair, &paths));
    TRY(load_layer(job, export->base.inherited.scan, &paths, &job->present));
    TRY(strip(job, &job->present, &job->files, &entangled));
    if (entangled.count)
        branch_add_conflicts(
            job->job, job->part, &entangled,
            "the agent's change builds on what you had not committed; once that is committed, run "
            "'wsfs update'; or leave the file out with -- ':!PATH'");
    return !entangled.count;
}

/* Lists the workspace's own commits, and finds the commit that its files build on. */
static int find_own(struct rewriting *job, const struct oid *asked, struct oid *base,
                    struct oid *onto)
{
    struct ground *ground = job->part->ground;
    const struct repo_pair *pair = job->part->pair;
    AUTO(vec) struct oids shared = { 0 };
    AUTO(buf) struct buf revs = { 0 };
    if (job->job->request->pathspec) {
        *base = pair->start;
        *onto = oid_set(asked) ? *asked : *base;
        return 0;
    }
    AUTO(vec) struct oids hosts = { 0 };
    AUTO(vec) struct oids bases = { 0 };
    oids_add(&hosts, asked);
    if (!ground->hostless)
        oids_add(&hosts, &ground->host);
    TRY(ground_shared(ground, &ground->heads, &hosts, &bases, &shared));
    revs_add(&revs, &pair->head, false);
    revs_add(&revs, &pair->dir.merging, false);
    revs_add_all(&revs, &shared, true);
    TRY(commits_list(job->q, &revs, EXCEPT_NONE, &job->commits));

    *onto = oid_set(asked) ? *asked : bases.count == 1 ? *bases.items : pair->start;
    return commits_virtual(job->q, &bases, base);
}

/* A secret file has the values of the workspace's commit, and no other version may be merged into
 * it. */
static int leave_masked(struct rewriting *job, const struct oid *base, const struct oid *onto)
{
    struct export *export = &job->job->export;
    AUTO(strings) struct strings paths = { 0 };
    VEC_EACH (delta, &export->changes) {
        const char *inner = path_under(delta->path, job->part->pair->checkout->prefix);
        struct oid old, new;
        if (!delta->masked || !inner || !gate_host_secret(&export->gate, delta->path) ||
            map_has(&export->gate.in_git, delta->path))
            continue;
        TRY(tree_lookup(job->q, base, inner, &old));
        TRY(tree_lookup(job->q, onto, inner, &new));
        if (oid_equal(&old, &new))
            continue;
        strings_add(&paths, inner);
        export_leave(export, delta->path,
                     "it is a secret file, and the commit that the branch starts from has another "
                     "version of it");
    }
    return tree_take(job->q, base, &paths, &job->files);
}

/* The message of the only commit, or the subjects of all. */
static int describe_all(struct rewriting *job, struct buf *out)
{
    AUTO(vec) VEC(const struct ref *) own = { 0 };
    AUTO(commit_text) struct commit_text first = { 0 };
    VEC_EACH (commit, &job->commits)
        if (!text_starts(commit->name, BRANCH_MERGE_SUBJECT))
            VEC_PUSH(&own, commit);
    if (!own.count || job->job->request->message) {
        AUTO(mem) char *message = branch_message(job->job->request);
        buf_puts(out, message);
        return 0;
    }
    TRY(commit_text_read(job->q, &own.items[0]->id, &first));
    buf_puts(out, first.message);
    buf_chomp(out);
    for (size_t i = 1; i < own.count; i++)
        buf_printf(out, "%s\n* %s", i == 1 ? "\n" : "", own.items[i]->name);
    return 0;
}

int branch_rewrite(struct branch_job *branch, struct branch_part *part, const struct oid *tree,
                   struct oid *onto, struct oid *tip)
{
    const struct branch_request *request = branch->request;
    AUTO(rewriting) struct rewriting job = { branch, part, &part->pair->q, .files = *tree };
    AUTO(strings) struct strings conflicts = { 0 };
    struct oid base, target;
    TRY(find_own(&job, part == branch->parts ? &branch->onto : &(struct oid){ 0 }, &base, onto));
    int clean = request->clean ? clean_files(&job) : 1;
    if (clean <= 0)
        return clean;
    TRY(leave_masked(&job, &base, onto));
    clean = commits_merge_from(job.q, &base, onto, &job.files, &target, &conflicts);
    if (clean <= 0) {
        AUTO(mem)
        char *reason = xformat("%s has other changes to it", request->onto ?: "the repository");
        branch_add_conflicts(branch, part, &conflicts, reason);
        return clean;
    }

    AUTO(buf) struct buf message = { 0 };
    AUTO(vec) struct oids rewritten = { 0 };
    struct oid last = *onto;
    if (!request->squash) {
        TRY(replay_commits(&(struct replay){ job.q, &job.commits, *onto, target, &conflicts,
                                             request->clean ? filter : NULL, &job },
                           &last, &rewritten));
        refs_drop(&job.commits);
    }
    VEC_EACH (inner, &conflicts) {
        AUTO(mem) char *path = repo_pair_path(part->pair, *inner);
        findings_add(branch->export.gate.findings, FINDING_NOTE, path, REPLAY_RESOLVED);
    }
    TRY(describe_all(&job, &message));
    return commits_extend(job.q, &last, &target, buf_text(&message), tip);
}
