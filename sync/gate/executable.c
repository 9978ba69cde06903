/* The gate's rules on changes that could make the host run the workspace's code unasked. */
#include <strings.h>

#include "sync/gate/change.h"
#include "util/error.h"
#include "util/ignore.h"
#include "util/io.h"
#include "util/json.h"
#include "util/text.h"

enum {
    MANIFEST_MAX = 16 << 20,
};

static const char by_install[] = "installing packages runs or obeys it";

static const struct {
    const char *reason;
    const char *patterns; /* with spaces between; each counts at any depth and in any letter case */
} unasked[] = {
    { "it sets what wsfs hides", ".wsfsconfig" },
    { "git runs it as a hook", ".husky .pre-commit-config.yaml" },
    { "it changes what git runs or fetches", ".gitattributes .gitmodules" },
    { "direnv runs it", ".envrc" },
    { "an editor or an agent runs what it says",
      ".vscode .idea .devcontainer .devcontainer.json .claude .cursor .codex .gemini .mcp.json" },
    { "CI runs it", ".github/workflows .github/actions .gitlab-ci.yml .circleci" },
    { by_install, "binding.gyp .npmrc .yarnrc.yml" },
};

static const char *const install_scripts[] = {
    "preinstall", "install", "postinstall", "preprepare", "prepare", "postprepare", "prepublish",
};

/* Paths that are held for one reason. */
struct held {
    const char *reason;
    struct ignore paths;
    struct ignore parents; /* the directories on their way, which a link could replace */
};

struct gate_executables {
    struct held *items;
    size_t count, room;
};

static struct held *add_reason(struct gate_executables *all, const char *reason)
{
    VEC_PUSH(all, (struct held){ reason, { .fold_case = true }, { .fold_case = true } });
    return &all->items[all->count - 1];
}

static int add_pattern(struct held *held, const char *pattern)
{
    AUTO(mem) char *parent = xstrdup(pattern);
    TRY(ignore_add(&held->paths, "", pattern));
    while (*pattern != '!' && path_climb(parent) && *parent)
        if (!text_equal(path_name(parent), "**"))
            TRY(ignore_add(&held->parents, "", parent));
    return 0;
}

/* Adds `path`, which counts from `dir`, both as it is written and where its links lead. */
static int add_place(struct held *held, const struct repo *repo, const char *dir, const char *path)
{
    const char *home = env_get(&repo->env, "HOME");
    AUTO(mem)
    char *whole = text_starts(path, "~/") && home ? path_join(home, path + 2)
                                                  : path_join(*path == '/' ? "" : dir, path);
    AUTO(mem) char *real = realpath(whole, NULL);
    AUTO(buf) struct buf written = { 0 };
    /* The disk is not asked here, since the file need not exist yet. */
    if (follow_path(&(struct follow_tree){ ARGV("") }, &written, whole) < 0)
        buf_resize(&written, 0);
    const char *forms[] = { path_under(buf_text(&written), repo->worktree + 1),
                            real ? path_under(real, repo->worktree) : NULL };
    for (size_t i = 0; i < COUNT(forms); i++) {
        AUTO(buf) struct buf pattern = { 0 };
        ignore_quote(&pattern, forms[i] ?: "");
        TRY(pattern.len > 1 ? add_pattern(held, pattern.data) : 0);
    }
    return 0;
}

/* Where this repository's own settings make git look for programs or more settings. */
static int add_configured(struct held *held, const struct repo *repo, const struct config *config)
{
    VEC_EACH (entry, config) {
        if (!entry->value || !*entry->value)
            continue;
        if (text_equal(entry->key, "core.hookspath") || text_equal(entry->key, "core.fsmonitor"))
            TRY(add_place(held, repo, repo->worktree, entry->value));
        else if (text_starts(entry->key, "include") && text_ends(entry->key, ".path"))
            TRY(add_place(held, repo, repo->common_dir, entry->value));
    }

    /* Hooks are often links to scripts that are committed. */
    const char *setting = config_get(config, "core.hookspath");
    AUTO(mem)
    char *hooks = setting ? path_join(*setting == '/' ? "" : repo->worktree, setting)
                          : path_join(repo->common_dir, "hooks");
    AUTO(strings) struct strings names = { 0 };
    io_list(AT_FDCWD, hooks, &names); /* there need be none */
    VEC_EACH (name, &names)
        TRY(text_ends(*name, ".sample") ? 0 : add_place(held, repo, hooks, *name));
    return add_place(held, repo, hooks, ".");
}

