#include "sync/gate/executable.h"

#include <limits.h>
#include <strings.h>

#include "util/error.h"
#include "util/io.h"
#include "util/json.h"
#include "util/text.h"

enum {
    LINK_HOPS_MAX = 40, /* the kernel's own limit */
};

static const char by_editor[] = "an editor or an agent runs what it says";
static const char by_ci[] = "CI runs it";
static const char by_install[] = "installing packages runs or obeys it";
static const char by_hook[] = "git runs it as a hook";
static const char by_git[] = "it changes what git runs or fetches";

static const struct {
    const char *name; /* one part of a path, or two */
    const char *reason;
} executed[] = {
    { ".wsfsconfig", "it sets what wsfs hides" },
    { ".husky", by_hook },
    { ".pre-commit-config.yaml", by_hook },
    { ".envrc", "direnv runs it" },
    { ".vscode", by_editor },
    { ".idea", by_editor },
    { ".devcontainer", by_editor },
    { ".devcontainer.json", by_editor },
    { ".claude", by_editor },
    { ".cursor", by_editor },
    { ".codex", by_editor },
    { ".gemini", by_editor },
    { ".mcp.json", by_editor },
    { ".github/workflows", by_ci },
    { ".github/actions", by_ci },
    { ".gitlab-ci.yml", by_ci },
    { ".circleci", by_ci },
    { "binding.gyp", by_install },
    { ".npmrc", by_install },
    { ".yarnrc.yml", by_install },
    { ".gitattributes", by_git },
    { ".gitmodules", by_git },
};

static const char *const install_scripts[] = {
    "preinstall", "install", "postinstall", "preprepare", "prepare", "postprepare", "prepublish",
};

static bool begins_with(const char *path, const char *dir)
{
    size_t len = strlen(dir);
    return strncasecmp(path, dir, len) == 0 && (path[len] == '\0' || path[len] == '/');
}

static const char *next_part(const char *path)
{
    const char *slash = strchr(path, '/');
    return slash ? slash + 1 : NULL;
}

/* Whether `path` is `name` or lies under it, or is a link in place of one of its parents. */
static bool reaches(const char *path, uint32_t mode, const char *name)
{
    return begins_with(path, name) || (S_ISLNK(mode) && begins_with(name, path));
}

bool hazard_names_git(const char *path)
{
    for (; path; path = next_part(path))
        if (begins_with(path, ".git"))
            return true;
    return false;
}

/* Takes "." and ".." out of an absolute path without asking the disk: it need not exist yet. */
static char *normalise(const char *path)
{
    AUTO(strings) struct strings parts = { 0 };
    strings_split(&parts, path, strlen(path), '/');
    struct buf out = { 0 };
    VEC_EACH (part, &parts) {
        if (text_equal(*part, "..") && out.len)
            buf_resize(&out, strrchr(out.data, '/') - out.data);
        else if (**part && !text_equal(*part, ".") && !text_equal(*part, ".."))
            buf_printf(&out, "/%s", *part);
    }
    return buf_take(&out);
}

/* Adds `path`, which counts from `dir`, both as it is written and where its links lead. */
static void add_place(const struct repo *repo, const char *dir, const char *path,
                      struct hazards *hazards)
{
    const char *home = env_get(&repo->env, "HOME");
    AUTO(mem)
    char *whole = text_starts(path, "~/") && home ? path_join(home, path + 2)
                                                  : path_join(*path == '/' ? "" : dir, path);
    char *forms[] = { normalise(whole), realpath(whole, NULL) };
    size_t top = strlen(repo->worktree);
    for (size_t i = 0; i < COUNT(forms); i++) {
        if (forms[i] && path_within(forms[i], repo->worktree) && forms[i][top])
            strings_add(&hazards->paths, forms[i] + top + 1);
        free(forms[i]);
    }
}

