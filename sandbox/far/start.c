#include "sandbox/far/start.h"

#include <sys/stat.h>

#include "sandbox/far/folder.h"
#include "sandbox/guest/paths.h"
#include "sandbox/launch/bubblewrap.h"
#include "sandbox/launch/child.h"
#include "sandbox/launch/toolchains.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

#define ADVICE \
    "; install a bubblewrap that works there, or pass --account-is-sandbox if the command may do " \
    "all that the account can"

/* The far machine's system and the account's toolchains, as a sandbox at home has the user's. */
static int confine(const struct server_start *start, struct sandbox_layout *layout,
                   struct strings *argv, int *fds, size_t *fd_count)
{
    AUTO(mem) char *tree = path_join(start->folder, FOLDER_TREE);
    AUTO(mem) char *state = path_join(start->folder, FOLDER_STATE);
    AUTO(mem) char *program = path_join(start->folder, FOLDER_PROGRAM);
    AUTO(mem) char *folders = path_parent(start->folder);
    layout->home = path_join(start->folder, FOLDER_HOME);
    layout->home_stands_apart = true;
    layout_add_system(layout);
    layout_set_host_home(layout, getenv("HOME"));
    layout_forbid(layout, folders);
    toolchains_share(layout);
    TRY(layout_hide_sockets(layout));
    layout_add_workspace(layout, tree, start->greeting->top);
    bubblewrap_begin(argv, true);
    TRY(layout_arguments(layout, argv, fds, fd_count));
    strings_add_all(argv, ARGV("--bind", state, (SANDBOX_OWN "/" FOLDER_STATE), "--ro-bind",
                               program, (SANDBOX_PROGRAM), "--", (SANDBOX_PROGRAM), "far-serve",
                               SANDBOX_OWN, start->greeting->top, "confined"));
    return 0;
}

/* A login over SSH reads no profile, which is what adds this directory. */
static void extend_path(struct strings *env)
{
    AUTO(mem) char *own = path_join(getenv("HOME") ?: "/", ".local/bin");
    AUTO(mem) char *path = xformat("%s:%s", getenv("PATH") ?: "/usr/bin:/bin", own);
    if (access(own, X_OK) == 0)
        env_set(env, "PATH", path);
}

/* Confined, the command could read the variables of bubblewrap's own process. */
static void choose_environment(const struct server_start *start, struct strings *env)
{
    if (!start->is_confined)
        env_copy(env, NULL);
    for (const char *const *name = ARGV("PATH", "USER", "LOGNAME", "SHELL"); *name; name++)
        env_set(env, *name, getenv(*name));
    extend_path(env);
}

int server_start(struct server_start *start)
{
    AUTO(sandbox_layout) struct sandbox_layout layout = { 0 };
    AUTO(strings) struct strings argv = { 0 }, env = { 0 };
    AUTO(mem) char *tree = path_join(start->folder, FOLDER_TREE);
    AUTO(mem)
    char *path =
        start->is_confined ? process_find("bwrap") : path_join(start->folder, FOLDER_PROGRAM);
    if (!path)
        return fail(ENOEXEC, "it has no bubblewrap (bwrap) to confine the command" ADVICE);
    TRY(start->complaints = io_memory_file(NULL));
    int fds[CHILD_FDS_MAX] = {
        -1, -1,
        start->complaints, [SERVER_LISTENER_FD] = start->listener, [SERVER_LOCK_FD] = start->lock
    };
    size_t fd_count = SERVER_FDS;
    if (start->is_confined)
        TRY(confine(start, &layout, &argv, fds, &fd_count));
    else
        strings_add_all(&argv, ARGV("wsfs", "far-serve", start->folder,
                                    start->greeting->has_top ? start->greeting->top : tree));
    choose_environment(start, &env);
    umask(022);
    return child_start(
        &(struct child_spec){ path, argv.items, env.items, fds, fd_count, .new_session = true },
        &start->process);
}

int server_explain_failure(struct server_start *start)
{
    int r = bubblewrap_explain(&start->process, start->complaints);
    return start->is_confined ? fail(r, "its sandbox cannot start: %s" ADVICE, error_text(r))
                              : fail(EIO, "wsfs cannot start there: %s", error_text(r));
}
