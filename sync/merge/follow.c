#include "sync/merge/follow.h"

#include "client/view_ops.h"
#include "sync/diff/git_file.h"
#include "sync/git/commits.h"
#include "sync/merge/follow_masked.h"
#include "sync/merge/follow_replay.h"
#include "sync/model/links.h"
#include "sync/model/scan_notes.h"
#include "util/error.h"
#include "util/text.h"

static void follow_drop(struct follow *follow)
{
    strings_drop(&follow->conflicts);
    strings_drop(&follow->marked);
    dircache_drop(&follow->index);
    branch_move_drop(&follow->move);
}

/* The commits of the workspace's branch, against the host's new one. */
struct course {
    struct follow *follow;
    struct quarantine *q;
    struct oid head, host;
    struct oids shared; /* where the branch's own changes begin */
    struct standins standins;
    struct oid masked_host; /* see follow_masked.h */
};

static void course_drop(struct course *course)
{
    free(course->shared.items);
    standins_drop(&course->standins);
}

/* git merges with the host's real blobs, so it must not be asked to merge a withheld one. */
static int check_no_secret(const struct course *course, const struct tree_edits *edits)
{
    VEC_EACH (edit, edits)
        if (standins_find(&course->standins, edit->id.hex) ||
            standins_find(&course->standins, edit->old_id.hex))
            return fail(EAGAIN, "its commits change the secret file %s", edit->path);
    return 0;
}

static int check_difference(const struct course *course, const struct oid *from,
                            const struct oid *to)
{
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    TRY(commits_tree_diff(course->q, from, to, &edits));
    return check_no_secret(course, &edits);
}

/* The same for every commit on the way. */
static int check_commits(const struct course *course, const struct buf *revs, struct refs *out)
{
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    TRY(commits_list(course->q, revs, EXCEPT_NONE, out));
    TRY(commits_edits(course->q, out, &edits));
    return check_no_secret(course, &edits);
}

/* What merges took does not count here: the user may not have committed it. */
static int find_base(struct course *course, struct oid *out)
{
    struct ground *ground = course->follow->ground;
    AUTO(vec) struct oids heads = { 0 };
    AUTO(strings) struct strings conflicts = { 0 };
    oids_assign(&heads, &ground->replaced);
    oids_add(&heads, &course->head);
    AUTO(vec) struct oids bases = { 0 };
    TRY(ground_shared(ground, &heads, OIDS_OF(&course->host), &bases, &course->shared));
    TRY(commits_virtual(course->q, &bases, out));
    if (oids_equal(&ground->lent, &ground->repaid))
        return 0;
    struct oid lent, repaid, base = *out;
    TRY(commits_virtual(course->q, &ground->lent, &lent));
    TRY(commits_virtual(course->q, &ground->repaid, &repaid));
    TRY(commits_merge_from(course->q, &lent, &base, &repaid, out, &conflicts));
    return tree_take(course->q, &repaid, &conflicts, out);
}

/* Takes the user's uncommitted lines out of a file, where they can be told apart. */
static int drop_uncommitted(const struct course *course, const char *inner, struct tree_edit *file)
{
    const struct follow *follow = course->follow;
    struct checkout *checkout = follow->ground->checkout;
    AUTO(mem) char *path = repo_pair_path(&follow->ground->pair, inner);
    AUTO(git_file) struct git_file scanned = { 0 };
    AUTO(git_file) struct git_file result = { 0 };
    AUTO(git_file) struct git_file committed = { 0 };
    AUTO(git_file) struct git_file merged = { 0 };
    TRY(git_file_read(checkout, follow->plan->views[SIDE_THEIRS], path, &scanned));
    TRY(git_file_read(checkout, follow->result, path, &result));
    TRY(git_file_load(course->q, &course->masked_host, inner, &committed));
    int clean = git_file_merge(&scanned, &result, &committed, &merged);
    if (clean <= 0)
        return clean;
    *file = (struct tree_edit){ .mode = merged.mode };
    return merged.mode ? quarantine_put(course->q, "blob", &merged.text, &file->id) : 0;
}

