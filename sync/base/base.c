#include "sync/base/base.h"

#include <sys/stat.h>

#include "client/view_ops.h"
#include "client/workspace.h"
#include "sync/base/strays.h"
#include "sync/git/commits.h"
#include "util/error.h"
#include "util/text.h"

static void ground_free(struct ground *ground)
{
    ground_drop(ground);
    free(ground);
}

void base_drop(struct base *base)
{
    VEC_FREE(&base->grounds, ground, ground_free(*ground));
    findings_drop(&base->faults);
    map_drop(&base->doubts);
    strings_drop(&base->old_doubts);
    view_drop(&base->files);
    footings_drop(&base->footings);
    parked_drop(&base->parked);
    inherited_scan_drop(&base->inherited);
    view_drop(&base->stored);
    view_drop(&base->view);
    *base = (struct base){ 0 };
}

/* 1 if the workspace has changed a file that an earlier merge took, else 0. */
static int changes_merged_work(const struct base *base)
{
    AUTO(changes) struct changes merged = { 0 };
    TRY(view_changes(base->inherited.scan, base->stored, 0, &merged));
    VEC_EACH (change, &merged) {
        int same = view_same_at(base->stored, base->work, change->path);
        if (same <= 0)
            return same < 0 ? same : 1;
    }
    return 0;
}

static int move_files(struct base *base, struct ground *ground)
{
    AUTO(view) struct view *moved = NULL;
    TRY(view_copy(base->view, &moved));
    AUTO(shift) struct shift shift = { ground, moved, &base->doubts, &base->parked };
    TRY(shift_apply(&shift, &ground->footing->anchor, &ground->anchor));
    TRY(strays_settle(&shift, base->stored, base->files));
    TRY(shift_apply(&shift, &ground->lent, &ground->repaid));
    view_replace(&base->view, TAKE(moved));
    return 0;
}

static int choose_host(const struct base_request *request, const struct scan_layout *hosts,
                       struct ground *ground)
{
    const struct scan_layout_checkout *scanned = layout_find(hosts, ground->pair.checkout->prefix);
    ground->backward = request->reach == BASE_BACKWARD;
    ground->host_given = request->host;
    ground->trusts_reflog = request->trusts_reflog;
    ground->forgets_discarded = request->forgets_discarded;
    if (scanned)
        oid_parse(scanned->head, &ground->host);
    if (request->reach != BASE_FOLLOWED || *ground->pair.checkout->prefix)
        return 0;
    AUTO(buf) struct buf branch = { 0 };
    TRY(ground_host_branch(ground, &branch));
    ground->hostless = !text_equal(buf_text(&branch), ground_followed(ground));
    return 0;
}

static int follow(struct base *base, struct ground *ground, bool wary)
{
    TRY(ground_find(ground, wary));
    if (oids_equal(&ground->anchor, &ground->footing->anchor) &&
        moves_only_commit(&ground->moves) && oids_equal(&ground->lent, &ground->repaid))
        return 0;
    TRY(repo_pair_confine(&ground->pair));
    TRY(move_files(base, ground));
    return quarantine_show_host(&ground->pair.q, true);
}

/* Where the parent's index has another commit for a submodule than the parent's anchor, the agent
 * has recorded that move, and it is a change like any other. */
static int find_pin(struct base *base, struct ground *ground)
{
    const struct scan_layout_checkout *checkout = ground->pair.checkout;
    struct ground *parent =
        checkout->submodule && !oids_has(&ground->footing->anchor, &ground->pair.dir.head)
            ? base_ground(base, layout_owner(&base->inherited.layout, checkout->prefix)->prefix)
            : NULL;
    if (!parent || !parent->pair.dir.path || !parent->anchor.count)
        return 0;
    const char *inner = path_under(checkout->prefix, parent->pair.checkout->prefix);
    AUTO(dircache) struct dircache index = { 0 };
    struct oid shared;
    TRY(gitdir_index(&parent->pair.dir, parent->pair.checkout->id_len, &index));
    TRY(ground_open(parent));
    TRY(tree_lookup(&parent->pair.q, parent->anchor.items, inner, &shared));
    struct oid staged = dircache_find_oid(&index, inner);
    if (!oid_equal(&staged, &shared))
        ground->pinned = shared;
    return 0;
}

/* The work stays readable where the .git is not, or the disk has no room for a quarantine. */
static int add_ground(const struct base_request *request, const struct scan_layout *hosts,
                      const struct scan_layout_checkout *checkout, bool wary, struct base *base)
{
    struct ground *ground = xcalloc(1, sizeof *ground);
    *ground = (struct ground){ base->checkout, &base->inherited.layout,
                               .footing = footings_find(&base->footings, checkout->prefix) };
    int r = repo_pair_read(base->inherited.scan, checkout, base->work, &ground->pair);
    if (r >= 0)
        r = choose_host(request, hosts, ground);
    if (r >= 0)
        r = find_pin(base, ground);
    if (r >= 0)
        r = follow(base, ground, wary);
    if (r >= 0) {
        VEC_PUSH(&base->grounds, ground);
        return 0;
    }
    KEEP_ERROR;
    bool is_fault = r == -EBADMSG || r == -ENOSPC || r == -EDQUOT || r == -EROFS;
    if (is_fault)
        findings_add(&base->faults, FINDING_NOTE, checkout->prefix, "%s", error_text(r));
    ground_free(ground);
    return is_fault || (r == -ENOENT && *checkout->prefix) ? 0 : r;
}

/* What two workspaces share may be on a commit that this one never had, if it is the other's scan.
 * That commit is then a loan which nobody backs. */
