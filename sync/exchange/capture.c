/* From a workspace's files to git's blobs. */
#include "sync/exchange/export.h"
#include "sync/exchange/unmask.h"
#include "sync/gitdir/lfs.h"
#include "util/error.h"
#include "util/text.h"

struct capture {
    struct export *export;
    struct repo_pair *pair;
    struct view *files;
    const struct oid *onto;
    struct dircache index, inherited;
    struct map gitlinks; /* directories, by whether `onto` has a submodule there */
    bool file_modes;
    struct tree_edits *out;
};

static void capture_drop(struct capture *c)
{
    dircache_drop(&c->index);
    dircache_drop(&c->inherited);
    map_drop(&c->gitlinks);
}

static int read_file(struct view *files, const char *path, struct buf *out)
{
    int r = view_read(files, path, QUARANTINE_BLOB_MAX, out);
    if (r == -EFBIG)
        return fail(EFBIG, "%s is larger than %s; commit it in the workspace, or ignore it", path,
                    text_size(QUARANTINE_BLOB_MAX).text);
    return r < 0 ? fail(r, "cannot read %s: %s", path, error_text(r)) : 0;
}

static int is_in_gitlink(struct capture *c, const char *inner)
{
    for (const char *slash = inner; (slash = strchr(slash + 1, '/'));) {
        struct map_slot *slot = map_find(&c->gitlinks, inner, slash - inner);
        if (!slot) {
            struct oid id;
            slot = map_insert(&c->gitlinks, inner, slash - inner);
            int mode = tree_lookup(&c->pair->q, c->onto, slot->key, &id);
            TRY(mode);
            slot->value = mode == GITLINK_MODE ? c : NULL;
        }
        if (slot->value)
            return 1;
    }
    return 0;
}

/* A review shows files. So it has not shown what the agent has committed, and has no file for. */
static int hold_unshown(struct capture *c, const struct tree_edit *old, const char *path)
{
    if (!c->export->selection || c->files != c->export->base.files)
        return 0;
    struct oid first;
    int mode = tree_lookup(&c->pair->q, &c->pair->start, old->path, &first);
    TRY(mode);
    if (old->mode == GITLINK_MODE ? mode != GITLINK_MODE : !oid_equal(&first, &old->id))
        gate_hold(&c->export->gate, path,
                  "only the workspace's commits have it, so the review has not shown it");
    return 0;
}

static int capture_absent(struct capture *c, const struct tree_edit *old, const char *path)
{
    struct attr given;
    TRY(view_probe_blob(c->export->base.inherited.scan, path, &given));
    bool by_design = (c->files == c->export->base.files && dircache_skips(&c->index, old->path)) ||
                     (!given.inode && dircache_skips(&c->inherited, old->path));
    if (by_design && !(c->export->selection && map_has(&c->export->left, path)))
        return hold_unshown(c, old, path);
    tree_edits_add(c->out, old->path, 0, NULL);
    return 0;
}

/* 1 if the file is masked by its contents, and is still what the commit's blob stands for. */
static int is_as_committed(struct capture *c, const struct tree_edit *old, const char *path)
{
    struct attr given;
    struct oid staged = dircache_find_oid(&c->inherited, old->path);
    TRY(view_probe_blob(c->export->base.inherited.scan, path, &given));
    return given.marks & MARK_DIRTY || !oid_equal(&staged, &old->id)
               ? 0
               : view_same_at(c->export->base.inherited.scan, c->files, path);
}

static int capture_file(struct capture *c, const struct tree_edit *old, const char *path,
                        const struct attr *attr)
{
    struct export *export = c->export;
    AUTO(buf) struct buf bytes = { 0 };
    TRY(read_file(c->files, path, &bytes));
    if (export->leaves_machine && S_ISREG(attr->mode) &&
        gate_keeps_home(&export->gate, path, &bytes)) {
        export_leave(export, path, "a secret rule covers it");
        return 0;
    }
    /* The host's attributes do not know what the agent has begun to keep in LFS. */
    struct oid large;
    int pointer = S_ISREG(old->mode) ? lfs_pointer(&c->pair->q, &old->id, &large) : 0;
    TRY(pointer);
    if (pointer && old->mode == delta_git_mode(attr) && lfs_matches(&large, &bytes))
        return 0;
    int filtered = S_ISREG(attr->mode) ? checkout_is_filtered(export->gate.checkout, path) : 0;
    TRY(filtered);
    if (S_ISREG(attr->mode))
        TRY(checkout_to_git(export->gate.checkout, path, &bytes));
    uint32_t mode = delta_git_mode(attr);
    if (!c->file_modes && S_ISREG(mode))
        mode = S_ISREG(old->mode) ? old->mode : S_IFREG | 0644;
    struct oid id = oid_of(c->pair->q.id_len, "blob", &bytes);
    bool unmasks = !export->leaves_machine && S_ISREG(mode) && S_ISREG(old->mode) &&
                   map_has(&export->gate.in_git, path);
    TRY(unmasks ? unmask_blob(export, c->pair, path, OIDS_OF(&old->id), &bytes, &id) : 0);
    if (mode == old->mode && oid_equal(&id, &old->id))
        return 0;
    TRY(unmasks ? 0 : quarantine_put(&c->pair->q, "blob", &bytes, &id));
    if (filtered)
        map_put(&export->gate.filtered, id.hex, NULL);
    tree_edits_add(c->out, old->path, mode, &id);
    return 0;
}

