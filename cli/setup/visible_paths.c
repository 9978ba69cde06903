#include "cli/setup/visible_paths.h"

#include <limits.h>
#include <pthread.h>

#include "sandbox/launch/toolchains.h"
#include "secrets/rules/rules.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

/* The checkout that a git directory lies in: for a submodule's, that is the superproject. */
static void forbid_checkout_of(struct sandbox_layout *layout, const char *git_dir)
{
    AUTO(mem) char *path = xformat("%s/", git_dir);
    char *part = strstr(path, "/.git/");
    if (!part)
        return;
    *part = '\0';
    layout_forbid(layout, path);
}

static void forbid_linked_worktrees(struct sandbox_layout *layout, const struct repo *repo)
{
    AUTO(mem) char *dir = path_join(repo->common_dir, "worktrees");
    AUTO(strings) struct strings names = { 0 };
    io_list(AT_FDCWD, dir, &names);
    VEC_EACH (name, &names) {
        AUTO(mem) char *file = xformat("%s/%s/gitdir", dir, *name);
        AUTO(buf) struct buf text = { 0 };
        if (io_read_file(AT_FDCWD, file, PATH_MAX, &text) < 0 || !text.len)
            continue;
        buf_chomp(&text);
        buf_resize(&text, path_name(text.data) - text.data);
        AUTO(mem)
        char *tree =
            *text.data == '/' ? xstrdup(text.data) : xformat("%s/%s/%s", dir, *name, text.data);
        layout_forbid(layout, tree);
    }
}

/* Workspaces that are mounted later appear in a running sandbox, so their directory goes too. */
static void forbid_mount_directories(struct sandbox_layout *layout)
{
    static const char *const places[][2] = { { "WSFS_MOUNTS", "" },
                                             { "XDG_STATE_HOME", "/wsfs" },
                                             { "HOME", "/.local/state/wsfs" } };
    for (size_t i = 0; i < COUNT(places); i++) {
        const char *base = getenv(places[i][0]);
        AUTO(mem) char *path = base && *base ? xformat("%s%s", base, places[i][1]) : NULL;
        if (path)
            layout_forbid(layout, path);
    }
}

static struct secret_rules *default_rules;

static void make_default_rules(void)
{
    default_rules = secret_rules_new();
}

static bool is_secret(const char *path, bool is_dir)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_default_rules);
    struct secret_match match =
        secret_rules_match(default_rules, path + 1, is_dir ? SECRET_DIRECTORY : 0);
    return match.action != SECRET_PASS && !match.sniff;
}

int visible_paths_plan(const struct repo *repo, bool with_toolchains, const struct strings *shares,
                       struct sandbox_layout *layout, struct strings *warnings)
{
    layout->is_secret = is_secret;
    layout_add_system(layout);
    layout_set_host_home(layout, getenv("HOME"));
    layout_forbid(layout, repo->worktree);
    layout_forbid(layout, repo->common_dir);
    forbid_checkout_of(layout, repo->common_dir);
    forbid_linked_worktrees(layout, repo);
    forbid_mount_directories(layout);
    TRY(layout_forbid_agents(layout, repo->store));
    if (with_toolchains)
        toolchains_share(layout);
    VEC_EACH (path, shares) {
        int r = toolchains_share_path(layout, *path);
        if (r == -ENOENT)
            strings_adopt(warnings, xformat("wsfs.sandbox.share: %s", error_text(r)));
        else if (r < 0)
            return fail(r, "wsfs.sandbox.share: %s", error_text(r));
    }
    return 0;
}
