/* The static program: a sandbox's first process, the `wsfs` on its PATH, and the far side of a run
 * on another machine. */
#include <signal.h>
#include <stdio.h>

#include "sandbox/far/link.h"
#include "sandbox/far/server.h"
#include "sandbox/guest/comments.h"
#include "sandbox/guest/init.h"
#include "sandbox/guest/mark.h"
#include "sandbox/guest/worktrees.h"
#include "util/error.h"
#include "util/text.h"

enum {
    EXIT_ERROR = 2
};

static const char help[] =
    "This is the wsfs of a sandbox. It acts only on the workspace that it runs in.\n"
    "\n"
    "  wsfs mark [--turn] TEXT|--end   Name the step, or the turn, that begins now\n"
    "  wsfs mark --hook                The same, from a hook's JSON on stdin\n"
    "  wsfs comments [--json]          Show the reviewer's open comments\n"
    "  wsfs comments --reply ID TEXT   Answer one\n"
    "  wsfs hook create|remove         Give a harness's subagent a git worktree here\n"
    "\n"
    "The other commands are a person's, outside the sandbox.\n";

/* glob() would bring the name service along, which a static program cannot have. */
int __wrap___getpwnam_r(void); // NOLINT: the linker chooses this name
int __wrap___getpwnam_r(void)  // NOLINT
{
    return ENOENT;
}

static int dispatch(int count, char **words)
{
    const char *command = count ? words[0] : "help";
    if (text_equal(command, "--version"))
        return puts("wsfs " WSFS_VERSION) < 0;
    if (text_equal(command, "help") || text_equal(count ? words[count - 1] : "", "--help"))
        return fputs(help, stdout) < 0;
    if (text_equal(command, "mark"))
        return guest_mark((const char *const *)words + 1);
    if (text_equal(command, "comments"))
        return guest_comments((const char *const *)words + 1);
    if (text_equal(command, "far-link") && count == 2)
        return far_link(words[1]);
    if (text_equal(command, "far-serve") && count >= 3)
        return far_serve(words[1], words[2], count > 3);
    if (!text_equal(command, "hook"))
        return fail(EPERM, "'%s' is not available in a sandbox; see 'wsfs help'", command);
    if (count != 2)
        return fail(EINVAL, "usage: wsfs hook create|remove");
    return worktrees_run_hook(words[1]);
}

int main(int argc, char **argv)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    if (argc == 2 && text_equal(argv[1], getpid() == 1 ? "sandbox-init" : "far-init"))
        init_main();
    int status = argc < 1 ? fail_bare(EINVAL) : dispatch(argc - 1, argv + 1);
    if (status >= 0)
        return status;
    fprintf(stderr, "wsfs: %s\n", error_text(status));
    return EXIT_ERROR;
}