int hazards_load(struct checkout *checkout, struct hazards *out)
{
    const struct repo *repo = checkout_repo(checkout);
    const struct config *config;
    TRY(checkout_config(checkout, &config));
    VEC_EACH (entry, config) {
        if (!entry->value || !*entry->value)
            continue;
        if (text_equal(entry->key, "core.hookspath") || text_equal(entry->key, "core.fsmonitor"))
            add_place(repo, repo->worktree, entry->value, out);
        else if (text_starts(entry->key, "include") && text_ends(entry->key, ".path"))
            add_place(repo, repo->common_dir, entry->value, out);
    }
    /* Hooks are often links to scripts that are committed. */
    const char *setting = config_get(config, "core.hookspath");
    AUTO(mem)
    char *hooks = setting ? path_join(*setting == '/' ? "" : repo->worktree, setting)
                          : path_join(repo->common_dir, "hooks");
    AUTO(strings) struct strings names = { 0 };
    if (io_list(AT_FDCWD, hooks, &names) == 0)
        VEC_EACH (name, &names)
            if (!text_ends(*name, ".sample"))
                add_place(repo, hooks, *name, out);
    add_place(repo, hooks, ".", out);
    strings_sort(&out->paths);
    return 0;
}

void hazards_drop(struct hazards *hazards)
{
    strings_drop(&hazards->paths);
}

const char *hazard_of_path(const struct hazards *hazards, const char *path, uint32_t mode)
{
    const char *part = path;
    do {
        for (size_t i = 0; i < COUNT(executed); i++)
            if (reaches(part, mode, executed[i].name))
                return executed[i].reason;
    } while ((part = next_part(part)));
    VEC_EACH (place, &hazards->paths)
        if (reaches(path, mode, *place))
            return "this repository's git runs it, or takes settings from it";
    if (S_ISLNK(mode) && hazard_in_contents(path))
        return by_install;
    return NULL;
}

bool hazard_in_contents(const char *path)
{
    return strcasecmp(path_name(path), "package.json") == 0;
}

/* As npm reads it: behind a byte order mark, and the last of a repeated key counts. */
static json_t *parse_manifest(const struct buf *bytes)
{
    if (!bytes->len)
        return json_object();
    size_t mark = text_starts(bytes->data, "\xef\xbb\xbf") ? 3 : 0;
    return json_loadb(bytes->data + mark, bytes->len - mark, JSON_DECODE_INT_AS_REAL, NULL);
}

const char *hazard_of_contents(const struct buf *before, const struct buf *after)
{
    AUTO(json) json_t *old = parse_manifest(before);
    AUTO(json) json_t *new = parse_manifest(after);
    if (!new)
        return "it is not valid JSON, so its install scripts cannot be checked";
    for (size_t i = 0; i < COUNT(install_scripts) && after->len; i++) {
        json_t *was = json_object_get(json_object_get(old, "scripts"), install_scripts[i]);
        json_t *is = json_object_get(json_object_get(new, "scripts"), install_scripts[i]);
        if ((was || is) && !json_equal(was, is))
            return "a script that runs when packages are installed has changed";
    }
    return NULL;
}

int hazard_of_link(const struct repo *repo, hazard_lookup_fn *lookup, void *tree, const char *path,
                   const char **reason)
{
    AUTO(buf) struct buf reached = { 0 };
    AUTO(mem) char *route = xstrdup(path);
    const char *rest = route;
    *reason = "a symbolic link that leads out of the repository";
    for (unsigned hops = 0; *rest;) {
        size_t len = strcspn(rest, "/"), before = reached.len;
        AUTO(mem) char *part = xmemdup(rest, len);
        rest += len + (rest[len] == '/');
        if (!*part || text_equal(part, "."))
            continue;
        if (text_equal(part, "..")) {
            if (!reached.len)
                return 0;
            const char *slash = strrchr(reached.data, '/');
            buf_resize(&reached, slash ? slash - reached.data : 0);
            continue;
        }
        if (hazard_names_git(part)) {
            *reason = "a symbolic link that leads into .git";
            return 0;
        }
        buf_printf(&reached, "%s%s", before ? "/" : "", part);
        AUTO(buf) struct buf target = { 0 };
        int mode = lookup(tree, reached.data, &target);
        TRY(mode);
        if (!S_ISLNK(mode))
            continue;
        if (++hops > LINK_HOPS_MAX)
            break; /* a loop leads nowhere */
        const char *next = buf_text(&target);
        if (*next == '/' && !path_within(next, repo->worktree))
            return 0;
        buf_resize(&reached, *next == '/' ? 0 : before);
        char *longer = xformat("%s/%s", next + (*next == '/' ? strlen(repo->worktree) : 0), rest);
        free(route);
        rest = route = longer;
    }
    *reason = NULL;
    return 0;
}
