#include "sync/base/settle.h"

#include "client/view_ops.h"
#include "sync/base/given.h"
#include "sync/base/shift.h"
#include "sync/diff/git_file.h"
#include "sync/git/commits.h"
#include "util/text.h"

/* 1 if the accepted files have all that the workspace's own commits did, or later edits of it. */
static int takes_commits_whole(struct ground *ground, struct view *accepted)
{
    struct repo_pair *pair = &ground->pair;
    if (!oid_set(&pair->dir.head) || oids_has(&ground->anchor, &pair->dir.head) ||
        oid_set(&pair->dir.merging) || !oids_equal(&ground->anchor, &ground->doubted))
        return 0;
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    TRY(ground_open(ground));
    TRY(shift_edits(&pair->q, &ground->anchor, OIDS_OF(&pair->dir.head), &edits));
    TRY(repo_pair_expect(pair, ground->checkout, &edits));
    VEC_EACH (edit, &edits) {
        AUTO(mem) char *path = repo_pair_path(pair, edit->path);
        struct tree_edit file;
        if (edit->mode == GITLINK_MODE || edit->old_mode == GITLINK_MODE)
            continue;
        int same = tree_path_valid(edit->path) ? view_same_at(accepted, pair->now, path) : 0;
        if (same <= 0)
            return same;
        TRY(git_file_identify(ground->checkout, accepted, path, pair->q.id_len, &file));
        if (file.mode == edit->old_mode && oid_equal(&file.id, &edit->old_id))
            return 0;
    }
    /* After a soft reset HEAD is behind the anchor, and none of the workspace's own. */
    VEC_EACH (id, &ground->anchor) {
        int behind = commits_contain(&pair->q, id, &pair->dir.head);
        if (behind)
            return MIN(behind, 0);
    }
    return 1;
}

/* What only the checkout's HEAD has put into the base is a loan, and leaves it with that HEAD. */
static void renew_loan(const struct ground *ground, struct footing *footing)
{
    if (ground->backward)
        footing->loan.count = 0;
    else if (!oids_equal(&ground->lent, &ground->repaid))
        oids_assign(&footing->loan,
                    oids_equal(&ground->repaid, &footing->floor) ? NULL : &ground->repaid);
    if (oids_equal(&ground->anchor, &ground->floor))
        return;
    if (!footing->loan.count)
        oids_assign(&footing->floor, &ground->floor);
    oids_assign(&footing->loan, &ground->anchor);
}

/* The moves that raised them will not be read again. */
static int keep_doubts(const struct base *base, struct view *work, struct view *next)
{
    AUTO(buf) struct buf note = { 0 };
    MAP_EACH (slot, &base->doubts) {
        int settled = view_same_at(next, work, slot->key);
        TRY(settled);
        if (!settled)
            buf_printf(&note, "%s%c%s%c", slot->key, '\0', (const char *)slot->value, '\0');
    }
    return view_set_note(next, NOTE_DOUBTS, note.len ? &note : NULL);
}

int base_settle_merge(struct base *base, struct view *accepted)
{
    VEC_EACH (at, &base->grounds) {
        struct ground *ground = *at;
        struct footing *footing = ground->footing;
        int whole = takes_commits_whole(ground, accepted);
        if (whole < 0 && whole != -EBADMSG)
            return whole;
        oids_assign(&footing->anchor,
                    whole > 0 ? OIDS_OF(&ground->pair.dir.head) : &ground->anchor);
        if (whole > 0) {
            oids_add(&footing->taken, &ground->pair.dir.head);
            TRY(commits_reduce(&ground->pair.q, &footing->taken));
        }
        renew_loan(ground, footing);

        footing->moment = view_moment(base->work);
        TRY(moves_mark(&ground->pair.dir, footing));
    }
    TRY(keep_doubts(base, base->work, accepted));
    TRY(parked_store(accepted, &base->parked));
    return footings_store(accepted, &base->footings);
}

/* Keeps those that the workspace's branch has, and the host's new commit has not. A loan is its
 * own. */
static int find_former(struct ground *ground, const struct oid *head, struct oids *former)
{
    AUTO(vec) struct oids starts = { 0 };
    ground_starts(ground, &starts);
    former->count = 0;
    VEC_EACH (start, &starts) {
        int kept = oids_has(&ground->lent, start)
                       ? 1
                       : commits_contain(&ground->pair.q, &ground->host, start);
        int behind = kept ? 0 : commits_contain(&ground->pair.q, head, start);
        TRY(MIN(kept, behind));
        if (behind)
            oids_add(former, start);
    }
    return 0;
}

