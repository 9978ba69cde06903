#include "sync/base/base.h"

#include "client/view_ops.h"
#include "client/workspace.h"
#include "sync/base/strays.h"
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
    AUTO(shift) struct shift shift = { ground, moved, &base->doubts };
    TRY(shift_apply(&shift, &ground->footing->anchor, &ground->anchor));
    TRY(strays_settle(&shift, base->stored, base->files));
    TRY(shift_apply(&shift, &ground->lent, &ground->repaid));
    view_replace(&base->view, TAKE(moved));
    return 0;
}

static bool has_only_commits(const struct moves *moves)
{
    VEC_EACH (move, moves)
        if (move->kind != MOVE_COMMIT)
            return false;
    return true;
}

static int choose_host(const struct base_request *request, const struct scan_layout *hosts,
                       struct ground *ground)
{
    const struct scan_layout_checkout *scanned = layout_find(hosts, ground->pair.checkout->prefix);
    ground->backward = request->reach == BASE_BACKWARD;
    ground->host_given = request->host;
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
    if (oids_equal(&ground->anchor, &ground->footing->anchor) && has_only_commits(&ground->moves) &&
        oids_equal(&ground->lent, &ground->repaid))
        return 0;
    TRY(repo_pair_confine(&ground->pair));
    TRY(move_files(base, ground));
    return quarantine_show_host(&ground->pair.q, true);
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
    int wary = request->forgets_discarded ? 1 : changes_merged_work(out);
    TRY(wary);
    VEC_EACH (checkout, layout)
        if (strings_has(&roots, checkout->prefix))
            TRY(add_ground(request, &hosts, checkout, wary, out));
    return 0;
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
