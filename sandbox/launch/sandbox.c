#include "sandbox/launch/sandbox.h"

#include <pwd.h>
#include <sys/mman.h>

#include "sandbox/launch/child.h"
#include "sandbox/launch/init.h"
#include "util/error.h"
#include "util/io.h"
#include "util/text.h"
#include "util/wire.h"

enum {
    ACCOUNTS_FD = CHANNEL_FD + 1,
    COMPLAINT_MAX = 2000,
};

/* Programs that ask the system for the user's home get the private one. The user may also come
 * from a directory service, whose socket the sandbox lacks. */
static int open_accounts(void)
{
    char storage[4096];
    struct passwd entry, *user = NULL;
    getpwuid_r(getuid(), &entry, storage, sizeof storage, &user);
    AUTO(buf) struct buf text = { 0 };
    buf_printf(&text, "%s:x:%u:%u:%s:%s:%s\n", user ? user->pw_name : "user", getuid(), getgid(),
               user ? user->pw_gecos : "", SANDBOX_HOME, user ? user->pw_shell : "/bin/sh");
    if (getuid() != 0)
        buf_puts(&text, "root:x:0:0:root:/root:/bin/sh\n");
    buf_puts(&text, "nobody:x:65534:65534:nobody:/nonexistent:/bin/false\n");
    AUTO(fd) int fd = memfd_create("passwd", MFD_CLOEXEC);
    int r = fd < 0 ? fail_bare(errno) : io_pwrite(fd, text.data, text.len, 0);
    return r < 0 ? fail_cause(r, "cannot make the sandbox's /etc/passwd") : fd_take(&fd);
}

static int make_arguments(const struct sandbox_spec *spec, struct strings *argv)
{
    AUTO(mem) char *self = NULL, *user = xformat("%u", getuid()), *group = xformat("%u", getgid());
    TRY(child_own_path(&self));
    strings_add_all(argv, ARGV("bwrap", "--unshare-user", "--unshare-pid", "--unshare-ipc",
                               "--unshare-uts", "--unshare-cgroup-try", "--as-pid-1",
                               "--die-with-parent", "--new-session", "--cap-drop", "ALL"));
    if (spec->network < 0)
        strings_add(argv, "--unshare-net");
    /* In the namespace that owns a joined network, this user is root. */
    strings_add_all(argv, ARGV("--uid", user, "--gid", group));
    layout_arguments(spec->layout, ACCOUNTS_FD, argv);
    strings_add_all(argv, ARGV("--ro-bind", self, SANDBOX_PROGRAM, "--remount-ro", "/", "--",
                               SANDBOX_PROGRAM, "sandbox-init"));
    return 0;
}

static int start_bubblewrap(const struct sandbox_spec *spec, struct sandbox *sandbox)
{
    AUTO(mem) char *path = process_find("bwrap");
    if (!path)
        return fail(ENOEXEC, "bubblewrap (bwrap) is not on PATH");
    AUTO(strings) struct strings argv = { 0 };
    TRY(make_arguments(spec, &argv));
    AUTO(fd) int accounts = open_accounts();
    TRY(accounts);
    sandbox->complaints = memfd_create("bwrap", MFD_CLOEXEC);
    if (sandbox->complaints < 0)
        return fail_cause(errno, "cannot make a file in memory");
    int ends[2];
    TRY(channel_pair(ends));
    sandbox->channel = ends[0];
    AUTO(fd) int theirs = ends[1];
    const int fds[] = { -1, -1, sandbox->complaints, theirs, accounts };
    return child_start(&(struct child_spec){ .path = path,
                                             .argv = argv.items,
                                             .env = (char *[]){ NULL },
                                             .fds = fds,
                                             .fd_count = COUNT(fds),
                                             .network = spec->network < 0 ? NULL : &spec->network,
                                             .new_session = true },
                       &sandbox->bwrap);
}

static int explain_failure(struct sandbox *sandbox)
{
    int status = process_wait(&sandbox->bwrap);
    AUTO(buf) struct buf text = { 0 };
    ssize_t len =
        io_pread(sandbox->complaints, buf_reserve(&text, COMPLAINT_MAX), COMPLAINT_MAX, 0);
    buf_resize(&text, MAX(len, 0));
    buf_chomp(&text);
    if (!text.len)
        return fail(ENOEXEC, "bubblewrap ended with status %d", status);
    return fail(ENOEXEC, "%s", text.data);
}

int sandbox_start(const struct sandbox_spec *spec, struct sandbox *sandbox)
{
    TRY(start_bubblewrap(spec, sandbox));
    AUTO(message) struct message request = { .type = MESSAGE_PREPARE, .value = spec->listeners };
    wire_put_text(&request.body, WSFS_VERSION);
    wire_put(&request.body, spec->terminal);
    int r = channel_send(sandbox->channel, &request);
    if (r >= 0)
        r = channel_expect(sandbox->channel, MESSAGE_PREPARED, &sandbox->prepared);
    if (r == -EPIPE || r == -ECONNRESET)
        return explain_failure(sandbox);
    TRY(r);
    return sandbox->prepared.fd_count == spec->listeners + (spec->terminal ? 2 : 0)
               ? 0
               : fail_bare(EPROTO);
}

void sandbox_drop(struct sandbox *sandbox)
{
    /* The first process ends with its channel, and bubblewrap with the first process. */
    fd_drop(&sandbox->channel);
    if (sandbox->bwrap.pid)
        process_wait(&sandbox->bwrap);
    fd_drop(&sandbox->complaints);
    message_drop(&sandbox->prepared);
    *sandbox = SANDBOX_EMPTY;
}
