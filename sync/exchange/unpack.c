#include "sync/exchange/unpack.h"

#include <limits.h>

#include "client/view_ops.h"
#include "secrets/mask/mask.h"
#include "sync/base/settle.h"
#include "sync/gitdir/lfs.h"
#include "util/error.h"
#include "util/text.h"

static int check_shape(struct repo_pair *pair, const struct checkout_commits *state)
{
    const struct oid *ids[] = { &state->start, &state->base, &state->head, &state->work };
    for (size_t i = 0; i < COUNT(ids); i++) {
        struct object_info info;
        int r = oid_set(ids[i]) ? object_stat(&pair->q.objects, ids[i]->hex, &info) : 1;
        if (r == -ENOENT && *state->prefix)
            return fail(ENOENT, "the submodule %s lacks the commit %s; run 'git fetch' in it",
                        state->prefix, ids[i]->hex);
        if (r == -ENOENT || (r == 0 && !text_equal(info.type, "commit")))
            return fail(EBADMSG, "its manifest names %s, which is no commit", ids[i]->hex);
        TRY(r);
    }
    int based = commits_contain(&pair->q, &state->base, &state->start);
    int fits = based <= 0 ? based : commits_contain(&pair->q, &state->work, &state->head);
    TRY(fits);
    return fits ? 0 : fail(EBADMSG, "its commits do not fit its manifest");
}

/* What the workspace's .git lacks of these commits. */
static int new_revs(struct repo_pair *pair, const struct oid *one, const struct oid *other,
                    struct buf *out)
{
    revs_add(out, one, false);
    revs_add(out, other, false);
    revs_add(out, &pair->head, true);
    return repo_pair_exclude_inherited(pair, out);
}

static int check_incoming(const struct unpacking *job, struct repo_pair *pair,
                          const struct checkout_commits *state)
{
    struct export *export = job->export;
    AUTO(buf) struct buf revs = { 0 };

    AUTO(refs) struct refs commits = { 0 };
    AUTO(refs) struct refs objects = { 0 };
    TRY(check_shape(pair, state));
    TRY(new_revs(pair, &state->base, &state->work, &revs));
    TRY(commits_objects(&pair->q, &revs, EXCEPT_NONE, &objects));
    TRY(commits_list(&pair->q, &revs, EXCEPT_NONE, &commits));
    TRY(gate_commits_crossing(&export->gate, pair, &commits));
    TRY(gate_objects(&export->gate, pair, &objects,
                     job->fresh ? "if that is the repository's own, run 'git fetch' first"
                                : "if that is the repository's own, run 'git fetch', and pull "
                                  "into a new workspace with --as"));
    return findings_block(export->gate.findings) ? 0 : quarantine_pack(&pair->q, &objects, NULL);
}

/* Appends the LFS object if the workspace commit has it, else gives -ENOENT. */
static int read_lfs(const struct unpacking *job, const struct oid *id, const char *path,
                    struct buf *out)
{
    AUTO(mem) char *place = xformat(WS_COMMIT_LFS, id->hex);
    TRY(ws_commit_read(job->fetched, &job->ws_commit, place, QUARANTINE_BLOB_MAX, out));
    if (!lfs_matches(id, out))
        return fail(EBADMSG, "the LFS object of %s is corrupt", path);
    if (secret_known_found(job->export->gate.secrets.known, buf_text(out), out->len))
        gate_hold(&job->export->gate, path, GATE_REAL_VALUE);
    return 0;
}

/* Such a file is work like any other. A blob of it that has real values is masked on its way. */
static bool is_masked_here(const struct gate *gate, const struct tree_edit *edit, const char *path)
{
    const struct standin *standin = standins_find(&gate->standins, edit->id.hex);
    return map_has(&gate->in_git, path) &&
           (!standin || (standin->masked && S_ISREG(edit->mode) &&
                         standins_stood_at(&gate->standins, edit->id.hex, edit->path)));
}

static int mask_blob(const struct gate *gate, const char *path, struct buf *text)
{
    AUTO(secret_verdict) struct secret_verdict verdict = { 0 };
    secret_judge(gate->secrets.rules, &gate->secrets.key, path, SECRET_TRACKED | SECRET_SEARCH,
                 buf_text(text), text->len, &verdict);
    if (verdict.action != SECRET_MASK)
        return fail(EBADMSG, "%s holds a secret that cannot be masked", path);
    buf_resize(text, 0);
    buf_add(text, verdict.masked.data, verdict.masked.len);
    return 0;
}