/* A submodule gets the commit that its own update makes, or else the host's. */
static int resolve(const struct course *course, const char *inner, struct tree_edits *out)
{
    const struct follow *follow = course->follow;
    AUTO(mem) char *path = repo_pair_path(&follow->ground->pair, inner);
    struct tree_edit file = { 0 };
    int mode = tree_lookup(course->q, &course->host, inner, &file.id);
    TRY(mode);
    if (mode == GITLINK_MODE) {
        file.mode = mode;
        VEC_EACH (move, follow->planned)
            if (text_equal(move->pair->checkout->prefix, path) && !oid_set(&move->merging))
                file.id = move->commit;
    } else {
        TRY(follow_store_file(follow, follow->result, inner, &file));
        int r = tree_path_valid(inner) ? drop_uncommitted(course, inner, &file) : 0;
        TRY(r == -EFBIG ? 0 : r);
    }
    tree_edits_add(out, inner, file.mode, &file.id);
    return 0;
}

/* Sets follow->tree. Where the commits conflict, the files have the answer: the agent's resolution,
 * or the user's version of what was merged. Returns 1 if there was no conflict. */
static int merge_trees(struct course *course, const struct oid *base)
{
    struct follow *follow = course->follow;
    AUTO(strings) struct strings conflicts = { 0 };
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    AUTO(masked_trees) struct masked_trees masked = { &follow->ground->pair, &course->standins };
    struct oid from, head, merged;
    TRY(masked_trees_open(&masked, follow->plan->views[SIDE_THEIRS], base, &course->head));
    TRY(masked_trees_mask(&masked, base, &from));
    TRY(masked_trees_mask(&masked, &course->head, &head));
    TRY(masked_trees_mask(&masked, &course->host, &course->masked_host));
    TRY(check_difference(course, &from, &head));
    int clean =
        commits_merge_from(course->q, &from, &head, &course->masked_host, &merged, &conflicts);
    TRY(clean);
    VEC_EACH (path, &conflicts)
        TRY(resolve(course, *path, &edits));
    TRY(tree_edit(course->q, &merged, &edits, &follow->tree));
    TRY(check_difference(course, &course->masked_host, &follow->tree));
    TRY(masked_trees_keep_ids(&masked, &course->host, &course->masked_host, &follow->tree));
    return clean;
}

/* Appends where else the commit is. */
static int find_copy(const struct course *course, const struct oid *commit, struct buf *out)
{
    const struct repo_pair *pair = &course->follow->ground->pair;
    AUTO(buf) struct buf holder = { 0 };
    TRY(commits_holder(course->q, commit, &holder));
    if (holder.len) {
        buf_printf(out, "on the branch %s", holder.data);
        return 0;
    }
    AUTO(view) struct view *synced = NULL;
    AUTO(gitdir) struct gitdir then = { 0 };
    AUTO(vec) struct oids pushed = { 0 };
    TRY(view_probe_link(pair->now, LINK_SYNCED, &synced));
    if (synced && gitdir_read(synced, pair->checkout->prefix, &then) == 0)
        oids_add(&pushed, &then.head);
    VEC_EACH (ref, &pair->dir.refs) {
        const struct ref *given = refs_find(&pair->inherited.refs, ref->name);
        if (text_starts(ref->name, "refs/remotes/") && !(given && oid_equal(&given->id, &ref->id)))
            oids_add(&pushed, &ref->id);
    }
    TRY(commits_keep_present(course->q, &pushed));
    TRY(commits_bases(course->q, OIDS_OF(commit), &pushed, &pushed));
    buf_puts(out, oids_has(&pushed, commit) ? "pushed" : "");
    return 0;
}

