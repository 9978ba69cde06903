#include "cli/setup/user_files.h"

#include "secrets/rules/rules.h"
#include "util/error.h"
#include "util/io.h"
#include "util/mounts.h"
#include "util/process.h"
#include "util/text.h"

static const struct root {
    const char *usual, *variable;
    const char *inside; /* what it is called in the variable's directory, if it is not that */
} roots[] = {
    { ".claude", "CLAUDE_CONFIG_DIR" },
    { ".claude.json", "CLAUDE_CONFIG_DIR", ".claude.json" },
    { ".codex", "CODEX_HOME" },
    { ".config/direnv", "DIRENV_CONFIG" },
    { ".config/mise", "MISE_CONFIG_DIR" },
    { ".local/state/mise", "MISE_STATE_DIR" },
    { ".config", "XDG_CONFIG_HOME" },
    { ".local/share", "XDG_DATA_HOME" },
    { ".local/state", "XDG_STATE_HOME" },
};

/* NULL if no variable moves it. `env` is NULL for this process's own. */
static char *find_moved(const char *usual, const struct strings *env)
{
    for (const struct root *root = roots; root < roots + COUNT(roots); root++) {
        const char *rest = path_under(usual, root->usual);
        const char *dir = env ? env_get(env, root->variable) : getenv(root->variable);
        if (!rest || !dir || *dir != '/')
            continue;
        rest = root->inside ?: rest;
        int len = (int)strlen(dir) - text_ends(dir, "/");
        return xformat("%.*s%s%s", len, dir, *rest ? "/" : "", rest);
    }
    return NULL;
}

char *user_file_path(const char *usual)
{
    const char *home = getenv("HOME");
    return find_moved(usual, NULL) ?: home && *home == '/' ? path_join(home, usual) : NULL;
}

char *user_file_place(const char *usual, const struct strings *env)
{
    const char *home = getenv("HOME");
    AUTO(mem) char *moved = find_moved(usual, env);
    const char *inside = moved && home && *home == '/' ? path_under(moved, home) : NULL;
    return xstrdup(inside && *inside ? inside : usual);
}

int user_file_read_at(const char *path, struct buf *out)
{
    if (mount_is_behind_link(path))
        return fail(EPERM, "it leads into a workspace");
    AUTO(mem) char *real = realpath(path, NULL);
    struct stat st;
    if (!real || stat(real, &st) < 0)
        return fail_bare(errno == ENOTDIR ? ENOENT : errno);
    if (strstr(real, "/wsfs/private/") && path_inside_git(real))
        return fail(EPERM, "it leads into a sandbox's home");
    if (!S_ISREG(st.st_mode))
        return fail(EINVAL, "it is not a regular file");
    return io_read_file(AT_FDCWD, real, SECRET_TEXT_LIMIT, out);
}

int user_file_read(const char *usual, struct buf *out)
{
    AUTO(mem) char *path = user_file_path(usual);
    return path ? user_file_read_at(path, out) : fail_bare(ENOENT);
}

json_t *user_file_json(const char *usual)
{
    AUTO(buf) struct buf text = { 0 };
    return user_file_read(usual, &text) < 0
               ? NULL
               : json_loadb(buf_text(&text), text.len, JSON_ALLOW_NUL, NULL);
}
