#include "cli/mcp/beneath.h"

#include "util/error.h"
#include "util/follow.h"
#include "util/io.h"

struct walk {
    int top;
    bool linked;
};

static int look_up(void *context, const char *path, struct buf *target)
{
    struct walk *walk = context;
    struct stat st;
    int r = io_stat(walk->top, path, &st, 0, target);
    walk->linked |= target->len > 0;
    return r == -ENOENT ? 0 : r < 0 ? r : (int)st.st_mode;
}

int beneath_resolve(const struct beneath *root, const char *path, char **out)
{
    struct walk walk = { root->top };
    AUTO(buf) struct buf at = { 0 };
    struct follow_tree tree = { ARGV(root->names[0], root->names[1]), look_up, &walk };
    int r = follow_path(&tree, &at, path);
    if (r == -EXDEV)
        return fail(r, "%.1000s leads outside the workspace%s; give a path from its top", path,
                    walk.linked ? " through a symbolic link" : "");
    if (r < 0)
        return fail_cause(r, "cannot reach %.1000s", path);
    *out = buf_take(&at);
    return 0;
}
