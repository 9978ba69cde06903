#include "cli/mcp/beneath.h"

#include <limits.h>

#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

enum {
    LINKS_MAX = 40
};

struct walk {
    const struct beneath *root;
    struct buf done; /* holds no link */
    struct buf left;
    int links;
};

static void walk_drop(struct walk *walk)
{
    buf_drop(&walk->done);
    buf_drop(&walk->left);
}

/* Puts the path in front of what is left. */
static int walk_into(struct walk *walk, const char *path)
{
    if (*path == '/') {
        const char *const *name = walk->root->names, *const *end = name + COUNT(walk->root->names);
        while (name < end && !path_within(path, *name))
            name++;
        if (name == end)
            return -EXDEV;
        path += strlen(*name);
        buf_resize(&walk->done, 0);
    }
    struct buf left = { 0 };
    buf_printf(&left, "%s/%s", path, buf_text(&walk->left));
    buf_drop(&walk->left);
    walk->left = left;
    return left.len > PATH_MAX ? -ENAMETOOLONG : 0;
}

static int walk_up(struct walk *walk)
{
    if (!walk->done.len)
        return -EXDEV;
    const char *slash = strrchr(walk->done.data, '/');
    buf_resize(&walk->done, slash ? slash - walk->done.data : 0);
    return 0;
}

static int walk_down(struct walk *walk, const char *name)
{
    buf_printf(&walk->done, "%s%s", walk->done.len ? "/" : "", name);
    AUTO(fd) int fd = io_open(walk->root->top, walk->done.data, O_PATH | O_NOFOLLOW, 0);
    if (fd < 0)
        return fd == -ENOENT ? 0 : fd;
    char target[PATH_MAX] = "";
    /* With an empty path, ENOENT says that this is no link. */
    if (readlinkat(fd, "", target, sizeof target - 1) < 0)
        return errno == ENOENT ? 0 : -errno;
    if (++walk->links > LINKS_MAX)
        return -ELOOP;
    TRY(walk_up(walk));
    return walk_into(walk, target);
}

int beneath_resolve(const struct beneath *root, const char *path, char **out)
{
    AUTO(walk) struct walk walk = { .root = root };
    int r = walk_into(&walk, path);
    while (r == 0 && walk.left.len) {
        size_t len = strcspn(walk.left.data, "/");
        AUTO(mem) char *name = xmemdup(walk.left.data, len);
        buf_consume(&walk.left, len + 1);
        if (text_equal(name, ".."))
            r = walk_up(&walk);
        else if (len && !text_equal(name, "."))
            r = walk_down(&walk, name);
    }
    if (r == -EXDEV)
        return fail(r, "%.1000s leads outside the workspace%s; give a path from its top", path,
                    walk.links ? " through a symbolic link" : "");
    if (r < 0)
        return fail_cause(r, "cannot reach %.1000s", path);
    *out = buf_take(&walk.done);
    return 0;
}
