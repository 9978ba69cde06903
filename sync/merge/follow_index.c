/* The index that an update leaves: what was staged stays, and each conflict has its three sides. */
#include "client/view_ops.h"
#include "sync/diff/git_file.h"
#include "sync/gate/gate.h"
#include "sync/git/commits.h"
#include "sync/merge/follow.h"
#include "util/text.h"

#include <sys/stat.h>

int follow_store_file(const struct follow *follow, struct view *view, const char *inner,
                      struct tree_edit *out)
{
    struct repo_pair *pair = &follow->ground->pair;
    AUTO(mem) char *path = repo_pair_path(pair, inner);
    *out = (struct tree_edit){ 0 };
    TRY(tree_path_valid(inner) ? git_file_store(follow->ground->checkout, view, path, &pair->q, out)
                               : 0);
    out->path = (char *)inner;
    return 0;
}

/* A credential file is kept from git, so its conflict has no place in the index. */
static int add_conflict(struct follow *follow, const char *path)
{
    const struct ground *ground = follow->ground;
    uint32_t marks = 0;
    for (int side = 0; side < SIDES; side++) {
        struct attr attr;
        TRY(view_probe_blob(follow->plan->views[side], path, &attr));
        marks |= attr.marks;
    }
    const char *inner = path_under(path, ground->pair.checkout->prefix);
    if (layout_owner(ground->layout, path) == ground->pair.checkout && tree_path_valid(path) &&
        (!(marks & MARK_MASKED) ||
         (dircache_find(&follow->index, inner) && !dircache_skips(&follow->index, inner))))
        strings_add(&follow->conflicts, inner);
    return 0;
}

int follow_read_index(struct follow *follow)
{
    struct repo_pair *pair = &follow->ground->pair;
    TRY(gitdir_index(&pair->dir, pair->q.id_len, &follow->index));
    VEC_EACH (finding, follow->plan->findings)
        if (finding->kind == FINDING_CONFLICT)
            TRY(add_conflict(follow, finding->path));
    VEC_EACH (entry, &follow->index) {
        AUTO(mem) char *path = dircache_stage(entry) ? repo_pair_path(pair, entry->path) : NULL;
        int marked = path && !strings_has(&follow->conflicts, entry->path)
                         ? gate_has_markers(follow->result, path, true)
                         : 0;
        TRY(marked);
        if (marked)
            strings_add(&follow->marked, entry->path);
    }
    strings_sort(&follow->marked);
    return 0;
}

/* A file that the new commit changes cannot stay staged: the next commit would undo that change. */
static int note_unstaged(const struct follow *follow, const struct tree_edits *edits)
{
    struct repo_pair *pair = &follow->ground->pair;
    AUTO(dircache) struct dircache given = { 0 };
    TRY(gitdir_index(&pair->inherited, pair->q.id_len, &given));
    VEC_EACH (edit, edits) {
        const struct dircache_entry *entry = dircache_find(&follow->index, edit->path);
        struct oid staged = dircache_find_oid(&follow->index, edit->path),
                   inherited = dircache_find_oid(&given, edit->path);
        if (!entry || dircache_stage(entry) || oid_equal(&staged, &edit->old_id) ||
            oid_equal(&staged, &edit->id) || oid_equal(&staged, &inherited))
            continue;
        AUTO(mem) char *path = repo_pair_path(pair, edit->path);
        findings_add(follow->plan->findings, FINDING_NOTE, path,
                     "it is no longer staged, since the repository changed it too; the staged "
                     "version was blob %.12s",
                     staged.hex);
    }
    return 0;
}

static bool host_skips(void *index, const struct tree_edit *edit)
{
    return dircache_skips(index, edit->path);
}

/* Adds the paths that are to be as in the new tree although HEAD has them so too: those that were
 * unmerged, or that an earlier update's merge had staged. */
static int list_resets(const struct follow *follow, struct strings *out)
{
    struct repo_pair *pair = &follow->ground->pair;
    AUTO(tree_edits) struct tree_edits merged = { 0 };
    TRY(oid_set(&pair->dir.merging)
            ? commits_tree_diff(&pair->q, &pair->head, &pair->dir.merging, &merged)
            : 0);
    VEC_EACH (edit, &merged) {
        struct oid staged = dircache_find_oid(&follow->index, edit->path);
        if (oid_equal(&staged, &edit->id))
            strings_add(out, edit->path);
    }
    VEC_EACH (entry, &follow->index)
        if (dircache_stage(entry))
            strings_add(out, entry->path);
    return 0;
}

static int list_edits(const struct follow *follow, struct tree_edits *out)
{
    struct repo_pair *pair = &follow->ground->pair;
    AUTO(tree_edits) struct tree_edits moved = { 0 };
    AUTO(strings) struct strings paths = { 0 };
    TRY(commits_tree_diff(&pair->q, &pair->head, &follow->tree, &moved));
    TRY(note_unstaged(follow, &moved));
    TRY(list_resets(follow, &paths));
    VEC_EACH (edit, &moved)
        strings_add(&paths, edit->path);
    strings_add_all(&paths, (const char *const *)follow->conflicts.items);
    strings_sort(&paths);
    VEC_EACH (path, &paths) {
        struct oid id = { 0 };
        int mode = strings_has(&follow->conflicts, *path)
                       ? 0
                       : tree_lookup(&pair->q, &follow->tree, *path, &id);
        TRY(mode);
        if (!strings_has(&follow->marked, *path))
            tree_edits_add(out, *path, S_ISDIR(mode) ? 0 : mode, &id);
    }
    return 0;
}

int follow_make_index(struct follow *follow)
{
    struct repo_pair *pair = &follow->ground->pair;
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    AUTO(dircache) struct dircache hosts = { 0 };
    AUTO(mem) char *gitdir = repo_pair_path(pair, ".git");
    TRY(list_edits(follow, &edits));
    TRY(gitdir_index(&(struct gitdir){ follow->plan->views[SIDE_THEIRS], gitdir }, pair->q.id_len,
                     &hosts));
    TRY(dircache_apply(&follow->index, &edits, host_skips, &hosts));
    VEC_EACH (path, &follow->conflicts) {
        for (int side = 0; side < SIDES; side++) {
            struct tree_edit file;
            TRY(follow_store_file(follow, follow->plan->views[side], *path, &file));
            if (!file.mode)
                continue;
            dircache_add_stage(&follow->index, &file, side + 1);
            refs_add(&follow->move.objects, "", &file.id);
        }
    }
    TRY(dircache_encode(&follow->index, NULL, NULL, &follow->move.index));
    return edits.count > 0;
}