static int note_rewritten(const struct course *course, const struct oid *onto,
                          const struct oids *rewritten)
{
    const struct follow *follow = course->follow;
    AUTO(buf) struct buf copy = { 0 };
    if (!rewritten->count)
        return 0;
    TRY(find_copy(course, rewritten->items, &copy));
    findings_add(follow->plan->findings, FINDING_NOTE, follow->ground->pair.checkout->prefix,
                 "the repository has left a commit that the workspace was on, so the workspace's "
                 "own commits are replayed on %.12s%s%s",
                 onto->hex, copy.len ? "; that rewrites commits which are already " : "",
                 buf_text(&copy));
    return 0;
}

static int replay_branch(struct course *course, const struct oid *base, const struct oid *onto,
                         const struct oid *tree, struct oid *out)
{
    const struct ground *ground = course->follow->ground;
    AUTO(buf) struct buf lent = { 0 };
    AUTO(buf) struct buf own = { 0 };
    AUTO(refs) struct refs commits = { 0 };
    AUTO(vec) struct oids rewritten = { 0 };
    AUTO(strings) struct strings resolved = { 0 };
    revs_add_all(&lent, &ground->lent, false);
    revs_add_all(&lent, &ground->repaid, true);
    TRY(ground->lent.count ? check_commits(course, &lent, &commits) : 0);
    revs_add(&own, &course->head, false);
    revs_add_all(&own, &course->shared, true);
    revs_add(&own, &course->host, true);
    revs_add_all(&own,
                 oids_equal(&ground->lent, &ground->repaid) ? &(struct oids){ 0 } : &ground->lent,
                 true);
    TRY(check_commits(course, &own, &commits));

    struct oid tip;
    TRY(follow_replay(&(struct replay){ course->q, &commits, *onto, *tree, &resolved }, &own, base,
                      &tip, &rewritten));
    VEC_EACH (inner, &resolved) {
        AUTO(mem) char *path = repo_pair_path(&ground->pair, *inner);
        findings_add(course->follow->plan->findings, FINDING_NOTE, path, REPLAY_RESOLVED);
    }
    TRY(commits_extend(course->q, &tip, tree, "Keep what earlier merges resolved", out));
    AUTO(buf) struct buf made = { 0 };
    AUTO(refs) struct refs copies = { 0 };
    revs_add(&made, out, false);
    revs_add(&made, &course->host, true);
    TRY(check_commits(course, &made, &copies));
    return note_rewritten(course, onto, &rewritten);
}

/* 1 if the branch has a commit of the host's that the new one lacks, else 0. */
static int has_dropped_commits(const struct course *course)
{
    VEC_EACH (id, &course->shared) {
        int kept = commits_contain(course->q, &course->host, id);
        if (kept <= 0)
            return kept < 0 ? kept : 1;
    }
    return !oids_equal(&course->follow->ground->lent, &course->follow->ground->repaid);
}

/* A merge that waits must not have the dropped commits behind it: its commit would take their
 * changes out, as if the agent had. So the branch first goes back to where they began. */
static int shed_dropped(struct course *course, const struct oid *base, struct oid *out)
{
    AUTO(vec) struct oids forks = { 0 };
    AUTO(strings) struct strings conflicts = { 0 };
    struct oid tree;
    TRY(commits_bases(course->q, OIDS_OF(&course->head), OIDS_OF(&course->host), &forks));
    const struct oid *fork = forks.count ? forks.items : &course->host;
    TRY(commits_merge_from(course->q, base, &course->head, fork, &tree, &conflicts));
    TRY(tree_take(course->q, &course->head, &conflicts, &tree));
    TRY(check_difference(course, fork, &tree));
    return replay_branch(course, base, fork, &tree, out);
}

static int join(struct course *course, bool dropped, const struct oid *base)
{
    struct follow *follow = course->follow;
    struct branch_move *move = &follow->move;
    int clean = merge_trees(course, base);
    TRY(clean);
    if (!clean && follow->conflicts.count + follow->marked.count) {
        move->merging = course->host;
        return dropped ? shed_dropped(course, base, &move->commit) : 0;
    }
    if (dropped)
        return replay_branch(course, base, &course->host, &follow->tree, &move->commit);
    AUTO(mem) char *message = branch_merge_message(&course->host);
    return commits_make(course->q, &follow->tree, (struct oid[]){ course->head, course->host }, 2,
                        message, &move->commit);
}

