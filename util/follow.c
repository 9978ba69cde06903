#include "util/follow.h"

#include <limits.h>
#include <sys/stat.h>

#include "util/error.h"
#include "util/text.h"

enum {
    LINKS_MAX = 40
};

/* Puts `path` in front of what is left to walk. */
static int enter(const struct follow_tree *tree, struct buf *at, const char *path, struct buf *left)
{
    if (*path == '/') {
        const char *const *top = tree->tops;
        while (top && *top && !path_within(path, *top))
            top++;
        if (!top || !*top)
            return fail_bare(EXDEV);
        path += strlen(*top);
        buf_resize(at, 0);
    }
    AUTO(mem) char *rest = buf_take(left);
    buf_printf(left, "%s/%s", path, rest);
    return left->len > PATH_MAX ? fail_bare(ENAMETOOLONG) : 0;
}

static int climb(struct buf *at)
{
    if (!at->len)
        return fail_bare(EXDEV);
    path_climb(at->data);
    at->len = strlen(at->data);
    return 0;
}

int follow_path(const struct follow_tree *tree, struct buf *at, const char *path)
{
    AUTO(buf) struct buf left = { 0 };
    TRY(enter(tree, at, path, &left));
    for (int links = 0; left.len;) {
        AUTO(mem) char *name = xmemdup(left.data, strcspn(left.data, "/"));
        AUTO(buf) struct buf target = { 0 };
        buf_consume(&left, strlen(name) + 1);
        if (text_equal(name, ".."))
            TRY(climb(at));
        if (!*name || text_equal(name, ".") || text_equal(name, ".."))
            continue;
        buf_printf(at, "%s%s", at->len ? "/" : "", name);
        int mode = tree->look_up ? tree->look_up(tree->context, at->data, &target) : 0;
        TRY(mode);
        if (!S_ISLNK(mode))
            continue;
        if (++links > LINKS_MAX)
            return fail_bare(ELOOP);
        TRY(climb(at));
        TRY(enter(tree, at, buf_text(&target), &left));
    }
    return 0;
}
