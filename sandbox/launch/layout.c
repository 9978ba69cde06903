#include "sandbox/launch/layout.h"

#include <glob.h>
#include <inttypes.h>
#include <xxhash.h>

#include "sandbox/guest/paths.h"
#include "sandbox/launch/child.h"
#include "util/error.h"
#include "util/follow.h"
#include "util/io.h"
#include "util/mounts.h"
#include "util/text.h"

enum {
    SYSTEM_FILE_MAX = 1 << 20,
};

static const char *const system_paths[] = {
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/libx32",
    "/etc",
    "/opt",
    "/sys",
    "/var/lib/dpkg",
    "/var/lib/ca-certificates",
    "/var/cache/fontconfig",
    "/nix/store",
    "/nix/var/nix/profiles",
    "/run/current-system",
    "/gnu/store",
    "/home/linuxbrew/.linuxbrew",
};

/* Most of these only root can read, and root may be the user. */
static const char *const etc_secrets[] = {
    "{,g}shadow{,-}",
    "security/opasswd",
    "ssh/ssh_host_*_key",
    "{ssl,pki/tls}/private",
    "{letsencrypt,wireguard,kubernetes,rancher,docker,credstore}",
    "NetworkManager/system-connections",
    "krb5.keytab",
    "apt/auth.conf{,.d}",
    "{environment,gitconfig,npmrc,pip.conf}",
    "{,xdg/}{uv/uv.toml,pip/pip.conf}",
    "maven/settings.xml",
    ".git",
};

static void add(struct sandbox_layout *layout, enum place_kind kind, const char *path,
                const char *source)
{
    VEC_PUSH(&layout->places,
             (struct sandbox_place){ kind, xstrdup(path), source ? xstrdup(source) : NULL, -1 });
}

void sandbox_layout_drop(struct sandbox_layout *layout)
{
    VEC_FREE(&layout->places, place, free(place->path), free(place->source), fd_drop(&place->data));
    free(layout->grafts.items);
    free(layout->image.root);
    free(layout->image.user);
    free(layout->image.shell);
    strings_drop(&layout->forbidden);
    strings_drop(&layout->agents);
    free(layout->home_name);
    free(layout->host_home);
    free(layout->home);
    free(layout->empty_file);
}

void layout_add_system(struct sandbox_layout *layout)
{
    layout_add_scratch(layout, "/tmp");
    layout_add_scratch(layout, "/var/tmp");
    if (layout->image.root) {
        layout_share(layout, "/sys");
        return;
    }
    for (size_t i = 0; i < COUNT(system_paths); i++)
        layout_share(layout, system_paths[i]);
    for (size_t i = 0; i < COUNT(etc_secrets); i++)
        layout_hide_matches(layout, "/etc", etc_secrets[i]);
    layout_hide_matches(layout, "/usr", "{,local/}{etc/npmrc,pip.conf}");
    layout_hide_matches(layout, "/opt", "*/{etc/npmrc,pip.conf,.condarc,conf/settings.xml}");
}

static int look_up_in_image(void *root, const char *path, struct buf *target)
{
    struct stat st;
    return io_stat(*(int *)root, path, &st, 0, target) < 0 ? 0 : (int)st.st_mode;
}

char *layout_find_system_file(const struct sandbox_layout *layout, const char *path, bool may_add)
{
    if (!layout->image.root)
        return realpath(path, NULL);
    AUTO(fd) int root = open(layout->image.root, O_PATH | O_CLOEXEC);
    AUTO(buf) struct buf at = { 0 };
    if (follow_path(&(struct follow_tree){ ARGV(""), look_up_in_image, &root }, &at, path + 1) <
            0 ||
        !(may_add || look_up_in_image(&root, buf_text(&at), NULL)))
        return NULL;
    return xformat("/%s", buf_text(&at));
}

int layout_read_system_file(const struct sandbox_layout *layout, const char *path, struct buf *out)
{
    AUTO(mem) char *real = layout_find_system_file(layout, path, false);
    AUTO(mem) char *on_host = real ? xformat("%s%s", layout->image.root ?: "", real) : NULL;
    return real ? io_read_file(AT_FDCWD, on_host, SYSTEM_FILE_MAX, out) : fail_bare(ENOENT);
}