static int is_ignored(struct capture *c, const char *inner, const char *path)
{
    if (dircache_find(&c->inherited, inner) && changeset_find(&c->export->changes, path))
        return 0;
    int verdict = work_rules_judge(c->export->rules, path, false);
    return verdict < 0 ? verdict : verdict >= WORK_IGNORED;
}

/* No filter may see placeholders, so a filtered file counts as any other secret one. */
static int is_in_git(struct capture *c, const struct tree_edit *old, const char *path)
{
    if (!old->mode || !map_has(&c->export->gate.in_git, path))
        return 0;
    int filtered = checkout_is_filtered(c->export->gate.checkout, path);
    return filtered < 0 ? filtered : !filtered;
}

static int capture_path(struct capture *c, char *inner)
{
    struct export *export = c->export;
    AUTO(mem) char *path = repo_pair_path(c->pair, inner);
    if (!tree_path_valid(inner)) {
        findings_add(export->gate.findings, FINDING_REFUSED, path,
                     "git would take this name for .git");
        return 0;
    }
    struct attr attr;
    struct tree_edit old = { .path = inner };
    TRY(view_probe_blob(c->files, path, &attr));
    int mode = tree_lookup(&c->pair->q, c->onto, inner, &old.id);
    TRY(mode);
    old.mode = S_ISDIR(mode) ? 0 : mode;
    if (!attr.inode && (!old.mode || old.mode == GITLINK_MODE))
        return old.mode ? hold_unshown(c, &old, path) : 0;
    int in_git = is_in_git(c, &old, path);
    int same = in_git > 0 ? is_as_committed(c, &old, path) : in_git;
    if (same)
        return MIN(same, 0);
    if (!in_git &&
        (gate_host_secret(&export->gate, path) || gate_withholds(&export->gate, c->pair, &old.id)))
        return export_capture_masked(export, c->pair, c->files, &old, c->out);
    if (!attr.inode)
        return capture_absent(c, &old, path);
    int nested = old.mode ? 0 : is_in_gitlink(c, inner);
    int ignored = old.mode || nested ? 0 : is_ignored(c, inner, path);
    TRY(MIN(nested, ignored));
    if (!nested && !ignored)
        return capture_file(c, &old, path, &attr);
    export_leave(export, path,
                 nested ? "it is in a submodule that the repository lacks" : "ignored");
    return 0;
}

int export_capture(struct export *export, struct repo_pair *pair, struct view *files,
                   const struct oid *onto, const struct strings *paths, struct tree_edits *out)
{
    if (!paths->count)
        return 0;
    AUTO(capture)
    struct capture c = {
        .export = export, .pair = pair, .files = files, .onto = onto, .file_modes = true, .out = out
    };
    const struct config *config;
    TRY(checkout_config(export->gate.checkout, &config));
    TRY(config_get_bool(config, "core.filemode", &c.file_modes));
    TRY(gitdir_index(&pair->inherited, pair->q.id_len, &c.inherited));
    /* The files count, not what is staged, so a damaged index need not stop anything. */
    int r = pair->dir.path ? gitdir_index(&pair->dir, pair->q.id_len, &c.index) : 0;
    if (r != -EBADMSG)
        TRY(r);
    AUTO(strings) struct strings whole = { 0 };
    VEC_EACH (path, paths)
        if (tree_path_valid(*path))
            strings_adopt(&whole, repo_pair_path(pair, *path));
    TRY(checkout_expect(export->gate.checkout, &whole));
    VEC_EACH (path, paths)
        TRY(capture_path(&c, *path));
    return 0;
}
