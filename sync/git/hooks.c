#include "sync/git/hooks.h"

#include "util/io.h"
#include "util/mounts.h"
#include "util/text.h"

#define SETTING "wsfs.hooks"

enum {
    LFS_HOOK_MAX = 1024,
    LFS_HOOK_LINES = 3,
};

static bool is_own(const struct config_entry *entry)
{
    return text_equal(entry->scope, "local") || text_equal(entry->scope, "worktree");
}

char *hooks_directory(const struct repo *repo, const struct config *config)
{
    const struct config_entry *setting = NULL;
    VEC_EACH (entry, config)
        if (entry->value && text_equal(entry->key, "core.hookspath"))
            setting = entry;
    const char *named = setting ? config_path(setting->value) : NULL;
    const char *home = env_get(&repo->env, "HOME");
    if (named && !*named)
        return NULL;
    AUTO(mem)
    char *path = !named ? path_join(repo->common_dir, "hooks")
                 : home && text_starts(named, "~/")
                     ? path_join(home, named + 2)
                     : path_join(*named == '/' ? "" : repo->worktree, named);
    AUTO(strings) struct strings workspaces = { 0 };
    AUTO(buf) struct buf real = { 0 };
    if (mount_list_workspaces(&workspaces) < 0 || mount_resolve(&workspaces, "/", path, &real) < 0)
        return NULL;
    bool for_all = setting && !is_own(setting) && !path_within(real.data, repo->worktree) &&
                   !path_within(real.data, repo->common_dir);
    return for_all ? NULL : buf_take(&real);
}

bool hooks_is_setting(const struct config_entry *entry)
{
    return is_own(entry) && text_starts(entry->key, "hook.");
}

int hooks_are_given(const struct config *config, bool *given)
{
    *given = false;
    return config_get_bool(config, SETTING, given);
}

/* git-lfs puts these into every repository that it works in, a workspace too. */
static bool is_from_lfs(const char *path)
{
    AUTO(buf) struct buf text = { 0 };
    AUTO(strings) struct strings lines = { 0 };
    if (io_read_file(AT_FDCWD, path, LFS_HOOK_MAX, &text) < 0)
        return false;
    strings_split(&lines, buf_text(&text), text.len, '\n');
    return lines.count == LFS_HOOK_LINES && strstr(lines.items[1], "git-lfs") &&
           text_starts(lines.items[2], "git lfs ");
}

static bool has_hooks(const struct repo *repo, const struct config *config)
{
    VEC_EACH (entry, config)
        if (hooks_is_setting(entry) && text_ends(entry->key, ".event"))
            return true;
    AUTO(mem) char *dir = hooks_directory(repo, config);
    AUTO(strings) struct strings names = { 0 };
    if (!dir || io_list(AT_FDCWD, dir, &names) < 0)
        return false;
    VEC_EACH (name, &names) {
        AUTO(mem) char *path = path_join(dir, *name);
        struct stat st;
        /* No event's name has a dot, as those of the samples do. */
        if (!strchr(*name, '.') && !mount_is_behind_link(path) && stat(path, &st) == 0 &&
            S_ISREG(st.st_mode) && st.st_mode & S_IXUSR && !is_from_lfs(path))
            return true;
    }
    return false;
}

const char *hooks_advice(const struct repo *repo, const struct config *config)
{
    if (config_get(config, SETTING) || !has_hooks(repo, config))
        return NULL;
    return "the repository's git hooks do not run in workspaces; 'git config " SETTING " true' "
           "gives them to new ones, and false ends this notice";
}
