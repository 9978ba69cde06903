#include "sandbox/launch/cache_mount.h"

#include "sandbox/launch/graft.h"
#include "sandbox/launch/runs.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

/* Its path within the cache, or NULL if the place hides nothing there. */
static const char *hidden_in(const struct sandbox_place *place, const struct sandbox_place *cache)
{
    const char *rest = path_under(place->path, cache->source);
    return (place->kind == PLACE_HIDDEN_FILE || place->kind == PLACE_HIDDEN_DIR) && rest && *rest
               ? rest
               : NULL;
}

/* A whiteout. Places are sorted, so one that lies in a hidden directory finds that taken. */
static int white_out(int layer, const char *path)
{
    AUTO(mem) char *parent = path_parent(path);
    AUTO(fd) int dir = io_make_dirs_beneath(layer, parent, 0755);
    if (dir < 0)
        return dir == -ENOTDIR ? 0 : dir;
    return mknodat(dir, path_name(path), S_IFCHR, 0) < 0 && errno != EEXIST ? fail_bare(errno) : 0;
}

/* Makes a layer in memory at `path` that takes the hidden files away. Returns whether any are. */
static int make_mask(const struct sandbox_layout *layout, const struct sandbox_place *cache,
                     const char *path)
{
    AUTO(fd) int layer = -1;
    VEC_EACH (place, &layout->places) {
        if (!hidden_in(place, cache))
            continue;
        if (layer < 0) {
            TRY(io_make_dirs(AT_FDCWD, path, 0700));
            TRY(layer = graft_new("tmpfs", ARGV("mode=755")));
            AUTO(mem) char *real = realpath(path, NULL);
            TRY(real ? graft_attach(layer, real) : fail_bare(errno));
        }
        TRY(white_out(layer, hidden_in(place, cache)));
    }
    return layer >= 0;
}

int cache_mount_overlay(const struct sandbox_layout *layout, const struct sandbox_place *cache,
                        const char *folder)
{
    TRY(io_make_dirs(AT_FDCWD, folder, 0700));
    /* Short names need no escapes in the options. */
    AUTO(fd) int source = open(cache->source, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (source < 0 || chdir(folder) < 0)
        return fail_bare(errno);
    TRY(io_make_dirs(AT_FDCWD, CACHE_CHANGES, 0755));
    TRY(io_make_dirs(AT_FDCWD, "work", 0700));
    /* Unless it is volatile, the end of each run syncs the whole of the store's filesystem. The
     * mark that this leaves would stop the next mount. */
    TRY(io_remove_tree(AT_FDCWD, "work/work/incompat"));
    int masked = make_mask(layout, cache, "mask");
    TRY(masked);
    AUTO(mem) char *lower = xformat("lowerdir=%s/proc/self/fd/%d", masked ? "mask:" : "", source);
    int tree = graft_new("overlay", ARGV(lower, ("upperdir=" CACHE_CHANGES), "workdir=work",
                                         "userxattr", "index=off", "volatile"));
    /* The kernel makes this with no rights, which would stop `rm -r` and `cp -a` of the repository.
     */
    if (tree >= 0)
        for (const char *const *dir =
                 ARGV("work/work", "work/work/incompat", "work/work/incompat/volatile",
                      "work/work/incompat/volatile/dirty");
             *dir; dir++)
            chmod(*dir, 0700);
    return tree;
}

int cache_mount_read_only(const struct sandbox_layout *layout, const struct sandbox_place *cache)
{
    AUTO(mem) char *empty_file = realpath(layout->empty_file, NULL);
    if (!empty_file)
        return fail_bare(errno);
    VEC_EACH (place, &layout->places) {
        if (!hidden_in(place, cache) || access(place->path, F_OK) < 0)
            continue;
        AUTO(fd)
        int cover = place->kind == PLACE_HIDDEN_DIR ? graft_new("tmpfs", ARGV("mode=755"))
                                                    : graft_copy(empty_file);
        TRY(cover);
        TRY(graft_attach(cover, place->path));
    }
    AUTO(fd) int tree = graft_copy(cache->source);
    TRY(tree);
    TRY(graft_make_read_only(tree));
    return fd_take(&tree);
}