void layout_add_scratch(struct sandbox_layout *layout, const char *path)
{
    add(layout, PLACE_SCRATCH, path, NULL);
}

int layout_add_data(struct sandbox_layout *layout, const char *path, const void *data, size_t len,
                    mode_t mode)
{
    int fd = io_memory_file(&(struct buf){ (char *)data, len });
    if (fd < 0)
        return fail_cause(fd, "cannot make the sandbox's %s", path);
    VEC_PUSH(&layout->places, (struct sandbox_place){ PLACE_DATA, xstrdup(path), NULL, fd, mode });
    return 0;
}

void layout_set_host_home(struct sandbox_layout *layout, const char *home)
{
    AUTO(mem) char *real = home && *home == '/' ? realpath(home, NULL) : NULL;
    /* Service accounts have such homes. */
    if (!real || text_equal(real, "/") || text_equal(real, "/usr/bin") ||
        text_equal(real, "/usr/sbin"))
        return;
    bool is_link = !text_equal(real, home) && !text_ends(home, "/");
    if (is_link)
        add(layout, PLACE_LINK, home, real);
    add(layout, PLACE_HOME, real, NULL);
    layout->home_name = xstrdup(is_link ? home : real);
    layout->host_home = TAKE(real);
}

const char *layout_home(const struct sandbox_layout *layout)
{
    VEC_EACH (place, &layout->places)
        if (place->kind == PLACE_WORKSPACE && layout->host_home &&
            path_within(layout->host_home, place->path))
            return SANDBOX_HOME;
    return layout->home_name && !layout->home_stands_apart ? layout->home_name : SANDBOX_HOME;
}

void layout_add_workspace(struct sandbox_layout *layout, const char *mount, const char *worktree)
{
    add(layout, PLACE_WORKSPACE, worktree, mount);
}

void layout_add_link(struct sandbox_layout *layout, const char *path, const char *real)
{
    /* The home may be a link itself, and nothing is made beneath one. */
    const char *rest = layout->home_name ? path_under(path, layout->home_name) : NULL;
    AUTO(mem) char *place = rest ? path_join(layout->host_home, rest) : xstrdup(path);
    if (!text_equal(place, real))
        add(layout, PLACE_LINK, place, real);
}

static void forbid(struct sandbox_layout *layout, const char *real)
{
    strings_add(&layout->forbidden, real);
    add(layout, PLACE_HIDDEN_DIR, real, NULL);
}

void layout_forbid(struct sandbox_layout *layout, const char *path)
{
    AUTO(mem) char *real = realpath(path, NULL);
    if (real)
        forbid(layout, real);
}

int layout_forbid_agents(struct sandbox_layout *layout, const char *store)
{
    TRY(mount_list_workspaces(&layout->agents));
    strings_adopt(&layout->agents, realpath(store, NULL) ?: xstrdup(store));
    VEC_EACH (dir, &layout->agents)
        forbid(layout, *dir);
    return 0;
}

int layout_resolve(const struct sandbox_layout *layout, const char *path, struct buf *out)
{
    int r = mount_resolve(&layout->agents, "/", path, out);
    if (r == -EXDEV)
        return fail(EPERM, "cannot share %s: the sandbox must not see %s", path, out->data);
    return r < 0 ? fail_cause(r, "cannot share %s", path) : 0;
}

int layout_expand(const struct sandbox_layout *layout, const char *given, struct buf *out)
{
    bool in_home = given[0] == '~' && (!given[1] || given[1] == '/') && layout->host_home;
    if (!in_home && *given != '/')
        return fail(EINVAL, "cannot share '%s': give an absolute path, or one that begins with ~/",
                    given);
    AUTO(mem) char *whole = xformat("%s%s", in_home ? layout->host_home : "", given + in_home);
    for (size_t len = strlen(whole); len > 1 && whole[len - 1] == '/'; len--)
        whole[len - 1] = '\0';
    if (strstr(whole, "/../") || strstr(whole, "/./") || strstr(whole, "//") ||
        text_ends(whole, "/..") || text_ends(whole, "/."))
        return layout_resolve(layout, whole, out);
    buf_puts(out, whole);
    return 0;
}

