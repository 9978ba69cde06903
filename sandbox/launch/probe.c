/* Whether this machine can sandbox, and what to do if not. */
#include "sandbox/launch/sandbox.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

static bool setting_is(const char *path, const char *value)
{
    AUTO(buf) struct buf text = { 0 };
    if (io_read_file(AT_FDCWD, path, 64, &text) < 0)
        return false;
    buf_chomp(&text);
    return text_equal(buf_text(&text), value);
}

static bool in_container(void)
{
    return access("/.dockerenv", F_OK) == 0 || access("/run/.containerenv", F_OK) == 0 ||
           getenv("container") || getenv("KUBERNETES_SERVICE_HOST");
}

static char *advice_on(const char *problem)
{
    AUTO(mem) char *bwrap = process_find("bwrap");
    if (!bwrap)
        return xstrdup("Install it: sudo apt install bubblewrap");
    if (strstr(problem, "Unknown option"))
        return xstrdup("Install bubblewrap 0.6 or later.");
    if (strstr(problem, "shared libraries"))
        return xstrdup("Install the libraries of wsfs under /usr, where the sandbox sees them.");
    if (strstr(problem, strerror(ENOTCONN)))
        return xstrdup("A mount has lost its daemon; 'wsfs path NAME' mounts it again.");
    if (setting_is("/proc/sys/user/max_user_namespaces", "0"))
        return xstrdup("User namespaces are off: sudo sysctl user.max_user_namespaces=15000");
    if (setting_is("/proc/sys/kernel/unprivileged_userns_clone", "0"))
        return xstrdup("User namespaces are root's alone: "
                       "sudo sysctl kernel.unprivileged_userns_clone=1");
    if (in_container())
        return xstrdup("A container must permit user namespaces and a new /proc. For Docker, add\n"
                       "  --security-opt seccomp=unconfined --security-opt apparmor=unconfined\n"
                       "  --security-opt systempaths=unconfined");
    if (setting_is("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1"))
        return xformat("AppArmor limits user namespaces. Put this in /etc/apparmor.d/bwrap:\n"
                       "  abi <abi/4.0>,\n"
                       "  profile bwrap %s flags=(unconfined) { userns, }\n"
                       "and load it: sudo apparmor_parser -r /etc/apparmor.d/bwrap",
                       bwrap);
    return xstrdup("Check that this works: bwrap --unshare-all --ro-bind / / --proc /proc true");
}

int sandbox_advise(int failure)
{
    AUTO(mem) char *problem = xstrdup(error_text(failure)), *advice = advice_on(problem);
    return fail(failure, "%s\n%s", problem, advice);
}

int sandbox_probe(void)
{
    AUTO(sandbox_layout) struct sandbox_layout layout = { 0 };
    layout_add_system(&layout);
    AUTO(sandbox) struct sandbox sandbox = SANDBOX_EMPTY;
    struct sandbox_spec spec = { &layout, .network = -1, .listeners = 1, .terminal = true };
    int r = sandbox_start(&spec, &sandbox);
    return r < 0 ? sandbox_advise(r) : 0;
}
