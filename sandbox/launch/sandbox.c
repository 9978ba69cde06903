#include "sandbox/launch/sandbox.h"

#include "sandbox/guest/paths.h"
#include "sandbox/launch/bubblewrap.h"
#include "sandbox/launch/child.h"
#include "sandbox/launch/filter.h"
#include "util/error.h"
#include "util/io.h"

extern const char guest_image[], guest_image_end[];

struct buf sandbox_guest(void)
{
    return (struct buf){ (char *)guest_image, (uintptr_t)guest_image_end - (uintptr_t)guest_image };
}

/* A program that resets PATH, or has the path written down, would find the host's program, which
 * can do nothing in there. */
static int add_guest(struct sandbox_layout *layout)
{
    size_t size = sandbox_guest().len;
    AUTO(mem) char *self = NULL;
    TRY(child_own_path(&self));
    if (layout_shares(layout, self) && access(self, F_OK) == 0)
        TRY(layout_add_data(layout, self, guest_image, size, 0555));
    return layout_add_data(layout, SANDBOX_PROGRAM, guest_image, size, 0555);
}

static int make_arguments(const struct sandbox_spec *spec, struct strings *argv, int *fds,
                          size_t *fd_count)
{
    const struct sandbox_image *image = &spec->layout->image;
    AUTO(mem) char *user = xformat("%u", image->root ? image->uid : getuid());
    AUTO(mem) char *group = xformat("%u", image->root ? image->gid : getgid());
    bubblewrap_begin(argv, spec->network < 0);
    /* In the namespace that owns a joined network, this user is root. */
    strings_add_all(argv, ARGV("--die-with-parent", "--uid", user, "--gid", group));
    TRY(add_guest(spec->layout));
    TRY(layout_arguments(spec->layout, argv, fds, fd_count));
    strings_add_all(argv, ARGV("--remount-ro", image->root ? SANDBOX_OWN : "/", "--",
                               (SANDBOX_PROGRAM), "sandbox-init"));
    return 0;
}

static int start_bubblewrap(const struct sandbox_spec *spec, struct sandbox *sandbox)
{
    AUTO(mem) char *path = process_find("bwrap");
    if (!path)
        return fail(ENOEXEC, "bubblewrap (bwrap) is not on PATH");
    sandbox->complaints = io_memory_file(NULL);
    if (sandbox->complaints < 0)
        return fail_cause(sandbox->complaints, "cannot make a file in memory");
    int ends[2];
    TRY(channel_pair(ends));
    sandbox->channel = ends[0];
    AUTO(fd) int theirs = ends[1];
    int fds[CHILD_FDS_MAX] = { -1, -1, sandbox->complaints, [CHANNEL_FD] = theirs };
    size_t fd_count = CHANNEL_FD + 1;
    AUTO(strings) struct strings argv = { 0 };
    TRY(make_arguments(spec, &argv, fds, &fd_count));
    return child_start(&(struct child_spec){ .path = path,
                                             .argv = argv.items,
                                             .env = (char *[]){ NULL },
                                             .fds = fds,
                                             .fd_count = fd_count,
                                             .network = spec->network < 0 ? NULL : &spec->network,
                                             .new_session = true },
                       &sandbox->bwrap);
}

int sandbox_start(const struct sandbox_spec *spec, struct sandbox *sandbox)
{
    TRY(start_bubblewrap(spec, sandbox));
    AUTO(message) struct message request = { .type = MESSAGE_PREPARE, .value = spec->terminal };
    TRY(filter_compile(&request.body));
    int r = channel_send(sandbox->channel, &request);
    if (r >= 0)
        r = channel_expect(sandbox->channel, MESSAGE_PREPARED, &sandbox->prepared);
    if (r == -EPIPE || r == -ECONNRESET)
        return bubblewrap_explain(&sandbox->bwrap, sandbox->complaints);
    TRY(r);
    return sandbox->prepared.fd_count == (spec->terminal ? 2 : 0) ? 0 : fail_bare(EPROTO);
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