static int read_contents(const struct unpacking *job, struct repo_pair *pair,
                         const struct tree_edit *edit, const char *path, struct buf *out)
{
    bool link = S_ISLNK(edit->mode);
    TRY(quarantine_read(&pair->q, &edit->id, link ? PATH_MAX - 1 : QUARANTINE_BLOB_MAX, out));
    if (link)
        return out->len && strlen(out->data) == out->len
                   ? 0
                   : fail(EBADMSG, "the link %s has no target that a filesystem can hold", path);
    if (gate_withholds(&job->export->gate, pair, &edit->id))
        TRY(mask_blob(&job->export->gate, path, out));
    struct oid id;
    AUTO(buf) struct buf large = { 0 };
    int r = lfs_parse(buf_text(out), out->len, &id) ? read_lfs(job, &id, path, &large)
                                                    : fail_bare(ENOENT);
    if (r < 0)
        return r == -ENOENT ? checkout_from_git(job->export->gate.checkout, path, out) : r;
    buf_drop(out);
    *out = large;
    large = (struct buf){ 0 };
    return 0;
}

static int put_file(const struct unpacking *job, struct repo_pair *pair, struct view *view,
                    const struct tree_edit *edit, const char *path)
{
    AUTO(buf) struct buf bytes = { 0 };
    struct attr was;
    TRY(view_probe(view, path, &was));
    if (edit->mode == GITLINK_MODE)
        return S_ISDIR(was.mode) ? 0 : view_put_dir(view, path);
    TRY(read_contents(job, pair, edit, path, &bytes));
    uint32_t mode = S_ISLNK(edit->mode)    ? S_IFLNK | 0777
                    : edit->mode & S_IXUSR ? S_IFREG | 0755
                                           : S_IFREG | 0644;
    if (delta_git_mode(&was) == edit->mode && !S_ISDIR(was.mode))
        mode = was.mode;
    TRY(view_remove(view, path));
    int r = view_put(view, path, mode, buf_text(&bytes), bytes.len);
    if (r < 0)
        return fail(r, "cannot make %s: %s", path, error_text(r));
    /* What is tracked is for this repository to say, not for the workspace commit. */
    return was.marks & MARK_TRACKED ? view_set_marks(view, path, MARK_TRACKED | MARK_DIRTY) : 0;
}

static bool stays(const struct unpacking *job, struct repo_pair *pair, const struct tree_edit *edit,
                  const char *path)
{
    const struct gate *gate = &job->export->gate;
    if (!tree_path_valid(edit->path))
        findings_add(job->export->gate.findings, FINDING_REFUSED, path,
                     "this path leads out of the tree or into .git");
    else if (!is_masked_here(gate, edit, path) &&
             (gate_host_secret(gate, path) || gate_withholds(gate, pair, &edit->id) ||
              gate_withholds(gate, pair, &edit->old_id)))
        findings_add(job->export->gate.findings, FINDING_LEFT_OUT, path,
                     "it is a secret file here, and stays as this machine has it");
    else
        return false;
    return true;
}

static int move_files(const struct unpacking *job, struct repo_pair *pair, struct view *view,
                      const struct oid *from, const struct oid *to)
{
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    AUTO(strings) struct strings paths = { 0 };
    AUTO(vec) VEC(const struct tree_edit *) wanted = { 0 };
    TRY(commits_tree_diff(&pair->q, from, to, &edits));
    VEC_EACH (edit, &edits) {
        AUTO(mem) char *path = repo_pair_path(pair, edit->path);
        if (stays(job, pair, edit, path))
            continue;
        if (edit->mode) {
            VEC_PUSH(&wanted, edit);
            strings_add(&paths, path);
        } else if (edit->old_mode != GITLINK_MODE) {
            TRY(view_remove(view, path));
            TRY(view_remove_parents(view, path, NULL));
        }
    }
    TRY(checkout_expect(job->export->gate.checkout, &paths));
    for (size_t i = 0; i < wanted.count; i++)
        TRY(put_file(job, pair, view, wanted.items[i], paths.items[i]));
    return 0;
}

