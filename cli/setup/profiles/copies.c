#include "cli/setup/profiles/copies.h"

#include <fnmatch.h>
#include <xxhash.h>

#include "cli/setup/user_files.h"
#include "util/io.h"
#include "util/mounts.h"
#include "util/text.h"
#include "util/thread.h"

enum {
    DEPTH_MAX = 40,
    ENTRIES_MAX = 200000,
};

/* A file that has just changed can change again within one tick of its clock. */
#define SETTLED (20 * MILLISECOND)

struct walk {
    struct copier *copier;
    const char *top; /* resolved */
    bool is_foreign; /* other people made its links */
    size_t entries;
    const char *dirs[DEPTH_MAX]; /* those that it is in, resolved */
    size_t depth;
};

static int resolve(const struct copier *copier, const char *path, struct buf *out)
{
    int r = mount_resolve(&copier->setup->layout.agents, "/", path, out);
    return r == -EXDEV ? fail(EPERM, "it leads into a workspace") : r;
}

static void add_resolved(const struct copier *copier, const char *usual, struct strings *out)
{
    AUTO(mem) char *path = user_file_path(usual);
    AUTO(buf) struct buf real = { 0 };
    if (path && resolve(copier, path, &real) == 0)
        strings_adopt(out, buf_take(&real));
}

/* With its directory resolved, but not itself: a listed path may be the very link in question. */
static void add_unfollowed(const struct copier *copier, const char *usual, struct strings *out)
{
    AUTO(mem) char *path = user_file_path(usual), *parent = path ? path_parent(path) : NULL;
    AUTO(buf) struct buf real = { 0 };
    if (path && resolve(copier, parent, &real) == 0)
        strings_adopt(out, path_join(real.data, path_name(path)));
}

void copier_open(struct copier *copier, struct setup *setup, const char *worktree,
                 const struct strings *listed, const struct strings *withheld)
{
    *copier = (struct copier){ setup, worktree, .seed = sieve_stamp(setup->home_files.sieve) };
    VEC_EACH (usual, listed)
        add_unfollowed(copier, *usual, &copier->listed);
    VEC_EACH (usual, withheld)
        add_resolved(copier, *usual, &copier->withheld);
    const char *home = setup->layout.host_home;
    VEC_EACH (place, &setup->layout.places) {
        const char *inside = home ? path_under(place->path, home) : NULL;
        if (inside && (place->kind == PLACE_SHARED || place->kind == PLACE_LINK ||
                       place->kind == PLACE_CACHE))
            map_put(&copier->shared, inside, NULL);
    }
}

void copier_drop(struct copier *copier)
{
    strings_drop(&copier->listed);
    strings_drop(&copier->withheld);
    map_drop(&copier->shared);
    map_drop(&copier->passed_over);
}

bool copier_is_shared(const struct copier *copier, const char *place)
{
    AUTO(mem) char *path = xstrdup(place);
    while (*path && !map_has(&copier->shared, path))
        path_climb(path);
    return *path;
}

void copier_warn(const struct copier *copier, const char *place, int failure)
{
    AUTO(mem) char *text = xformat("the sandbox lacks ~/%s: %s", place, error_text(failure));
    strings_adopt(&copier->setup->warnings, text_safe(text));
}

static bool lies_in(const char *path, const struct strings *dirs)
{
    VEC_EACH (dir, dirs)
        if (path_within(path, *dir))
            return true;
    return false;
}

/* Whether it is in a checkout, or in a directory named for dotfiles, beneath `top`. */
static bool is_in_dotfiles(const char *real, const char *top)
{
    AUTO(mem) char *dir = xstrdup(real);
    for (; strlen(dir) > strlen(top); path_climb(dir)) {
        AUTO(mem) char *git = path_join(dir, ".git");
        if (strcasestr(path_name(dir), "dotfiles") || access(git, F_OK) == 0)
            return true;
    }
    return false;
}

