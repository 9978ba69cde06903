#include "sandbox/link/tree_walk.h"

#include <limits.h>

#include "sandbox/link/files.h"
#include "util/error.h"
#include "util/io.h"
#include "util/map.h"
#include "util/parallel.h"
#include "util/text.h"
#include "util/thread.h"

#define OBJECTS "objects"

enum {
    DIRS_PER_THREAD = 32,
};

bool tree_path_travels(const struct strings *roots, const char *path)
{
    if (text_ends(path, ".lock") ? path_inside_git(path) != NULL
                                 : text_starts(path_name(path), INCOMING_NAME))
        return false;
    VEC_EACH (root, roots)
        if (path_within(path, *root))
            return true;
    return !roots->count;
}

bool tree_path_holds_objects(const char *path)
{
    const char *in_git = path_inside_git(path);
    return in_git && (text_ends(in_git, OBJECTS) || strstr(in_git, OBJECTS "/"));
}

static bool leads_to_root(const struct strings *roots, const char *path)
{
    VEC_EACH (root, roots)
        if (path_within(*root, path))
            return true;
    return false;
}

struct walk {
    int root;
    const struct strings *roots;
    const struct tree_visitor *visitor;
    struct strings level; /* the directories that are being read */

    pthread_mutex_t lock;
    struct strings dirs, last_dirs; /* still to be read */
};

static void walk_drop(struct walk *walk)
{
    strings_drop(&walk->level);
    strings_drop(&walk->dirs);
    strings_drop(&walk->last_dirs);
}

static void meet_dir(struct walk *walk, const char *path)
{
    const struct tree_visitor *visitor = walk->visitor;
    if (visitor->enters && !visitor->enters(visitor->context, path))
        return;
    LOCKED(&walk->lock);
    strings_add(text_equal(path_name(path), OBJECTS) ? &walk->last_dirs : &walk->dirs, path);
}

static int read_dir(struct walk *walk, const char *path)
{
    AUTO(strings) struct strings names = { 0 };
    AUTO(buf) struct buf inner = { 0 };
    AUTO(fd) int dir = io_open(walk->root, path, O_PATH | O_DIRECTORY, 0);
    TRY(dir);
    if (walk->visitor->reads)
        walk->visitor->reads(walk->visitor->context, path, dir, &names);
    TRY(names.count ? 0 : io_list(dir, ".", &names));
    buf_printf(&inner, "%s%s", path, *path ? "/" : "");
    size_t lead = inner.len;
    VEC_EACH (name, &names) {
        struct stat st;
        buf_resize(&inner, lead);
        buf_puts(&inner, *name);
        if (fstatat(dir, *name, &st, AT_SYMLINK_NOFOLLOW) < 0) {
            TRY(errno == ENOENT ? 0 : fail_bare(errno));
            continue;
        }
        if (inner.len >= PATH_MAX)
            return fail_bare(ENAMETOOLONG);
        bool travels = tree_path_travels(walk->roots, inner.data);
        if (travels && file_stamp_of(&st))
            walk->visitor->found(walk->visitor->context, inner.data, &st);
        if (S_ISDIR(st.st_mode) && (travels || leads_to_root(walk->roots, inner.data)))
            meet_dir(walk, inner.data);
    }
    return 0;
}

static int read_or_report(void *context, size_t index)
{
    struct walk *walk = context;
    const char *path = walk->level.items[index];
    int r = read_dir(walk, path);
    if (r < 0 && r != -ENOENT && r != -ENOTDIR && r != -ELOOP)
        walk->visitor->barred(walk->visitor->context, path, r);
    return 0;
}

int tree_walk(int root, const struct strings *roots, const struct tree_visitor *visitor)
{
    AUTO(walk) struct walk walk = { root, roots, visitor, .lock = PTHREAD_MUTEX_INITIALIZER };
    TRY(read_dir(&walk, ""));
    while (walk.dirs.count || walk.last_dirs.count) {
        struct strings *next = walk.dirs.count ? &walk.dirs : &walk.last_dirs;
        strings_drop(&walk.level);
        walk.level = *next;
        *next = (struct strings){ 0 };
        parallel_each(walk.level.count, visitor->is_parallel ? DIRS_PER_THREAD : SIZE_MAX,
                      read_or_report, &walk);
    }
    return 0;
}

DEFINE_LIST_DROP(crossings, crossing, free(crossing->path))

enum {
    RANK_IN_THE_WAY, /* gone, with a directory in whose place a file now is */
    RANK_DIRECTORY,
    RANK_OBJECT,
    RANK_FILE,
    RANK_GONE,
};

static int by_rank(const void *a, const void *b)
{
    const struct crossing *one = a, *other = b;
    if (one->rank != other->rank)
        return one->rank - other->rank;
    return one->stamp ? strcmp(one->path, other->path) : strcmp(other->path, one->path);
}

void crossings_sort(struct crossings *list)
{
    AUTO(map) struct map files = { 0 };
    bool any_gone = false;
    VEC_EACH (crossing, list)
        any_gone |= !crossing->stamp;
    VEC_EACH (crossing, list)
        if (any_gone && crossing->stamp && !crossing->is_dir)
            map_put(&files, crossing->path, NULL);
    VEC_EACH (crossing, list) {
        const char *path = crossing->path;
        if (!crossing->stamp)
            crossing->rank = map_nearest_parent(&files, path) ? RANK_IN_THE_WAY : RANK_GONE;
        else if (crossing->is_dir)
            crossing->rank = RANK_DIRECTORY;
        else
            crossing->rank = tree_path_holds_objects(path) ? RANK_OBJECT : RANK_FILE;
    }
    VEC_SORT(list, by_rank);
}
