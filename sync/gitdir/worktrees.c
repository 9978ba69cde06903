#include "sync/gitdir/worktrees.h"

#include "sync/gitdir/gitdir.h"
#include "util/text.h"

#include <limits.h>

DEFINE_LIST_DROP(inner_worktrees, worktree, free(worktree->root), free(worktree->gitdir))

/* What is no such file, or too long for a path, is empty. */
static int read_pointer(struct view *view, const char *dir, const char *name, struct buf *out)
{
    int r = gitdir_file(view, dir, name, PATH_MAX, out);
    buf_chomp(out);
    return r == -ENOENT || r == -EBADMSG || r == -ENAMETOOLONG ? 0 : r;
}

/* git notes the place by a path that starts wherever the workspace was mounted then. Its end is the
 * one at which a .git file points back. */
static int find_root(struct view *view, const char *gitdir, struct inner_worktrees *out)
{
    AUTO(buf) struct buf place = { 0 };
    AUTO(mem) char *ending = xformat("/worktrees/%s", path_name(gitdir));
    TRY(read_pointer(view, gitdir, "gitdir", &place));
    AUTO(mem) char *whole = path_parent(buf_text(&place));
    for (const char *slash = whole; (slash = strchr(slash, '/')); slash++) {
        AUTO(buf) struct buf back = { 0 };
        TRY(read_pointer(view, slash + 1, ".git", &back));
        if (slash[1] && text_ends(buf_text(&back), ending)) {
            VEC_PUSH(out, (struct inner_worktree){ xstrdup(slash + 1), xstrdup(gitdir) });
            break;
        }
    }
    return 0;
}

int inner_worktrees_find(struct view *view, const char *prefix, struct inner_worktrees *out)
{
    AUTO(mem) char *folder = path_join(prefix, ".git/worktrees");
    AUTO(entries) struct entries entries = { 0 };
    TRY(gitdir_list(view, "", folder, &entries));
    VEC_EACH (entry, &entries) {
        AUTO(mem) char *gitdir = path_join(folder, entry->name);
        TRY(find_root(view, gitdir, out));
    }
    return 0;
}