static int put_bytes(const void *files, const char *path, const struct buf *bytes)
{
    return view_put((struct view *)files, path, S_IFREG | 0644, buf_text(bytes), bytes->len);
}

static int put_git_file(const struct unpacking *job, const char *dir, const char *name,
                        const struct buf *bytes)
{
    AUTO(mem) char *path = path_join(dir, name);
    return put_bytes(job->files, path, bytes);
}

static int give_objects(const struct unpacking *job, struct repo_pair *pair, const struct oid *head)
{
    AUTO(buf) struct buf revs = { 0 };

    AUTO(refs) struct refs objects = { 0 };
    AUTO(refs) struct refs large = { 0 };
    TRY(new_revs(pair, head, head, &revs));
    TRY(commits_objects(&pair->q, &revs, EXCEPT_NONE, &objects));
    TRY(repo_pair_give(pair, &objects, put_bytes, job->files));
    TRY(lfs_pointers(&pair->q, &objects, &large));
    VEC_EACH (object, &large) {
        AUTO(buf) struct buf bytes = { 0 };
        AUTO(mem) char *path = repo_pair_path(pair, object->name);
        AUTO(mem) char *name = lfs_path(LAYOUT_LFS, &object->id);
        int r = read_lfs(job, &object->id, path, &bytes);
        if (r != -ENOENT)
            TRY(r < 0 ? r : put_git_file(job, pair->dir.common, name, &bytes));
    }
    return 0;
}

struct withholding {
    const struct gate *gate;
    struct repo_pair *pair;
};

static bool is_withheld(void *context, const struct tree_edit *edit)
{
    const struct withholding *in = context;
    return gate_withholds(in->gate, in->pair, &edit->id);
}

static int move_head(const struct unpacking *job, struct repo_pair *pair, const struct oid *head)
{
    AUTO(dircache) struct dircache index = { 0 };
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    AUTO(buf) struct buf bytes = { 0 };
    AUTO(buf) struct buf ref = { 0 };
    TRY(gitdir_check_writable(&pair->dir));
    TRY(give_objects(job, pair, head));
    TRY(gitdir_index(&pair->dir, pair->q.id_len, &index));
    TRY(commits_tree_diff(&pair->q, &pair->head, head, &edits));
    TRY(dircache_apply(&index, &edits, is_withheld,
                       &(struct withholding){ &job->export->gate, pair }));
    TRY(dircache_encode(&index, NULL, NULL, &bytes));
    TRY(put_git_file(job, pair->dir.path, "index", &bytes));
    buf_printf(&ref, "%s\n", head->hex);
    if (job->fresh || !pair->dir.branch)
        return put_git_file(job, pair->dir.path, "HEAD", &ref);
    return put_git_file(job, pair->dir.common, pair->dir.branch, &ref);
}

/* What was staged there is not staged here, and is work even where it is ignored. */
static int admit_uncommitted(const struct unpacking *job, struct repo_pair *pair,
                             const struct checkout_commits *to)
{
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    AUTO(strings) struct strings paths = { 0 };
    TRY(commits_tree_diff(&pair->q, &to->head, &to->work, &edits));
    VEC_EACH (edit, &edits) {
        AUTO(mem) char *path = repo_pair_path(pair, edit->path);
        int ignored = edit->old_mode || !tree_path_valid(edit->path)
                          ? 0
                          : checkout_ignores(job->export->gate.checkout, path, false);
        TRY(ignored);
        if (ignored)
            strings_add(&paths, path);
    }
    return work_rules_admit(job->files, &paths);
}

int unpack_checkout_commits(const struct unpacking *job, struct repo_pair *pair,
                            const struct checkout_commits *from, const struct checkout_commits *to)
{
    TRY(check_incoming(job, pair, to));
    if (findings_block(job->export->gate.findings))
        return 0;
    TRY(move_files(job, pair, job->base, &from->base, &to->base));
    TRY(move_files(job, pair, job->files, &from->work, &to->work));
    TRY(admit_uncommitted(job, pair, to));
    bool moves = pair->dir.path && oid_set(&to->head) && !oid_equal(&to->head, &pair->head);
    TRY(moves ? move_head(job, pair, &to->head) : 0);
    return base_settle_pull(pair, oid_set(&to->work) ? &to->work : &pair->head, job->files,
                            job->base);
}