/* On the branch that `merge --branch` wrote, the checkout has the workspace's own work in commits
 * that the workspace lacks. They are lent like its own. */
static int lend_delivered(struct ground *ground)
{
    struct footing *footing = ground->footing;
    struct oid commit;
    TRY(ground_delivered(ground, &commit));
    if (!oid_set(&commit))
        return 0;
    TRY(ground_open(ground));
    int given = commits_contain(&ground->pair.q, &ground->pair.start, &commit);
    int shown = given ? MIN(given, 0) : commits_contain(&ground->pair.q, &ground->host, &commit);
    if (shown <= 0)
        return shown;
    if (!footing->loan.count)
        oids_assign(&footing->floor, &ground->floor);
    oids_add(&footing->loan, &commit);
    return 0;
}

static int settle_checkout(struct ground *ground, const struct scan_layout_checkout *scanned,
                           struct view *updated, const char *branch)
{
    struct footing *footing = ground->footing;
    bool away = !text_equal(branch ?: scanned->branch, ground_followed(ground));
    if (!away && !footing->away)
        footing->loan.count = 0;
    else
        renew_loan(ground, footing);
    TRY(away ? lend_delivered(ground) : 0);
    footing->away = footing->loan.count;
    char *followed = xstrdup(*scanned->branch ? "" : branch ?: ground_followed(ground));
    free(footing->branch);
    footing->branch = followed;

    AUTO(gitdir) struct gitdir dir = { 0 };
    AUTO(vec) struct oids heads = { 0 };
    AUTO(vec) struct oids seen = { 0 };
    int r = gitdir_read(updated, scanned->prefix, &dir);
    if (r != -ENOENT)
        TRY(r);
    footing->moment = view_moment(updated);
    TRY(moves_mark(&dir, footing));
    if (oid_equal(&dir.head, &ground->host)) {
        footing->former.count = 0;
        oids_assign(&footing->anchor, OIDS_OF(&ground->host));
        return 0;
    }
    TRY(ground_open(ground));
    oids_add(&heads, &dir.head);
    /* The agent may have committed since the quarantine was filled. */
    TRY(commits_keep_present(&ground->pair.q, &heads));
    TRY(find_former(ground, heads.count ? heads.items : &ground->pair.head, &footing->former));
    oids_add(&heads, &ground->host);
    oids_assign(&seen, &footing->taken);

    oids_add(&seen, &ground->host);
    return commits_bases(&ground->pair.q, &heads, &seen, &footing->anchor);
}

int base_settle_update(struct base *base, struct view *host, struct view *updated,
                       const char *branch, struct view *next)
{
    AUTO(scan_layout) struct scan_layout layout = { 0 };
    AUTO(vec) struct footings settled = { 0 };
    TRY(scan_layout_load(host, &layout));
    VEC_EACH (scanned, &layout) {
        struct ground *ground = base_ground(base, scanned->prefix);
        if (!ground)
            continue;
        TRY(settle_checkout(ground, scanned, updated, *scanned->prefix ? NULL : branch));
        VEC_PUSH(&settled, *ground->footing);
    }
    TRY(keep_doubts(base, updated, next));
    TRY(parked_store(next, &base->parked));
    TRY(given_keep(base, next));
    return footings_store(next, &settled);
}

int base_settle_pull(struct repo_pair *pair, const struct oid *work, struct view *files,
                     struct view *next)
{
    AUTO(footings) struct footings footings = { 0 };
    AUTO(gitdir) struct gitdir dir = { 0 };
    const char *prefix = pair->checkout->prefix;
    TRY(footings_load(next, &footings));
    struct footing *footing =
        footings_find(&footings, prefix) ?: footings_add(&footings, prefix, &pair->start);
    TRY(commits_bases(&pair->q, OIDS_OF(work), OIDS_OF(&pair->start), &footing->anchor));
    footing->taken.count = footing->loan.count = 0;
    footing->moment = view_moment(pair->now);
    int r = gitdir_read(files, prefix, &dir);
    if (r != -ENOENT)
        TRY(r);
    TRY(moves_mark(&dir, footing));
    return footings_store(next, &footings);
}
