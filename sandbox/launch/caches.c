#include "sandbox/launch/caches.h"

#include <fnmatch.h>
#include <limits.h>

#include "sandbox/launch/toolchains.h"
#include "sync/model/pnpm.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

enum {
    MODULES_LIMIT = 16 << 20,
};

struct cache {
    const char *root;     /* relative to the home directory */
    const char *variable; /* names another root */
    const char *part;     /* if not all of the root */
    const char *content;  /* if not all of that: its entries, as an extended pattern of fnmatch */
    const char *secrets;  /* a pattern for what holds credentials further down */
};

/* Where a clone notes the URL that it came from, with any token in it. */
#define ORIGINS "{config,FETCH_HEAD,logs,modules}"

/* Only content: tools keep logins in their settings, and write them to their logs. */
static const struct cache caches[] = {
    { ".npm", "npm_config_cache", "_cacache" },
    { ".npm", "NPM_CONFIG_CACHE", "_cacache" },
    { ".local/share/pnpm", "PNPM_HOME", "store", "v+([0-9])", "v*/tmp" },
    { ".cache/pnpm", .content = "@(metadata*|v+([0-9]))" },
    { ".cache/node/corepack", "COREPACK_HOME", .content = "@(v+([0-9])|lastKnownGood.json)" },
    { ".cache/yarn", "YARN_CACHE_FOLDER", .content = "v+([0-9])", .secrets = "v*/.tmp" },
    { ".yarn/berry", "YARN_GLOBAL_FOLDER", .content = "@(cache|index|metadata)" },
    { ".bun/install/cache", "BUN_INSTALL_CACHE_DIR", .secrets = "*.git" },
    { ".cargo", "CARGO_HOME", "registry", "@(cache|index|src)", "index/*/.git/" ORIGINS },
    { ".cargo", "CARGO_HOME", "git", "@(db|checkouts)", "{db/*,checkouts/*/*/.git}/" ORIGINS },
    { "go/pkg/mod", "GOMODCACHE", .secrets = "cache/vcs" },
    { "go", "GOPATH", "pkg/mod", .secrets = "cache/vcs" },
    { "go", "GOPATH", "pkg/sumdb" },
    { ".cache/go-build", "GOCACHE", .content = "@([0-9a-f][0-9a-f]|trim.txt)" },
    { ".m2/repository" },
    { ".m2/wrapper/dists" },
    { ".gradle", "GRADLE_USER_HOME", "caches/modules-2", "@(files-*|metadata-*|resources-*)" },
    { ".gradle", "GRADLE_USER_HOME", "wrapper/dists" },
    { ".gradle", "GRADLE_USER_HOME", "jdks" },
    { ".cache/pip", "PIP_CACHE_DIR", .content = "@(http|http-v2|wheels)" },
    { ".cache/uv", "UV_CACHE_DIR",
      .content = "@(@(archive|wheels|built-wheels|sdists|simple|flat-index)-v*|CACHEDIR.TAG)" },
    { ".cache/ccache", "CCACHE_DIR", .content = "[0-9a-f]" },
    { ".ccache", .content = "[0-9a-f]" },
    { ".cache/ms-playwright", "PLAYWRIGHT_BROWSERS_PATH", .content = "!(mcp*)-+([0-9])" },
};

static const struct cache *const pnpm_store = &caches[2];

/* Where the row's root is on this machine. The caller owns it. */
static char *find_root(const struct cache *cache, const char *usual)
{
    static const char *const bases[][2] = { { ".cache/", "XDG_CACHE_HOME" },
                                            { ".local/share/", "XDG_DATA_HOME" } };
    const char *moved = cache->variable ? getenv(cache->variable) : NULL;
    if (moved && *moved == '/')
        return xstrdup(moved);
    for (size_t i = 0; i < COUNT(bases); i++)
        if (text_starts(cache->root, bases[i][0]) && (moved = getenv(bases[i][1])) && *moved == '/')
            return path_join(moved, cache->root + strlen(bases[i][0]));
    return xstrdup(usual);
}

