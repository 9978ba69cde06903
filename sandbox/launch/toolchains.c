#include "sandbox/launch/toolchains.h"

#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

enum {
    /* How many levels of a share are searched for credential files. */
    TOOLCHAIN_LEVELS = 1,
    SETTING_LEVELS = 3,
};

struct toolchain {
    const char *root;     /* relative to the home directory */
    const char *variable; /* names another root */
    const char *part;     /* if not all of the root */
    const char *secrets;  /* a pattern for credential files below the first level */
};

/* Where a tool keeps credentials or caches beside its programs, only the programs are shared. */
static const struct toolchain toolchains[] = {
    { ".local/bin" },
    { ".local/lib" },
    { ".local/pipx" },
    { ".local/share/pipx" },
    { ".local/share/uv/python" },
    { ".local/share/uv/tools" },
    { ".local/share/mise/installs", .secrets = "node/*/etc/npmrc" },
    { ".local/share/mise/shims" },
    { ".local/share/fnm", "FNM_DIR", .secrets = "node-versions/*/installation/etc/npmrc" },
    { ".local/share/pnpm", "PNPM_HOME", "global" },
    { ".local/share/pnpm", "PNPM_HOME", "pnpm" },
    { ".local/share/pnpm", "PNPM_HOME", ".tools" },
    { ".local/share/claude" },
    { ".claude/local" },
    { ".codex/packages" },
    { ".opencode/bin" },
    { ".nvm", "NVM_DIR", .secrets = "versions/*/*/etc/npmrc" },
    { ".volta", "VOLTA_HOME", .secrets = "tools/image/node/*/etc/npmrc" },
    { ".npm-global", .secrets = "etc/npmrc" },
    { ".bun", "BUN_INSTALL", "bin" },
    { ".bun", "BUN_INSTALL", "install/global" },
    { ".deno/bin" },
    { ".pyenv", "PYENV_ROOT", .secrets = "versions/*/{,envs/*/}pip.conf" },
    { "miniconda3", .secrets = "envs/*/{.condarc,pip.conf}" },
    { "miniforge3", .secrets = "envs/*/{.condarc,pip.conf}" },
    { "anaconda3", .secrets = "envs/*/{.condarc,pip.conf}" },
    { ".rustup", "RUSTUP_HOME" },
    { ".cargo", "CARGO_HOME", "bin" },
    { ".cargo", "CARGO_HOME", "env" },
    { "go", "GOPATH", "bin" },
    { ".rbenv", "RBENV_ROOT" },
    { ".sdkman", "SDKMAN_DIR", "candidates" },
    { ".asdf", "ASDF_DATA_DIR", .secrets = "installs/nodejs/*/etc/npmrc" },
    { ".tool-versions" },
    { ".ghcup" },
    { ".nix-profile" },
};

/* Files of a home directory, which the rules for repositories have no reason to know. */
static const char *const secret_names[] = {
    "npmrc",
    "pip.conf",
    ".condarc",
    "credentials",
    "credentials.toml",
    "credentials.json",
    ".credentials.json",
    "oauth_creds.json",
    "auth.json",
    "auth.toml",
    "hosts.yml",
    "settings.xml",
    "gradle.properties",
    "token",
    "stored_tokens",
    "_logs",
    ".gnupg",
    ".git",
};

static bool is_secret(const struct sandbox_layout *layout, const char *path, bool is_dir)
{
    for (size_t i = 0; i < COUNT(secret_names); i++)
        if (text_equal(path_name(path), secret_names[i]) &&
            !(is_dir && text_equal(secret_names[i], "token")))
            return true;
    return layout->is_secret && layout->is_secret(path, is_dir);
}

static void search(struct sandbox_layout *layout, const char *dir, struct strings *below)
{
    AUTO(strings) struct strings names = { 0 };
    if (io_list(AT_FDCWD, dir, &names) == -EACCES)
        layout_hide(layout, dir);
    VEC_EACH (name, &names) {
        AUTO(mem) char *path = path_join(dir, *name);
        struct stat st;
        if (lstat(path, &st) < 0)
            continue;
        if (S_ISSOCK(st.st_mode) || S_ISFIFO(st.st_mode) ||
            is_secret(layout, path, S_ISDIR(st.st_mode)))
            layout_hide(layout, path);
        else if (S_ISDIR(st.st_mode))
            strings_add(below, path);
    }
}

static void hide_secrets(struct sandbox_layout *layout, const char *path, int levels)
{
    AUTO(strings) struct strings dirs = { 0 };
    strings_add(&dirs, path);
    for (size_t next = 0; levels > 0; levels--)
        for (size_t end = dirs.count; next < end; next++)
            search(layout, dirs.items[next], &dirs);
}

static void share_root(struct sandbox_layout *layout, const struct toolchain *tool,
                       const char *root)
{
    AUTO(mem) char *path = tool->part ? path_join(root, tool->part) : xstrdup(root);
    if (layout_share(layout, path) < 0)
        return;
    hide_secrets(layout, path, TOOLCHAIN_LEVELS);
    if (tool->secrets)
        layout_hide_matches(layout, path, tool->secrets);
    /* The rest of the root shows if it lies in a system directory. */
    if (tool->part)
        layout_hide_matches(layout, root, "{credentials,config}{,.toml}");
}

void toolchains_share(struct sandbox_layout *layout)
{
    for (const struct toolchain *tool = toolchains; tool < toolchains + COUNT(toolchains); tool++) {
        const char *moved = tool->variable ? getenv(tool->variable) : NULL;
        AUTO(mem) char *usual = layout->host_home ? path_join(layout->host_home, tool->root) : NULL;
        if (moved && *moved == '/')
            share_root(layout, tool, moved);
        else if (usual)
            share_root(layout, tool, usual);
    }
}

void toolchains_hide_secrets(struct sandbox_layout *layout, const char *path)
{
    hide_secrets(layout, path, SETTING_LEVELS);
}

int toolchains_share_path(struct sandbox_layout *layout, const char *path)
{
    AUTO(buf) struct buf whole = { 0 };
    TRY(layout_expand(layout, path, &whole));
    TRY(layout_share(layout, whole.data));
    toolchains_hide_secrets(layout, whole.data);
    return 0;
}