static int load(struct gate *gate)
{
    const struct config *config;
    TRY(checkout_config(gate->checkout, &config));
    struct gate_executables *all = gate->executables = xcalloc(1, sizeof *all);
    for (size_t i = 0; i < COUNT(unasked); i++) {
        struct held *held = add_reason(all, unasked[i].reason);
        AUTO(strings) struct strings names = { 0 };
        strings_split(&names, unasked[i].patterns, strlen(unasked[i].patterns), ' ');
        VEC_EACH (name, &names) {
            AUTO(mem) char *pattern = xformat("%s%s", strchr(*name, '/') ? "**/" : "", *name);
            TRY(add_pattern(held, pattern));
        }
    }
    return add_configured(
        add_reason(all, "this repository's git runs it, or takes settings from it"),
        checkout_repo(gate->checkout), config);
}

void gate_executables_free(struct gate_executables *executables)
{
    if (!executables)
        return;
    VEC_EACH (held, executables) {
        ignore_drop(&held->paths);
        ignore_drop(&held->parents);
    }
    free(executables->items);
    free(executables);
}

/* As npm reads it: behind a byte order mark, and the last of a repeated key counts. */
static json_t *parse_manifest(const struct buf *bytes)
{
    if (!bytes->len)
        return json_object();
    size_t mark = text_starts(bytes->data, "\xef\xbb\xbf") ? 3 : 0;
    return json_loadb(bytes->data + mark, bytes->len - mark, JSON_DECODE_INT_AS_REAL, NULL);
}

static int judge_manifest(const struct gate_change *change, const char **reason)
{
    AUTO(buf) struct buf before = { 0 };
    AUTO(buf) struct buf after = { 0 };
    int r = gate_change_read(change, false, MANIFEST_MAX, &before);
    if (r == 0)
        r = gate_change_read(change, true, MANIFEST_MAX, &after);
    AUTO(json) json_t *old = parse_manifest(&before);
    AUTO(json) json_t *new = parse_manifest(&after);
    for (size_t i = 0; i < COUNT(install_scripts) && after.len; i++) {
        json_t *was = json_object_get(json_object_get(old, "scripts"), install_scripts[i]);
        json_t *is = json_object_get(json_object_get(new, "scripts"), install_scripts[i]);
        if ((was || is) && !json_equal(was, is))
            *reason = "a script that runs when packages are installed has changed";
    }
    if (r == -EFBIG || !new)
        *reason = r ? "it is too large for its install scripts to be checked"
                    : "it is not valid JSON, so its install scripts cannot be checked";
    return r == -EFBIG ? 0 : r;
}

static int look_up_outside_git(void *context, const char *path, struct buf *target)
{
    const struct gate_change *change = context;
    return tree_path_valid(path) ? change->look_up(change->context, path, target) : -EPERM;
}

/* A loop leads nowhere. */
static int judge_link(const struct gate *gate, const struct gate_change *change,
                      const char **reason)
{
    AUTO(buf) struct buf end = { 0 };
    struct follow_tree tree = { ARGV(checkout_repo(gate->checkout)->worktree), look_up_outside_git,
                                (void *)change };
    int r = follow_path(&tree, &end, change->path);
    if (r == -EXDEV || r == -ENAMETOOLONG || r == -EPERM)
        *reason = r == -EPERM ? "a symbolic link that leads into .git"
                              : "a symbolic link that leads out of the repository";
    return *reason || r == -ELOOP ? 0 : r;
}

int gate_judge_executable(struct gate *gate, const struct gate_change *change)
{
    TRY(gate->executables ? 0 : load(gate));
    const char *reason = NULL;
    bool is_link = S_ISLNK(change->mode);
    VEC_EACH (held, gate->executables)
        if (!reason && (ignore_match(&held->paths, change->path, is_link) ||
                        (is_link && ignore_covers(&held->parents, change->path, true))))
            reason = held->reason;
    bool is_manifest = strcasecmp(path_name(change->path), "package.json") == 0;
    if (!reason && is_link && is_manifest)
        reason = by_install;
    if (!reason && (is_link || is_manifest))
        TRY(is_link ? judge_link(gate, change, &reason) : judge_manifest(change, &reason));
    if (reason)
        gate_hold(gate, change->path, reason);
    return 0;
}
