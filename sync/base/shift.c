#include "sync/base/shift.h"

#include "client/view_ops.h"
#include "sync/diff/changeset.h"
#include "sync/diff/git_file.h"
#include "sync/git/commits.h"
#include "util/error.h"

#include <sys/stat.h>

void shift_drop(struct shift *shift)
{
    dircache_drop(&shift->index);
    dircache_drop(&shift->inherited);
}

static int load_indexes(struct shift *shift)
{
    struct repo_pair *pair = &shift->ground->pair;
    if (shift->has_indexes)
        return 0;
    shift->has_indexes = true;
    TRY(gitdir_index(&pair->inherited, pair->q.id_len, &shift->inherited));
    int r = pair->dir.path ? gitdir_index(&pair->dir, pair->q.id_len, &shift->index) : 0;
    return r == -EBADMSG ? 0 : r;
}

static bool is_blob(uint32_t mode)
{
    return S_ISREG(mode) || S_ISLNK(mode);
}

/* 1 if the view's file is this blob. An index that vouches for the file saves reading it. */
static int has_blob(const struct shift *shift, struct view *view, const struct dircache *index,
                    const char *inner, uint32_t mode, const struct oid *id)
{
    const struct repo_pair *pair = &shift->ground->pair;
    AUTO(mem) char *path = repo_pair_path(pair, inner);
    struct attr attr;
    TRY(view_probe_blob(view, path, &attr));
    if (!attr.inode || delta_git_mode(&attr) != mode)
        return !attr.inode && !is_blob(mode);
    const struct dircache_entry *entry = dircache_find(index, inner);
    struct tree_edit found = { .id = dircache_find_oid(index, inner) };
    if (!entry || dircache_stage(entry) || !dircache_matches(index, entry, &attr))
        TRY(git_file_identify(shift->ground->checkout, view, path, pair->q.id_len, &found));
    return oid_equal(&found.id, id);
}

static int mark_tracked(struct shift *shift, const char *path, const struct attr *old)
{
    return view_set_marks(shift->base, path, MARK_TRACKED | (old->marks & MARK_MASKED));
}

static int put_text(struct shift *shift, const char *path, struct git_file *file)
{
    struct attr old;
    TRY(view_probe(shift->base, path, &old));
    TRY(git_file_write(shift->ground->checkout, file, shift->base, path));
    return mark_tracked(shift, path, &old);
}

/* The workspace mostly has the file already, as git wrote it out. */
static int put_blob(struct shift *shift, const char *inner, uint32_t mode, const struct oid *id)
{
    struct repo_pair *pair = &shift->ground->pair;
    AUTO(mem) char *path = repo_pair_path(pair, inner);
    struct attr old;
    TRY(view_probe_blob(shift->base, path, &old));
    if (!is_blob(mode)) {
        TRY(old.inode ? view_remove(shift->base, path) : 0);
        return view_remove_parents(shift->base, path, pair->now);
    }
    int in_workspace = has_blob(shift, pair->now, &shift->index, inner, mode, id);
    TRY(in_workspace);
    if (in_workspace) {
        TRY(view_graft(shift->base, path, pair->now, path));
        return mark_tracked(shift, path, &old);
    }
    AUTO(git_file) struct git_file file = { mode };
    TRY(quarantine_read(&pair->q, id, QUARANTINE_BLOB_MAX, &file.text));
    return put_text(shift, path, &file);
}

static int load_side(struct quarantine *q, const struct oid *id, struct git_file *side)
{
    side->mode = is_blob(side->mode) ? side->mode : 0;
    return side->mode ? quarantine_read(q, id, CONTENT_MERGE_MAX, &side->text) : 0;
}

/* For a file of which the base has a version of its own. 1 if that is settled: the two changes go
 * together, or the workspace has carried the base's over to the new commit. */