/* Resolves a path of the host's that the sandbox is to have. */
static int admit(const struct sandbox_layout *layout, const char *path, struct buf *end,
                 struct stat *st)
{
    static const char *const own[] = { "/proc", "/dev", SANDBOX_OWN };
    TRY(layout_resolve(layout, path, end));
    const char *real = end->data;
    if (text_equal(real, "/") || (layout->host_home && text_equal(real, layout->host_home)))
        return fail(EPERM, "cannot share all of %s; name the directories in it", real);
    for (size_t i = 0; i < COUNT(own); i++)
        if (path_within(real, own[i]) || path_within(own[i], real))
            return fail(EPERM, "cannot share %s: the sandbox has its own %s", path, own[i]);
    VEC_EACH (dir, &layout->forbidden)
        if (path_within(real, *dir))
            return fail(EPERM, "cannot share %s: the sandbox must not see %s", path, *dir);
    return stat(real, st) < 0 ? fail_cause(errno, "cannot share %s", path) : 0;
}

/* At `real`, with a link at the path that led there. */
static void add_behind(struct sandbox_layout *layout, enum place_kind kind, const char *path,
                       const char *real, const char *source)
{
    add(layout, kind, real, source);
    if (!text_equal(real, path))
        add(layout, PLACE_LINK, path, real);
}

int layout_share(struct sandbox_layout *layout, const char *path)
{
    AUTO(buf) struct buf real = { 0 };
    struct stat st;
    TRY(admit(layout, path, &real, &st));
    if (!S_ISDIR(st.st_mode) && !S_ISREG(st.st_mode))
        return fail(EPERM, "cannot share %s: it is neither a file nor a directory", path);
    add_behind(layout, PLACE_SHARED, path, real.data, NULL);
    return 0;
}

int layout_add_cache(struct sandbox_layout *layout, const char *source, const char *path)
{
    AUTO(buf) struct buf real = { 0 };
    struct stat st;
    TRY(admit(layout, source, &real, &st));
    if (!S_ISDIR(st.st_mode))
        return fail(ENOTDIR, "cannot share %s: it is not a directory", source);
    if (access(real.data, R_OK | X_OK) < 0)
        return fail_cause(errno, "cannot share %s", source);
    VEC_EACH (dir, &layout->forbidden)
        if (path_within(*dir, real.data))
            return fail(EPERM, "cannot share %s: the sandbox must not see %s", source, *dir);
    if (layout->host_home && path_within(layout->host_home, real.data))
        return fail(EPERM, "cannot share %s: it holds your home", source);
    add_behind(layout, PLACE_CACHE, path, text_equal(source, path) ? real.data : path, real.data);
    return 0;
}

char *layout_cache_name(const struct sandbox_place *cache)
{
    return xformat("%016" PRIx64, (uint64_t)XXH3_64bits(cache->source, strlen(cache->source)));
}

int layout_check_socket(const struct sandbox_layout *layout, const char *path, struct buf *real)
{
    struct stat st;
    TRY(admit(layout, path, real, &st));
    if (text_ends(real->data, "/wsfs/socket") || strstr(real->data, "/wsfs/approvals/") ||
        strstr(real->data, "/wsfs/private/"))
        return fail(EPERM, "cannot share %s: it is a socket of wsfs's own", path);
    return S_ISSOCK(st.st_mode) ? 0 : fail(ENOTSOCK, "%s is not a socket", path);
}

int layout_add_socket(struct sandbox_layout *layout, const char *source, const char *path)
{
    AUTO(buf) struct buf real = { 0 };
    if (!text_equal(path, SANDBOX_SOCKET))
        TRY(layout_check_socket(layout, path, &real));
    add_behind(layout, PLACE_SOCKET, path, real.data ?: path, source);
    return 0;
}