static int lend_other_start(struct base *base)
{
    AUTO(inherited_scan) struct inherited_scan other = { 0 };
    TRY(inherited_scan_load(base->stored, &other));
    VEC_EACH (footing, &base->footings) {
        const struct scan_layout_checkout *checkout = layout_find(&other.layout, footing->prefix);
        struct oid start;
        oid_parse(checkout ? checkout->head : "", &start);
        if (footing->moment || !oid_set(&footing->head) || oid_equal(&start, &footing->head))
            continue;
        oids_add(&footing->loan, &start);
        oids_add(&footing->floor, &footing->head);
    }
    return 0;
}

/* A sparse index has one entry, which ends in a slash, for a whole directory. */
static bool is_skipped(const struct dircache *index, const char *inner)
{
    for (const char *slash = inner; index->indirect && (slash = strchr(slash + 1, '/'));) {
        AUTO(mem) char *dir = xmemdup(inner, slash - inner + 1);
        if (dircache_skips(index, dir))
            return true;
    }
    return dircache_skips(index, inner);
}

/* A file that the agent's sparse checkout has taken away is not deleted. */
static int park_sparse(struct base *base, const struct repo_pair *pair)
{
    AUTO(mem) char *patterns = repo_pair_path(pair, ".git/info/sparse-checkout");
    AUTO(dircache) struct dircache index = { 0 };
    AUTO(changes) struct changes changes = { 0 };
    int same = pair->dir.path ? view_same_at(base->inherited.scan, base->work, patterns) : 1;
    int r = same ?: gitdir_index(&pair->dir, pair->checkout->id_len, &index);
    if (r)
        return r == -EBADMSG ? 0 : r;
    TRY(view_changes(base->view, base->work, 0, &changes));
    VEC_EACH (change, &changes) {
        const char *inner = path_under(change->path, pair->checkout->prefix);
        if (change->after.inode || S_ISDIR(change->before.mode) || !inner ||
            !is_skipped(&index, inner) || change->before.marks & MARK_MASKED)
            continue;
        TRY(parked_add(&base->parked, change->path, base->view, base->work));
        TRY(view_remove(base->view, change->path));
    }
    return 0;
}

static int load_doubts(struct base *base)
{
    AUTO(buf) struct buf note = { 0 };
    TRY(view_probe_note(base->stored, NOTE_DOUBTS, &note));
    strings_split(&base->old_doubts, buf_text(&note), note.len, '\0');
    for (size_t i = 0; i + 1 < base->old_doubts.count; i += 2)
        map_put(&base->doubts, base->old_doubts.items[i], base->old_doubts.items[i + 1]);
    return 0;
}

int base_open(const struct base_request *request, struct base *out)
{
    *out = (struct base){ .work = request->work, .checkout = request->checkout };
    TRY(request->stored ? view_copy(request->stored, &out->stored)
                        : view_link(request->work, LINK_BASE, &out->stored));
    TRY(view_copy(out->stored, &out->view));
    TRY(inherited_scan_load(request->work, &out->inherited));
    TRY(view_copy(out->work, &out->files));
    TRY(footings_load(out->stored, &out->footings));
    TRY(load_doubts(out));
    TRY(parked_load(out->stored, &out->parked));

    const struct scan_layout *layout = &out->inherited.layout;
    AUTO(scan_layout) struct scan_layout hosts = { 0 };
    AUTO(strings) struct strings roots = { 0 };
    TRY(request->host ? scan_layout_load(request->host, &hosts) : 0);
    TRY(layout->count > 1 ? gitdir_changed_roots(out->inherited.scan, out->work, &roots) : 0);
    strings_add(&roots, "");
    VEC_EACH (checkout, layout) {
        struct oid start;
        oid_parse(checkout->head, &start);
        bool has_footing = footings_find(&out->footings, checkout->prefix);
        if (has_footing || request->every_checkout)
            strings_add(&roots, checkout->prefix);
        if (!has_footing && strings_has(&roots, checkout->prefix))
            footings_add(&out->footings, checkout->prefix, &start);
    }
    TRY(request->reach == BASE_BACKWARD ? lend_other_start(out) : 0);
    int wary = request->forgets_discarded ? 1 : changes_merged_work(out);
    TRY(wary);
    VEC_EACH (checkout, layout)
        if (strings_has(&roots, checkout->prefix))
            TRY(add_ground(request, &hosts, checkout, wary, out));
    VEC_EACH (ground, &out->grounds)
        TRY(request->forgets_discarded ? 0 : park_sparse(out, &(*ground)->pair));
    return parked_return(&out->parked, out->checkout, out->view, out->work);
}

struct ground *base_ground(const struct base *base, const char *prefix)
{
    VEC_EACH (ground, &base->grounds)
        if (text_equal((*ground)->pair.checkout->prefix, prefix))
            return *ground;
    return NULL;
}

const char *base_doubt(const struct base *base, const char *path)
{
    VEC_EACH (fault, &base->faults)
        if (text_equal(layout_owner(&base->inherited.layout, path)->prefix, fault->path))
            return fault->reason;
    return map_get(&base->doubts, path);
}

int base_check_indexes(struct base *base)
{
    VEC_EACH (ground, &base->grounds) {
        const struct repo_pair *pair = &(*ground)->pair;
        AUTO(dircache) struct dircache index = { 0 };
        int r = pair->dir.path ? gitdir_index(&pair->dir, pair->checkout->id_len, &index) : 0;
        if (r != -EBADMSG)
            TRY(r);
        else if (!index.split)
            findings_add(&base->faults, FINDING_NOTE, pair->checkout->prefix, "%s", error_text(r));
    }
    return 0;
}

int base_require_sound(const struct base *base, const char *prefix)
{
    VEC_EACH (fault, &base->faults)
        if (text_equal(fault->path, prefix))
            return fail(EBADMSG, "%s", fault->reason);
    return 0;
}
