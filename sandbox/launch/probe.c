/* Whether this machine can sandbox, and what to do if not. */
#include "sandbox/launch/furnish.h"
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
    if (strstr(problem, "Unknown option --overlay"))
        return xstrdup("An image needs bubblewrap 0.11 or later.");
    if (strstr(problem, "Unknown option"))
        return xstrdup("Install bubblewrap 0.6 or later.");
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

static int probe_in(const char *store, struct strings *remarks)
{
    AUTO(sandbox_layout) struct sandbox_layout layout = { 0 };
    layout_add_system(&layout);
    AUTO(mem) char *cache = path_join(store, "trial");
    TRY(io_make_dirs(AT_FDCWD, cache, 0700));
    TRY(layout_add_cache(&layout, cache, "/trial"));
    layout.empty_file = xstrdup("/dev/null");
    AUTO(run_slot) struct run_slot slot = RUN_SLOT_EMPTY;
    AUTO(sandbox) struct sandbox sandbox = SANDBOX_EMPTY;
    TRY(sandbox_start(&(struct sandbox_spec){ &layout, .network = -1, .terminal = true },
                      &sandbox));
    TRY(run_slot_enter(&slot, sandbox.prepared.sender));
    return furnish(&(struct furnishing){ store, 0, &layout, &slot, sandbox.prepared.sender,
                                         &(struct entrances){ 0 }, remarks });
}

int sandbox_probe(const char *place, struct strings *remarks)
{
    AUTO(mem) char *store = path_join(place, "wsfs-probe-XXXXXX");
    if (!mkdtemp(store))
        return fail_cause(errno, "cannot make a directory in %s", place);
    int r = probe_in(store, remarks);
    if (r < 0)
        r = sandbox_advise(r);
    KEEP_ERROR;
    io_remove_tree(AT_FDCWD, store);
    return r;
}