static int add(struct sandbox_layout *layout, const struct cache *cache, const char *source,
               const char *path)
{
    TRY(layout_add_cache(layout, source, path));
    AUTO(strings) struct strings names = { 0 };
    if (cache->content)
        io_list(AT_FDCWD, source, &names);
    VEC_EACH (name, &names) {
        AUTO(mem) char *entry = path_join(source, *name);
        struct stat st;
        bool is_content = fnmatch(cache->content, *name, FNM_EXTMATCH) == 0;
        bool is_link = lstat(entry, &st) == 0 && S_ISLNK(st.st_mode);
        if (!is_content && !is_link)
            layout_hide(layout, entry);
        /* A large part may have been moved to another disk. */
        AUTO(mem) char *real = is_content && is_link ? realpath(entry, NULL) : NULL;
        if (real)
            layout_add_cache(layout, real, real);
    }
    if (cache->secrets)
        layout_hide_matches(layout, source, cache->secrets);
    return 0;
}

static char *join_part(const char *root, const char *part)
{
    return part ? path_join(root, part) : xstrdup(root);
}

/* A cache keeps its path, which builds note. But a tool must be able to write beside it, so one in
 * a read-only share goes to the usual place. */
static void add_row(struct sandbox_layout *layout, const struct cache *cache,
                    struct strings *defaults, struct strings *warnings)
{
    AUTO(mem) char *usual = path_join(layout->host_home, cache->root);
    AUTO(mem) char *root = find_root(cache, usual), *source = join_part(root, cache->part);
    bool moved = cache->variable && !text_equal(root, usual) &&
                 !(cache->part && layout_shares(layout, root));
    AUTO(mem) char *path = join_part(moved ? root : usual, cache->part);
    int r = access(source, F_OK) < 0 ? fail_bare(ENOENT) : add(layout, cache, source, path);
    if (r == -ENOTDIR || r == -EACCES)
        strings_adopt(warnings, xformat("a cache is left out: %s", error_text(r)));
    if (r < 0 || !moved)
        return;
    if (cache->part)
        layout_add_scratch(layout, root);
    strings_adopt(defaults, xformat("%s=%s", cache->variable, root));
}

/* The store that node_modules was linked from, less its version, or NULL. The caller owns it. */
static char *find_noted_store(const char *worktree)
{
    AUTO(mem) char *file = path_join(worktree, PNPM_NOTES);
    AUTO(buf) struct buf text = { 0 };
    io_read_file(AT_FDCWD, file, MODULES_LIMIT, &text);
    AUTO(mem) char *versioned = pnpm_noted_store(buf_text(&text));
    if (!versioned)
        return NULL;
    AUTO(mem) char *files = path_join(versioned, "files"), *store = path_parent(versioned);
    /* The file is the repository's, and must not lead to anything but a store. */
    return strstr(store, "pnpm") && !strstr(store, "/..") && access(files, F_OK) == 0 &&
                   fnmatch(pnpm_store->content, path_name(versioned), FNM_EXTMATCH) == 0
               ? TAKE(store)
               : NULL;
}

void caches_add_usual(struct sandbox_layout *layout, struct strings *defaults,
                      struct strings *warnings)
{
    for (size_t i = 0; layout->host_home && i < COUNT(caches); i++)
        add_row(layout, &caches[i], defaults, warnings);
}

void caches_pin_pnpm_store(struct sandbox_layout *layout, const char *worktree, bool may_share,
                           struct strings *defaults)
{
    if (!layout->host_home)
        return;
    AUTO(mem) char *store = find_noted_store(worktree);
    if (!store) {
        AUTO(mem) char *usual = path_join(layout->host_home, pnpm_store->root);
        AUTO(mem) char *root = find_root(pnpm_store, usual);
        store = path_join(root, pnpm_store->part);
    }
    if (!may_share || add(layout, pnpm_store, store, store) < 0)
        layout_add_scratch(layout, store);
    strings_adopt(defaults, xformat("pnpm_config_store_dir=%s", store));
    /* Before pnpm 11. npm warns of a setting that it does not know, so not for every project. */
    AUTO(mem) char *lock = path_join(worktree, "pnpm-lock.yaml");
    AUTO(mem) char *modules = path_join(worktree, "node_modules/.pnpm");
    if (access(lock, F_OK) == 0 || access(modules, F_OK) == 0)
        strings_adopt(defaults, xformat("npm_config_store_dir=%s", store));
}

int caches_add_path(struct sandbox_layout *layout, const char *path)
{
    AUTO(buf) struct buf whole = { 0 };
    TRY(layout_expand(layout, path, &whole));
    TRY(layout_add_cache(layout, whole.data, whole.data));
    toolchains_hide_secrets(layout, whole.data);
    return 0;
}
