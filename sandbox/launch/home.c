#include "sandbox/launch/home.h"

#include <limits.h>
#include <stdio.h>

#include "sandbox/launch/runs.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

enum {
    POINTS_LIMIT = 1 << 20,
};

struct home {
    const char *store;
    uint64_t id;
    const struct sandbox_layout *layout;
    bool is_alone;
    struct strings *warnings;
    int top;
};

static bool leads_to(int dir, const char *name, const char *target)
{
    char now[PATH_MAX];
    ssize_t len = readlinkat(dir, name, now, sizeof now);
    return len == (ssize_t)strlen(target) && memcmp(now, target, len) == 0;
}

static int remove_if_empty(int dir, const char *name, const struct stat *st)
{
    if (S_ISREG(st->st_mode) && st->st_size)
        return fail_bare(ENOTEMPTY);
    return unlinkat(dir, name, S_ISDIR(st->st_mode) ? AT_REMOVEDIR : 0) < 0 ? fail_bare(errno) : 0;
}

/* `path` is the entry's in the sandbox. */
static int clear(const struct home *home, int dir, const char *path, const struct stat *st)
{
    const char *name = path_name(path);
    /* A home that stood elsewhere had a link to each share's path, which is now the link's own. */
    if ((!S_ISLNK(st->st_mode) || leads_to(dir, name, path)) && remove_if_empty(dir, name, st) == 0)
        return 0;
    AUTO(mem) char *aside = NULL;
    TRY(io_set_aside(dir, name, "moved", &aside));
    strings_adopt(
        home->warnings,
        xformat("the sandbox's own %s was in the way, and is now called %s", path, aside));
    return 0;
}

/* `target` is for the type S_IFLNK. */
static int make(const struct home *home, int dir, const char *path, mode_t type, const char *target)
{
    const char *name = path_name(path);
    struct stat st;
    if (fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) == 0) {
        if ((st.st_mode & S_IFMT) != type || (target && !leads_to(dir, name, target)))
            TRY(clear(home, dir, path, &st));
        else if (type == S_IFDIR && (st.st_mode & S_IRWXU) != S_IRWXU)
            return io_chmod(dir, name, (st.st_mode & ALLPERMS) | S_IRWXU);
        else
            return 0;
    }
    int r = type == S_IFDIR ? mkdirat(dir, name, 0700)
            : target        ? symlinkat(target, dir, name)
                            : mknodat(dir, name, S_IFREG | 0400, 0);
    return r < 0 && errno != EEXIST ? fail_bare(errno) : 0;
}

/* Returns the directory that is to hold `path`. */
static int make_parents(const struct home *home, const char *path)
{
    AUTO(fd) int dir = io_open(home->top, "", O_PATH, 0);
    for (const char *end = path + strlen(home->layout->host_home);
         dir >= 0 && (end = strchr(end + 1, '/'));) {
        AUTO(mem) char *parent = xmemdup(path, end - path);
        TRY(make(home, dir, parent, S_IFDIR, NULL));
        AUTO(fd) int above = dir;
        dir = io_open(above, path_name(parent), O_PATH | O_DIRECTORY, 0);
    }
    return fd_take(&dir);
}

/* What the workspace has fetched for itself becomes its changes to the host's cache. */
static void adopt(const struct home *home, int dir, const struct sandbox_place *cache)
{
    AUTO(mem) char *folder = runs_cache_path(home->store, home->id, cache);
    AUTO(mem) char *changes = path_join(folder, CACHE_CHANGES);
    if (home->is_alone && access(changes, F_OK) < 0 && io_make_dirs(AT_FDCWD, folder, 0700) == 0)
        renameat2(dir, path_name(cache->path), AT_FDCWD, changes, RENAME_NOREPLACE);
}

static int make_point(const struct home *home, const struct sandbox_place *place)
{
    AUTO(fd) int dir = make_parents(home, place->path);
    TRY(dir);
    if (place->kind == PLACE_LINK)
        return make(home, dir, place->path, S_IFLNK, place->source);
    if (place->kind == PLACE_CACHE) {
        TRY(make(home, dir, place->path, S_IFDIR, NULL));
        adopt(home, dir, place);
    }
    struct stat st;
    bool is_file =
        place->kind == PLACE_SOCKET || place->kind == PLACE_DATA ||
        (place->kind == PLACE_SHARED && stat(place->path, &st) == 0 && !S_ISDIR(st.st_mode));
    return make(home, dir, place->path, is_file ? S_IFREG : S_IFDIR, NULL);
}

static void remove_point(const struct home *home, const char *path)
{
    const char *name;
    struct stat st;
    AUTO(fd) int dir = io_open_parent(home->top, path, &name);
    if (dir >= 0 && fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW) == 0)
        remove_if_empty(dir, name, &st);
}

/* A share that is withdrawn leaves no empty file behind. Removing one would unmount it for any
 * other run. */
static int replace_points(const struct home *home, struct strings *points)
{
    AUTO(mem) char *file = runs_private_path(home->store, home->id, "points");
    AUTO(buf) struct buf before = { 0 }, after = { 0 };
    AUTO(strings) struct strings earlier = { 0 };
    io_read_file(AT_FDCWD, file, POINTS_LIMIT, &before);
    strings_split(&earlier, buf_text(&before), before.len, '\0');
    VEC_EACH (path, &earlier) {
        if (!home->is_alone)
            strings_add(points, *path);
        else if (!strings_has(points, *path))
            remove_point(home, *path);
    }
    strings_sort(points);
    VEC_EACH (path, points)
        buf_add(&after, *path, strlen(*path) + 1);
    if (buf_equal(&before, &after))
        return 0;
    int r = io_replace_file(AT_FDCWD, file, buf_text(&after), after.len, 0600);
    return r < 0 ? fail_cause(r, "cannot write %s", file) : 0;
}

int home_prepare(const char *store, uint64_t id, const struct sandbox_layout *layout, bool is_alone,
                 struct strings *warnings)
{
    AUTO(fd) int top = runs_open_home(store, id);
    TRY(top);
    struct home home = { store, id, layout, is_alone, warnings, top };
    AUTO(strings) struct strings points = { 0 };
    VEC_EACH (graft, &layout->grafts)
        if ((*graft)->is_on_home)
            strings_add(&points, path_under((*graft)->path, layout->host_home));
    TRY(replace_points(&home, &points));
    VEC_EACH (graft, &layout->grafts) {
        int r = (*graft)->is_on_home ? make_point(&home, *graft) : 0;
        if (r < 0)
            return fail_cause(r, "cannot make room for %s in the sandbox's home", (*graft)->path);
    }
    return 0;
}
