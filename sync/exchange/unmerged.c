#include "sync/exchange/unmerged.h"

#include <limits.h>

#include "client/view_ops.h"
#include "sync/exchange/exported.h"
#include "sync/exchange/unsaved.h"
#include "sync/gate/gate.h"
#include "sync/merge/lineage.h"
#include "sync/merge/plan.h"
#include "util/io.h"
#include "util/text.h"

enum {
    COMPARED_MAX = 64 << 20, /* a larger file is not looked for in the working tree */
};

/* Marks the deltas whose file is in `copy` as it is in the workspace. Returns 1 if any is left. */
static int mark_equal(const struct changeset *set, struct view *copy, bool *saved)
{
    AUTO(map) struct map paths = { 0 };
    VEC_EACH (delta, set)
        map_put(&paths, delta->path, NULL);
    AUTO(changeset) struct changeset since = { 0 };
    TRY(changeset_make(&(struct changeset_request){ .checkout = set->checkout,
                                                    .before = copy,
                                                    .after = set->after,
                                                    .only = &paths,
                                                    .flags = CHANGESET_IGNORED },
                       &since));
    bool any_left = false;
    for (size_t i = 0; i < set->count; i++) {
        saved[i] |= !changeset_find(&since, set->items[i].path);
        any_left |= !saved[i];
    }
    return any_left;
}

/* What the base has gained since the copy was made came from the repository, and is no new work. */
static int find_in_copy(const struct changeset *set, const char *name, struct view *copy,
                        bool *saved)
{
    AUTO(view) struct view *then = NULL;
    int any_left = mark_equal(set, copy, saved);
    TRY(any_left > 0 ? view_probe_link(copy, LINK_BASE, &then) : any_left);
    int unmoved = then ? view_same_files(then, set->before) : 1;
    if (unmoved)
        return unmoved;
    AUTO(findings) struct findings unused = { 0 };
    AUTO(view) struct view *updated = NULL;
    struct plan plan = { set->checkout,
                         { then, copy, set->before },
                         { "base", name, GATE_HOST_LABEL },
                         .flags = PLAN_UPDATE | PLAN_MARKERS,
                         .findings = &unused };
    TRY(plan_make(&plan, &updated));
    return mark_equal(set, updated, saved);
}

static int find_in_copies(const struct changeset *set, const char *name, bool *saved)
{
    AUTO(view) struct view *delivered = NULL;
    AUTO(view) struct view *given = NULL;
    AUTO(buf) struct buf taker = { 0 };
    int r = exported_files(checkout_repo(set->checkout), set->after, &delivered);
    if (r != -ENOENT)
        TRY(r < 0 ? r : find_in_copy(set, name, delivered, saved));
    r = lineage_given(set->after, &given, &taker);
    if (r != -ENOENT)
        TRY(r < 0 ? r : find_in_copy(set, name, given, saved));
    return 0;
}

/* The working tree can have a change without a merge of this workspace: by `git apply`, or from a
 * fork that has it too. What cannot be read is not there. */
static bool is_on_host(int root, struct view *view, const struct delta *delta)
{
    struct stat st = { 0 };
    int r = io_stat(root, delta->path, &st, 0, NULL);
    if (!delta->after.inode)
        return r == -ENOENT || r == -ENOTDIR || (r == 0 && S_ISDIR(st.st_mode));
    if (r < 0 || ((st.st_mode ^ delta->after.mode) & (S_IFMT | S_IXUSR)) ||
        (uint64_t)st.st_size != delta->after.size || st.st_size > COMPARED_MAX)
        return false;
    AUTO(buf) struct buf theirs = { 0 };
    AUTO(buf) struct buf ours = { 0 };
    return io_stat(root, delta->path, &st, COMPARED_MAX, &theirs) == 0 &&
           view_read(view, delta->path, COMPARED_MAX, &ours) >= 0 && buf_equal(&theirs, &ours);
}

int unmerged_find(struct checkout *checkout, const struct workspace *workspace, struct view *view,
                  struct unmerged *out)
{
    AUTO(base) struct base base = { 0 };
    AUTO(changeset) struct changeset set = { 0 };

    *out = (struct unmerged){ 0 };
    TRY(base_open(&(struct base_request){ checkout, view }, &base));
    TRY(changeset_make(
        &(struct changeset_request){ .checkout = checkout, .before = base.view, .after = view },
        &set));
    out->ignored = set.ignored;

    AUTO(mem) bool *saved = xcalloc(set.count, sizeof *saved);
    if (set.count)
        TRY(find_in_copies(&set, workspace->name, saved));
    AUTO(fd) int root = open(workspace->worktree, O_PATH | O_DIRECTORY | O_CLOEXEC);
    for (size_t i = 0; i < set.count; i++) {
        AUTO(buf) struct buf path = { 0 };
        TRY(known_values_redact(checkout, set.items[i].path, &path));
        strings_add(&out->changed, buf_text(&path));
        if (!saved[i] && !(root >= 0 && is_on_host(root, view, &set.items[i])))
            strings_add(&out->files, buf_text(&path));
    }
    return unsaved_git_work(&base, workspace, &out->git);
}

void unmerged_drop(struct unmerged *unmerged)
{
    strings_drop(&unmerged->changed);
    strings_drop(&unmerged->files);
    strings_drop(&unmerged->git);
}

void unmerged_describe(const struct unmerged *unmerged, struct buf *out)
{
    size_t start = out->len, files = unmerged->files.count;
    AUTO(mem) char *some = text_name_some(&unmerged->files, UNMERGED_NAMED);
    if (files)
        buf_printf(out, "%zu changed file%s (%s)", files, plural(files), some);
    VEC_EACH (phrase, &unmerged->git) {
        buf_puts(out, out->len > start ? "; " : "");
        text_escape(out, *phrase, strlen(*phrase), "");
    }
}