/* Programs keep their logins in the home's hidden entries, under names that no rule can know. */
static bool is_another_programs(const struct copier *copier, const char *real)
{
    static const char *const system[] = { "/proc", "/sys", "/dev", "/run" };
    for (size_t i = 0; i < COUNT(system); i++)
        if (path_within(real, system[i]))
            return true;
    AUTO(strings) struct strings bases = { 0 };
    add_resolved(copier, ".config", &bases);
    add_resolved(copier, ".local/share", &bases);
    add_resolved(copier, ".local/state", &bases);
    VEC_EACH (base, &bases)
        if (path_within(real, *base) || path_within(*base, real))
            return !is_in_dotfiles(real, *base);
    const char *home = copier->setup->layout.host_home;
    const char *inside = home ? path_under(real, home) : NULL;
    return inside && *inside == '.' && !is_in_dotfiles(real, home);
}

/* Tools that manage the set-up of several agents keep it in hidden directories too. */
static bool is_plainly_set_up(const char *real, const char *listed_name)
{
    AUTO(mem) char *skill = path_join(real, "SKILL.md");
    return text_ends(real, ".md") || access(skill, F_OK) == 0 ||
           (listed_name && text_equal(path_name(real), listed_name));
}

/* `listed_name` is the link's, if a profile lists the link itself; else NULL. */
static int check_target(const struct copier *copier, const char *real, const char *listed_name)
{
    const struct sandbox_layout *layout = &copier->setup->layout;
    bool is_listed = lies_in(real, &copier->listed), is_barred = path_inside_git(real);
    is_barred |= layout->host_home && path_within(layout->host_home, real);
    VEC_EACH (path, &copier->withheld)
        is_barred |= path_within(*path, real) ||
                     (!is_listed && path_within(real, *path) && !is_in_dotfiles(real, *path));
    /* Its files are masked as a workspace's are, so the checkout itself may hold the dotfiles. */
    VEC_EACH (place, &layout->places)
        is_barred |= (place->kind == PLACE_HIDDEN_FILE || place->kind == PLACE_HIDDEN_DIR) &&
                     !text_equal(place->path, copier->worktree) &&
                     (path_within(real, place->path) || path_within(place->path, real));
    if (is_barred ||
        (!is_listed && !is_plainly_set_up(real, listed_name) && is_another_programs(copier, real)))
        return fail(EPERM, "it leads to %s, which may hold a login or a history", real);
    return 0;
}

/* Returns 1 if a link was followed. The directory of a listed path is wherever the user keeps it.
 */
static int resolve_listed(const struct copier *copier, const char *usual, struct buf *real)
{
    AUTO(mem) char *path = user_file_path(usual);
    TRY(path ? resolve(copier, path, real) : fail_bare(ENOENT));
    AUTO(strings) struct strings itself = { 0 };
    add_unfollowed(copier, usual, &itself);
    if (strings_has(&itself, real->data))
        return 0;
    TRY(check_target(copier, real->data, path_name(usual)));
    return 1;
}

/* The name under which the rules know a link's target. The caller owns it. */
static char *alias_of(const struct copier *copier, const char *real)
{
    const char *home = copier->setup->layout.host_home;
    if (path_within(real, copier->worktree))
        return xstrdup(path_under(real, copier->worktree));
    return home && path_within(real, home) ? path_join("~", path_under(real, home))
                                           : xstrdup(real + 1);
}

int copier_read(const struct copier *copier, const char *usual, struct buf *out, char **alias)
{
    AUTO(buf) struct buf real = { 0 };
    int linked = resolve_listed(copier, usual, &real);
    TRY(linked);
    *alias = linked ? alias_of(copier, real.data) : NULL;
    return user_file_read_at(real.data, out);
}

static uint64_t stamp_of(const struct copier *copier, const struct stat *st)
{
    int64_t changed = st->st_ctim.tv_sec * SECOND + st->st_ctim.tv_nsec;
    const uint64_t facts[] = { st->st_dev, st->st_ino, st->st_size, changed };
    if (llabs(clock_wall() - changed) < SETTLED)
        return 0;
    return XXH3_64bits_withSeed(facts, sizeof facts, copier->seed);
}

static int visit(struct walk *walk, int dir, const char *real, const char *place, bool linked);