void layout_hide(struct sandbox_layout *layout, const char *path)
{
    AUTO(mem) char *real = realpath(path, NULL);
    struct stat st;
    if (real && stat(real, &st) == 0)
        add(layout, S_ISDIR(st.st_mode) ? PLACE_HIDDEN_DIR : PLACE_HIDDEN_FILE, real, NULL);
    /* Maven does not start with an empty one. */
    static const char settings[] = "<settings/>\n";
    if (real && text_equal(path_name(real), "settings.xml") &&
        (text_ends(real, "/conf/settings.xml") || text_starts(real, "/etc/maven/")))
        layout_add_data(layout, real, settings, strlen(settings), 0444);
}

void layout_find_matches(const char *dir, const char *pattern, struct strings *out)
{
    AUTO(buf) struct buf whole = { 0 };
    for (; *dir; dir++)
        buf_printf(&whole, "%s%c", strchr("\\*?[{},", *dir) ? "\\" : "", *dir);
    buf_printf(&whole, "/%s", pattern);
    glob_t found = { 0 };
    bool any = glob(whole.data, GLOB_BRACE | GLOB_NOSORT, NULL, &found) == 0;
    for (size_t i = 0; any && i < found.gl_pathc; i++) {
        char *real =
            access(found.gl_pathv[i], R_OK) == 0 ? realpath(found.gl_pathv[i], NULL) : NULL;
        if (real)
            strings_adopt(out, real);
    }
    globfree(&found);
}

void layout_hide_matches(struct sandbox_layout *layout, const char *dir, const char *pattern)
{
    AUTO(strings) struct strings found = { 0 };
    layout_find_matches(dir, pattern, &found);
    VEC_EACH (path, &found)
        layout_hide(layout, *path);
}

bool layout_shares(const struct sandbox_layout *layout, const char *path)
{
    VEC_EACH (place, &layout->places)
        if ((place->kind == PLACE_SHARED || place->kind == PLACE_CACHE) &&
            path_within(path, place->path))
            return true;
    return false;
}

int layout_hide_sockets(struct sandbox_layout *layout)
{
    AUTO(buf) struct buf table = { 0 };
    int r = io_read_file(AT_FDCWD, "/proc/net/unix", 256 << 20, &table);
    if (r < 0)
        return fail_cause(r, "cannot read /proc/net/unix");
    AUTO(strings) struct strings lines = { 0 };
    strings_split(&lines, table.data, table.len, '\n');
    VEC_EACH (line, &lines) {
        const char *path = strstr(*line, " /");
        struct stat st;
        if (path && layout_shares(layout, path + 1) && lstat(path + 1, &st) == 0 &&
            S_ISSOCK(st.st_mode))
            layout_hide(layout, path + 1);
    }
    return 0;
}

static int by_path(const void *a, const void *b)
{
    const struct sandbox_place *one = a, *other = b;
    int order = strcmp(one->path, other->path);
    return order ? order : (int)one->kind - (int)other->kind;
}

/* Whether a place still has work to do, given the innermost one around it. */
static bool is_needed(const struct sandbox_place *place, const struct sandbox_place *around)
{
    bool on_host = around && around->kind == PLACE_SHARED;
    bool on_nothing = !around || around->kind == PLACE_SCRATCH ||
                      around->kind == PLACE_HIDDEN_DIR || around->kind == PLACE_HOME;
    switch (place->kind) {
    case PLACE_SHARED:
    case PLACE_LINK:
        return on_nothing &&
               !(around && text_equal(around->path, place->path) && place->kind == PLACE_LINK);
    case PLACE_SCRATCH:
        return on_nothing && !(around && around->kind == PLACE_HOME);
    case PLACE_SOCKET:
    case PLACE_DATA:
        return on_host || on_nothing || around->kind == PLACE_HIDDEN_FILE;
    case PLACE_CACHE:
    case PLACE_HOME:
        return on_host || on_nothing;
    case PLACE_WORKSPACE:
        return true;
    default:
        return on_host;
    }
}

