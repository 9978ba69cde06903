#include "sandbox/launch/environment.h"

#include "sandbox/guest/paths.h"
#include "secrets/rules/words.h"
#include "util/error.h"
#include "util/mounts.h"
#include "util/text.h"

static const char *const inherited[] = {
    /* The user and the terminal. */
    "TZ",
    "LANG",
    "LANGUAGE",
    "TERM",
    "TERM_PROGRAM",
    "TERM_PROGRAM_VERSION",
    "COLORTERM",
    "COLORFGBG",
    "COLUMNS",
    "LINES",
    "NO_COLOR",
    "FORCE_COLOR",
    "CLICOLOR",
    "CLICOLOR_FORCE",
    "EDITOR",
    "VISUAL",
    "PAGER",
    "LESS",
    "CI",
    "EMAIL",
    "GIT_AUTHOR_NAME",
    "GIT_AUTHOR_EMAIL",
    "GIT_COMMITTER_NAME",
    "GIT_COMMITTER_EMAIL",
    /* Not LC_*: people send tokens through ssh under that prefix. */
    "LC_ALL",
    "LC_COLLATE",
    "LC_CTYPE",
    "LC_MESSAGES",
    "LC_MONETARY",
    "LC_NUMERIC",
    "LC_TIME",
};

/* The account, and which toolchain is meant. */
static const char *const of_the_system[] = {
    "USER",          "LOGNAME",          "SHELL",         "LOCALE_ARCHIVE",    "CC",
    "CXX",           "VIRTUAL_ENV",      "CONDA_PREFIX",  "CONDA_DEFAULT_ENV", "PYENV_ROOT",
    "PYENV_VERSION", "NVM_DIR",          "NVM_BIN",       "FNM_DIR",           "VOLTA_HOME",
    "RUSTUP_HOME",   "RUSTUP_TOOLCHAIN", "GOROOT",        "JAVA_HOME",         "RBENV_ROOT",
    "RBENV_VERSION", "ASDF_DIR",         "ASDF_DATA_DIR", "CUDA_HOME"
};

void environment_inherit(struct strings *env, bool has_hosts_system)
{
    if (has_hosts_system)
        env_set(env, "PATH", mount_given_path() ?: "/usr/local/bin:/usr/bin:/bin");
    for (size_t i = 0; i < COUNT(inherited); i++)
        env_set(env, inherited[i], getenv(inherited[i]));
    for (size_t i = 0; has_hosts_system && i < COUNT(of_the_system); i++)
        env_set(env, of_the_system[i], getenv(of_the_system[i]));
    env_set(env, "GIT_CONFIG_SYSTEM", SANDBOX_GIT_CONFIG);
}

void environment_finish(struct strings *env, const char *home)
{
    AUTO(mem) char *path = xformat(SANDBOX_BIN ":%s", env_get(env, "PATH") ?: "/usr/bin:/bin");
    env_set(env, "PATH", path);
    if (!env_get(env, "HOME"))
        env_set(env, "HOME", home);
}

int environment_add(struct strings *env, const char *entry)
{
    size_t len = strcspn(entry, "=");
    AUTO(mem) char *name = xmemdup(entry, len);
    if (!word_is_variable(name))
        return fail(EINVAL, "'%s' is not the name of a variable; give NAME or NAME=VALUE", name);
    const char *value = entry[len]                 ? entry + len + 1
                        : text_equal(name, "PATH") ? mount_given_path()
                                                   : getenv(name);
    if (!value)
        return fail(ENOENT, "%s is not set, so the sandbox will not have it", name);
    env_set(env, name, value);
    return 0;
}

void environment_add_defaults(struct strings *env, const struct strings *defaults)
{
    VEC_EACH (entry, defaults) {
        size_t len = strcspn(*entry, "=");
        AUTO(mem) char *name = xmemdup(*entry, len);
        const char *value = (*entry)[len] ? *entry + len + 1 : NULL;
        if (value && *value == '$')
            value = env_get(env, value + 1);
        if (!env_get(env, name))
            env_set(env, name, value);
    }
}