static int visit_dir(struct walk *walk, const char *real, const char *place, bool linked)
{
    for (size_t i = 0; i < walk->depth; i++)
        if (path_within(walk->dirs[i], real))
            return 0;
    if (walk->depth == DEPTH_MAX)
        return fail(ELOOP, "it lies more than %d directories deep", DEPTH_MAX);
    if (strings_has(&walk->copier->setup->layout.agents, real))
        return fail(EPERM, "it is a workspace");
    AUTO(fd) int dir = open(real, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    AUTO(strings) struct strings names = { 0 };
    TRY(dir < 0 ? fail_bare(errno) : io_list(dir, "", &names));
    walk->dirs[walk->depth++] = real;
    int r = 0;
    for (size_t i = 0; r != -E2BIG && i < names.count; i++) {
        AUTO(mem) char *child = path_join(real, names.items[i]);
        AUTO(mem) char *inside = path_join(place, names.items[i]);
        if (text_equal(names.items[i], ".git") || map_has(&walk->copier->shared, inside) ||
            map_has(&walk->copier->passed_over, inside))
            continue;
        r = visit(walk, dir, child, inside, linked);
        if (r < 0 && r != -ENOENT && r != -E2BIG)
            copier_warn(walk->copier, inside, r);
    }
    walk->depth--;
    return r == -E2BIG ? r : 0;
}

static int visit_link(struct walk *walk, const char *link, const char *place)
{
    AUTO(buf) struct buf real = { 0 };
    TRY(resolve(walk->copier, link, &real));
    if (!path_within(real.data, walk->top) || path_inside_git(real.data)) {
        if (walk->is_foreign && !lies_in(real.data, &walk->copier->listed))
            return fail(EPERM, "it is a plugin's link to %s, outside the plugins", real.data);
        TRY(check_target(walk->copier, real.data, NULL));
    }
    return visit(walk, AT_FDCWD, real.data, place, true);
}

/* `dir` holds it, or is AT_FDCWD. */
static int visit(struct walk *walk, int dir, const char *real, const char *place, bool linked)
{
    struct stat st;
    if (++walk->entries > ENTRIES_MAX)
        return fail(E2BIG, "only its first %d files are copied", ENTRIES_MAX);
    if (fstatat(dir, dir == AT_FDCWD ? real : path_name(real), &st, AT_SYMLINK_NOFOLLOW) < 0)
        return fail_bare(errno);
    if (S_ISLNK(st.st_mode))
        return visit_link(walk, real, place);
    if (strings_has(&walk->copier->withheld, real))
        return fail(EPERM, "it holds a login or a history");
    if (S_ISDIR(st.st_mode))
        return visit_dir(walk, real, place, linked);
    if (S_ISREG(st.st_mode))
        VEC_PUSH(&walk->copier->setup->home_files,
                 (struct home_file){ HOME_COPY, xstrdup(place), .source = xstrdup(real),
                                     .alias = linked ? alias_of(walk->copier, real) : NULL,
                                     .stamp = stamp_of(walk->copier, &st),
                                     .is_program = st.st_mode & S_IXUSR });
    return 0;
}

void copies_expand(const char *row, struct strings *out)
{
    if (!strpbrk(path_name(row), "*?[")) {
        strings_add(out, row);
        return;
    }
    AUTO(mem) char *parent = path_parent(row), *dir = user_file_path(parent);
    AUTO(strings) struct strings names = { 0 };
    if (dir && !mount_is_behind_link(dir))
        io_list(AT_FDCWD, dir, &names);
    VEC_EACH (name, &names)
        if (fnmatch(path_name(row), *name, FNM_PERIOD) == 0)
            strings_adopt(out, path_join(parent, *name));
}

void copier_add(struct copier *copier, const char *usual)
{
    AUTO(mem) char *place = user_file_place(usual, &copier->setup->env);
    if (copier_is_shared(copier, place))
        return;
    AUTO(buf) struct buf real = { 0 };
    int r = resolve_listed(copier, usual, &real);
    struct walk walk = { copier, real.data,
                         strstr(usual, "/plugins/") || text_ends(usual, "/extensions") ||
                             text_ends(usual, "/node_modules") };
    if (r >= 0)
        r = visit(&walk, AT_FDCWD, real.data, place, r);
    if (r < 0 && r != -ENOENT && r != -ENOTDIR)
        copier_warn(copier, place, r);
}