static int merge_edit(struct shift *shift, const struct tree_edit *edit, const char *path)
{
    struct ground *ground = shift->ground;
    AUTO(git_file) struct git_file from = { edit->old_mode };
    AUTO(git_file) struct git_file to = { edit->mode };
    AUTO(git_file) struct git_file own = { 0 };
    AUTO(git_file) struct git_file merged = { 0 };
    AUTO(git_file) struct git_file work = { 0 };
    TRY(load_side(&ground->pair.q, &edit->old_id, &from));
    TRY(load_side(&ground->pair.q, &edit->id, &to));
    TRY(git_file_read(ground->checkout, shift->base, path, &own));
    int clean = git_file_merge(&from, &own, &to, &merged);
    TRY(clean > 0 && merged.mode ? put_text(shift, path, &merged) : clean);
    if (clean)
        return merged.mode != 0;
    TRY(git_file_read(ground->checkout, ground->pair.now, path, &work));
    return git_file_keeps(&to, &own, &work);
}

static int apply_edit(struct shift *shift, const struct tree_edit *edit, const char *path)
{
    int done =
        has_blob(shift, shift->base, &shift->inherited, edit->path, edit->old_mode, &edit->old_id);
    if (done > 0)
        return put_blob(shift, edit->path, edit->mode, &edit->id);
    if (done == 0)
        done = has_blob(shift, shift->base, &shift->inherited, edit->path, edit->mode, &edit->id);
    if (done == 0)
        done = merge_edit(shift, edit, path);
    return done ? MIN(done, 0) : put_blob(shift, edit->path, edit->mode, &edit->id);
}

/* 1 if git leaves the file alone whatever HEAD does: a secret, or outside a sparse checkout. */
static int is_exempt(const struct shift *shift, const struct tree_edit *edit, const char *path)
{
    const struct ground *ground = shift->ground;
    if (!tree_path_valid(edit->path) ||
        layout_owner(ground->layout, path) != ground->pair.checkout ||
        dircache_skips(&shift->index, edit->path))
        return 1;
    struct attr masked, kept;
    TRY(view_probe_blob(shift->base, path, &masked));
    if (!(masked.marks & MARK_MASKED) || !dircache_skips(&shift->inherited, edit->path))
        return 0;
    TRY(view_probe_blob(ground->pair.now, path, &kept));
    return kept.inode != 0;
}

int shift_excuse(struct shift *shift, const char *path, int result)
{
    if (result != -EBADMSG && result != -EFBIG && result != -ESTALE)
        return result;
    map_put(shift->doubts, path,
            "git has rewritten it, and its committed version cannot be read to tell whose change "
            "that is");
    return 0;
}

int shift_edits(struct quarantine *q, const struct oids *from, const struct oids *to,
                struct tree_edits *out)
{
    struct oid old, new;
    if (oids_equal(from, to))
        return 0;
    TRY(commits_virtual(q, from, &old));
    TRY(commits_virtual(q, to, &new));
    return commits_tree_diff(q, &old, &new, out);
}

int shift_apply(struct shift *shift, const struct oids *from, const struct oids *to)
{
    struct repo_pair *pair = &shift->ground->pair;
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    TRY(shift_edits(&pair->q, from, to, &edits));
    TRY(edits.count ? load_indexes(shift) : 0);
    TRY(repo_pair_expect(pair, shift->ground->checkout, &edits));
    /* Deletions first, so that a file can take the place of a directory. */
    for (int adding = 0; adding < 2; adding++) {
        VEC_EACH (edit, &edits) {
            AUTO(mem) char *path = repo_pair_path(pair, edit->path);
            int passed = is_blob(edit->mode) != adding ? 1 : is_exempt(shift, edit, path);
            TRY(passed ?: shift_excuse(shift, path, apply_edit(shift, edit, path)));
        }
    }
    return 0;
}

int shift_take(struct shift *shift, const struct oid *commit, const char *inner)
{
    AUTO(mem) char *path = repo_pair_path(&shift->ground->pair, inner);
    struct oid id;
    TRY(load_indexes(shift));
    int mode = tree_lookup(&shift->ground->pair.q, commit, inner, &id);
    TRY(mode);
    return shift_excuse(shift, path, put_blob(shift, inner, mode, &id));
}
