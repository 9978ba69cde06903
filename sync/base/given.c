#include "sync/base/given.h"

#include "client/view_ops.h"
#include "sync/diff/git_file.h"
#include "sync/git/commits.h"
#include "util/text.h"

#include <sys/stat.h>

enum {
    GIVEN_MAX = 16
};

static int add_edit(struct ground *ground, struct view *scan, const struct dircache *index,
                    const struct oid *commit, const char *inner, struct tree_edits *out)
{
    struct repo_pair *pair = &ground->pair;
    AUTO(mem) char *path = repo_pair_path(pair, inner);
    struct attr attr;
    struct tree_edit file;
    struct oid id;
    int mode = tree_lookup(&pair->q, commit, inner, &id);
    TRY(mode);
    TRY(view_probe_blob(scan, path, &attr));
    struct oid staged = dircache_find_oid(index, inner);
    if (attr.marks & MARK_MASKED && !(attr.marks & MARK_DIRTY) && mode && oid_equal(&staged, &id))
        return 0;
    if (mode == GITLINK_MODE || attr.marks & MARK_IGNORED || attr.size > QUARANTINE_BLOB_MAX)
        return 0;
    TRY(git_file_store(ground->checkout, scan, path, &pair->q, &file));
    if (S_ISDIR(mode) ? file.mode : file.mode != (uint32_t)mode || !oid_equal(&file.id, &id))
        tree_edits_add(out, inner, file.mode, &file.id);
    return 0;
}

int given_edits(struct ground *ground, struct view *scan, const struct strings *paths,
                struct oid *commit, struct tree_edits *out)
{
    struct repo_pair *pair = &ground->pair;
    AUTO(scan_layout) struct scan_layout layout = { 0 };
    AUTO(dircache) struct dircache index = { 0 };
    AUTO(strings) struct strings whole = { 0 };
    AUTO(mem) char *gitdir = repo_pair_path(pair, ".git");
    TRY(scan_layout_load(scan, &layout));
    const struct scan_layout_checkout *checkout = layout_find(&layout, pair->checkout->prefix);
    oid_parse(checkout ? checkout->head : "", commit);
    if (!checkout || !paths->count)
        return 0;
    TRY(gitdir_index(&(struct gitdir){ scan, gitdir }, pair->q.id_len, &index));
    VEC_EACH (inner, paths)
        if (tree_path_valid(*inner))
            strings_adopt(&whole, repo_pair_path(pair, *inner));
    TRY(checkout_expect(ground->checkout, &whole));
    VEC_EACH (path, &whole) {
        const char *inner = path_under(*path, checkout->prefix);
        if (!dircache_skips(&index, inner) && layout_owner(&layout, *path) == checkout)
            TRY(add_edit(ground, scan, &index, commit, inner, out));
    }
    return 0;
}

int given_committed_paths(struct ground *ground, struct strings *out)
{
    struct repo_pair *pair = &ground->pair;
    AUTO(vec) struct oids starts = { 0 };
    AUTO(buf) struct buf revs = { 0 };
    AUTO(refs) struct refs commits = { 0 };
    AUTO(tree_edits) struct tree_edits edits = { 0 };
    if (oid_equal(&pair->head, &pair->start))
        return 0;
    TRY(ground_open(ground));
    ground_starts(ground, &starts);
    revs_add(&revs, &pair->head, false);
    revs_add_all(&revs, &starts, true);
    TRY(commits_list(&pair->q, &revs, EXCEPT_NONE, &commits));
    TRY(commits_edits(&pair->q, &commits, &edits));
    VEC_EACH (edit, &edits)
        strings_add(out, edit->path);
    strings_sort(out);
    return 0;
}

int given_keep(struct base *base, struct view *next)
{
    AUTO(strings) struct strings links = { 0 };
    TRY(view_names(base->stored, LINK_GIVEN, &links));
    VEC_EACH (link, &links)
        TRY(view_copy_note(next, *link, base->stored));
    VEC_EACH (ground, &base->grounds) {
        AUTO(strings) struct strings paths = { 0 };
        AUTO(tree_edits) struct tree_edits edits = { 0 };
        struct oid commit;
        int r = given_committed_paths(*ground, &paths);
        if (r >= 0)
            r = given_edits(*ground, base->inherited.scan, &paths, &commit, &edits);
        if (r != -EBADMSG)
            TRY(r);
        /* Each link keeps a whole scan, so beyond the limit the newest takes its forerunner's
         * place. */
        AUTO(mem) char *name = xformat(LINK_GIVEN "%02zu", MIN(links.count, GIVEN_MAX - 1));
        if (edits.count)
            return view_set_link(next, name, base->inherited.scan);
    }
    return 0;
}