/* `data` is the number at which bubblewrap finds a PLACE_DATA's descriptor. A sealed place is on a
 * filesystem that will be read-only. */
static void put_place(const struct sandbox_layout *layout, const struct sandbox_place *place,
                      bool is_sealed, size_t data, struct strings *out)
{
    AUTO(mem) char *number = xformat("%zu", data), *mode = xformat("%o", place->mode);
    const char *const options[][5] = {
        [PLACE_SCRATCH] = { "--tmpfs" },
        [PLACE_LINK] = { "--symlink", place->source },
        [PLACE_SHARED] = { "--ro-bind", place->path },
        [PLACE_HIDDEN_FILE] = { "--ro-bind", layout->empty_file ?: "/dev/null" },
        [PLACE_DATA] = { "--perms", mode, is_sealed ? "--file" : "--ro-bind-data", number },
        [PLACE_SOCKET] = { "--ro-bind", place->source },
        [PLACE_CACHE] = { "--dir" },
        [PLACE_HIDDEN_DIR] = { "--tmpfs" },
        [PLACE_HOME] = { "--tmpfs" },
        [PLACE_WORKSPACE] = { "--bind", place->source },
    };
    strings_add_all(out, options[place->kind]);
    strings_add(out, place->path);
    if (place->kind == PLACE_CACHE) {
        AUTO(mem) char *name = layout_cache_name(place);
        strings_add(out, "--dir");
        strings_adopt(out, path_join(SANDBOX_MOUNTS, name));
    }
}

static void put_own(const struct sandbox_layout *layout, struct strings *out)
{
    if (layout->image.root)
        strings_add_all(out, ARGV("--overlay-src", layout->image.root, "--tmp-overlay", "/",
                                  "--tmpfs", SANDBOX_OWN));
    strings_add_all(out, ARGV("--proc", "/proc"));
    /* The kernel lets root change most of its settings without any capability. */
    if (getuid() == 0)
        strings_add_all(out, ARGV("--ro-bind", "/proc/sys", "/proc/sys"));
    strings_add_all(out, ARGV("--dev", "/dev", "--symlink", SANDBOX_PROGRAM, SANDBOX_OWN "/wsfs"));
    bool stands_apart = text_equal(layout_home(layout), SANDBOX_HOME);
    strings_add_all(out, layout->home ? ARGV("--bind", layout->home) : ARGV("--tmpfs"));
    strings_add(out, stands_apart ? SANDBOX_HOME : SANDBOX_MOUNTS "/home");
    if (!stands_apart)
        strings_add_all(out, ARGV("--symlink", layout->host_home, SANDBOX_HOME));
}

int layout_arguments(struct sandbox_layout *layout, struct strings *out, int *fds, size_t *fd_count)
{
    put_own(layout, out);
    bool has_home = !text_equal(layout_home(layout), SANDBOX_HOME);
    VEC_SORT(&layout->places, by_path);
    AUTO(vec) VEC(const struct sandbox_place *) made = { 0 };
    VEC_EACH (place, &layout->places) {
        const struct sandbox_place *around = NULL;
        VEC_EACH (earlier, &made)
            if (path_within(place->path, (*earlier)->path))
                around = *earlier;
        /* In an image, the user's home is one only if the private home is to stand there. */
        if (!is_needed(place, around) ||
            (place->kind == PLACE_HOME && layout->image.root && !has_home))
            continue;
        if (place->kind == PLACE_DATA && *fd_count == CHILD_FDS_MAX)
            return fail(E2BIG, "the sandbox cannot have more files of its own, such as %s",
                        place->path);
        bool is_sealed = layout->image.root ? path_within(place->path, SANDBOX_OWN) : !around;
        put_place(layout, place, is_sealed, *fd_count, out);
        if (place->kind == PLACE_DATA)
            fds[(*fd_count)++] = place->data;
        place->is_on_home = has_home && around && around->kind == PLACE_HOME;
        if (place->kind == PLACE_CACHE || place->is_on_home)
            VEC_PUSH(&layout->grafts, place);
        VEC_PUSH(&made, place);
    }
    return 0;
}