/* What the workspace lacks of the new commit, or of the tree that awaits its commit. */
static int list_objects(struct course *course)
{
    struct branch_move *move = &course->follow->move;
    AUTO(buf) struct buf revs = { 0 };
    struct oid tip = move->commit;
    if (oid_set(&move->merging))
        TRY(commits_scaffold(course->q, &course->follow->tree,
                             &(struct oids){ (struct oid[]){ course->host, move->commit },
                                             1 + oid_set(&move->commit) },
                             &tip));
    revs_add(&revs, &tip, false);
    revs_add(&revs, &course->host, true);
    revs_add(&revs, &course->head, true);
    TRY(commits_objects(course->q, &revs, EXCEPT_NONE, &move->objects));
    VEC_EACH (object, &move->objects)
        if (standins_find(&course->standins, object->id.hex))
            return fail(EAGAIN, "its commits have the secret file %s", object->name);
    return 0;
}

static int choose_commit(struct follow *follow)
{
    struct ground *ground = follow->ground;
    struct repo_pair *pair = &ground->pair;
    AUTO(course) struct course course = { follow, &pair->q, pair->head, ground->host };
    struct oid base;
    TRY(find_base(&course, &base));
    int dropped = has_dropped_commits(&course);
    int behind = commits_contain(&pair->q, &course.host, &course.head);
    TRY(MIN(dropped, behind));
    bool is_given =
        oids_has(&course.shared, &course.head) && oids_equal(&ground->lent, &ground->repaid);
    /* It may have the host's commit as one that the agent has amended. */
    if (!dropped && oids_has(&course.shared, &course.host))
        return 0;
    if (behind || is_given) {
        follow->tree = follow->move.commit = course.host;
        return 0;
    }
    TRY(standins_load(pair->inherited.view, &course.standins));
    TRY(standins_load(follow->plan->views[SIDE_THEIRS], &course.standins));
    standins_sort(&course.standins);
    TRY(join(&course, dropped, &base));
    return list_objects(&course);
}

int follow_plan(struct ground *ground, const struct plan *plan, struct view *result,
                struct branch_moves *out)
{
    struct repo_pair *pair = &ground->pair;
    AUTO(follow)
    struct follow follow = {
        ground, plan, result, out, .tree = pair->head, .move = { pair, pair->head }
    };
    bool is_there = oid_equal(&ground->host, &pair->head);
    if (!pair->dir.path || pair->dir.reftable || !oid_set(&ground->host) ||
        (is_there && !findings_count(plan->findings, FINDING_CONFLICT)))
        return 0;
    /* The merge that an earlier update left under way is begun anew. */
    const char *busy = gitdir_busy(&pair->dir);
    bool resumes = oid_set(&pair->dir.merging) && oid_equal(&pair->dir.merging, &pair->start);
    if (busy && !resumes)
        return oid_equal(&ground->host, &pair->start)
                   ? 0
                   : fail(EAGAIN, "a %s is under way there", busy);

    TRY(ground_open(ground));
    TRY(follow_read_index(&follow));
    TRY(is_there ? 0 : choose_commit(&follow));
    int changed = follow_make_index(&follow);
    TRY(changed);
    if (!changed && oid_equal(&follow.move.commit, &pair->head) &&
        oid_equal(&follow.move.merging, &pair->dir.merging))
        return 0;
    if (oid_set(&follow.move.merging))
        findings_add(plan->findings, FINDING_NOTE, pair->checkout->prefix,
                     "a git merge is under way in the workspace; resolve it there, and commit");
    VEC_PUSH(out, follow.move);
    follow.move = (struct branch_move){ 0 };
    return 0;
}
