#include "sandbox/launch/layout.h"

#include <glob.h>

#include "sandbox/launch/init.h"
#include "util/error.h"
#include "util/io.h"
#include "util/mounts.h"
#include "util/text.h"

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
    ".git",
};

static void add(struct sandbox_layout *layout, enum place_kind kind, const char *path,
                const char *source)
{
    VEC_PUSH(&layout->places,
             (struct sandbox_place){ kind, xstrdup(path), source ? xstrdup(source) : NULL });
}

void sandbox_layout_drop(struct sandbox_layout *layout)
{
    VEC_FREE(&layout->places, place, free(place->path), free(place->source));
    strings_drop(&layout->forbidden);
    strings_drop(&layout->agents);
    strings_drop(&layout->home_links);
    free(layout->host_home);
    free(layout->home);
    free(layout->empty_file);
}

void layout_add_system(struct sandbox_layout *layout)
{
    for (size_t i = 0; i < COUNT(system_paths); i++)
        layout_share(layout, system_paths[i]);
    for (size_t i = 0; i < COUNT(etc_secrets); i++)
        layout_hide_matches(layout, "/etc", etc_secrets[i]);
    layout_hide_matches(layout, "/usr", "{,local/}{etc/npmrc,pip.conf}");
    layout_hide_matches(layout, "/opt", "*/{etc/npmrc,pip.conf,.condarc}");
    AUTO(mem) char *accounts = realpath("/etc/passwd", NULL);
    if (accounts)
        add(layout, PLACE_ACCOUNTS, accounts, NULL);
    add(layout, PLACE_SCRATCH, "/tmp", NULL);
    add(layout, PLACE_SCRATCH, "/var/tmp", NULL);
}

void layout_set_host_home(struct sandbox_layout *layout, const char *home)
{
    AUTO(mem) char *real = home && *home == '/' ? realpath(home, NULL) : NULL;
    /* Service accounts have such homes. */
    if (!real || text_equal(real, "/") || text_equal(real, "/usr/bin") ||
        text_equal(real, "/usr/sbin"))
        return;
    if (!text_equal(real, home) && !text_ends(home, "/"))
        add(layout, PLACE_LINK, home, real);
    layout_hide(layout, real);
    layout->host_home = TAKE(real);
}

static void link_from_home(struct sandbox_layout *layout, const char *path)
{
    const char *home = layout->host_home;
    if (!home || !path_within(path, home) || text_equal(path, home))
        return;
    strings_add(&layout->home_links, path + strlen(home) + 1);
    strings_add(&layout->home_links, path);
}

void layout_add_workspace(struct sandbox_layout *layout, const char *mount, const char *worktree)
{
    add(layout, PLACE_WORKSPACE, worktree, mount);
    link_from_home(layout, worktree);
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

int layout_share(struct sandbox_layout *layout, const char *path)
{
    static const char *const own[] = { "/proc", "/dev", SANDBOX_OWN };
    AUTO(buf) struct buf end = { 0 };
    TRY(layout_resolve(layout, path, &end));
    const char *real = end.data;
    if (text_equal(real, "/") || (layout->host_home && text_equal(real, layout->host_home)))
        return fail(EPERM, "cannot share all of %s; name the directories in it", real);
    for (size_t i = 0; i < COUNT(own); i++)
        if (path_within(real, own[i]) || path_within(own[i], real))
            return fail(EPERM, "cannot share %s: the sandbox has its own %s", path, own[i]);
    VEC_EACH (dir, &layout->forbidden)
        if (path_within(real, *dir))
            return fail(EPERM, "cannot share %s: the sandbox must not see %s", path, *dir);
    struct stat st;
    if (stat(real, &st) < 0 || !(S_ISDIR(st.st_mode) || S_ISREG(st.st_mode)))
        return fail(EPERM, "cannot share %s: it is neither a file nor a directory", path);
    add(layout, PLACE_SHARED, real, NULL);
    if (!text_equal(real, path))
        add(layout, PLACE_LINK, path, real);
    link_from_home(layout, path);
    return 0;
}

void layout_hide(struct sandbox_layout *layout, const char *path)
{
    AUTO(mem) char *real = realpath(path, NULL);
    struct stat st;
    if (real && stat(real, &st) == 0)
        add(layout, S_ISDIR(st.st_mode) ? PLACE_HIDDEN_DIR : PLACE_HIDDEN_FILE, real, NULL);
}

void layout_hide_matches(struct sandbox_layout *layout, const char *dir, const char *pattern)
{
    AUTO(buf) struct buf whole = { 0 };
    for (; *dir; dir++)
        buf_printf(&whole, "%s%c", strchr("\\*?[{},", *dir) ? "\\" : "", *dir);
    buf_printf(&whole, "/%s", pattern);
    glob_t found = { 0 };
    if (glob(whole.data, GLOB_BRACE | GLOB_NOSORT, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            if (access(found.gl_pathv[i], R_OK) == 0)
                layout_hide(layout, found.gl_pathv[i]);
    globfree(&found);
}

bool layout_shares(const struct sandbox_layout *layout, const char *path)
{
    VEC_EACH (place, &layout->places)
        if (place->kind == PLACE_SHARED && path_within(path, place->path))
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
    bool on_nothing = !around || around->kind == PLACE_SCRATCH || around->kind == PLACE_HIDDEN_DIR;
    switch (place->kind) {
    case PLACE_SHARED:
    case PLACE_LINK:
        return on_nothing &&
               !(around && text_equal(around->path, place->path) && place->kind == PLACE_LINK);
    case PLACE_SCRATCH:
        return on_nothing;
    case PLACE_WORKSPACE:
        return true;
    default:
        return on_host;
    }
}

static void put_place(const struct sandbox_layout *layout, const struct sandbox_place *place,
                      int accounts_fd, struct strings *out)
{
    AUTO(mem) char *accounts = xformat("%d", accounts_fd);
    const char *const options[][3] = {
        [PLACE_SCRATCH] = { "--tmpfs" },
        [PLACE_LINK] = { "--symlink", place->source },
        [PLACE_SHARED] = { "--ro-bind", place->path },
        [PLACE_ACCOUNTS] = { "--ro-bind-data", accounts },
        [PLACE_HIDDEN_FILE] = { "--ro-bind", layout->empty_file ?: "/dev/null" },
        [PLACE_HIDDEN_DIR] = { "--tmpfs" },
        [PLACE_WORKSPACE] = { "--bind", place->source },
    };
    strings_add_all(out, options[place->kind]);
    strings_add(out, place->path);
}

void layout_arguments(struct sandbox_layout *layout, int accounts_fd, struct strings *out)
{
    strings_add_all(out, ARGV("--proc", "/proc"));
    /* The kernel lets root change most of its settings without any capability. */
    if (getuid() == 0)
        strings_add_all(out, ARGV("--ro-bind", "/proc/sys", "/proc/sys"));
    strings_add_all(out, ARGV("--dev", "/dev", "--tmpfs", SANDBOX_OWN));
    strings_add_all(out, layout->home ? ARGV("--bind", layout->home, SANDBOX_HOME)
                                      : ARGV("--dir", SANDBOX_HOME));

    VEC_SORT(&layout->places, by_path);
    AUTO(vec) VEC(const struct sandbox_place *) made = { 0 };
    VEC_EACH (place, &layout->places) {
        const struct sandbox_place *around = NULL;
        VEC_EACH (earlier, &made)
            if (path_within(place->path, (*earlier)->path))
                around = *earlier;
        if (!is_needed(place, around))
            continue;
        put_place(layout, place, accounts_fd, out);
        VEC_PUSH(&made, place);
    }
}
