#include "fs/request.h"
#include "util/error.h"
#include <fcntl.h>

static void fs_init(void *context, struct fuse_conn_info *connection)
{
    struct mount *mount = context;
    mount->capable = connection->capable;
    /* Without `open`, only the kernel sees O_TRUNC; and it clears setuid bits for us. */
    connection->want &= ~(FUSE_CAP_ATOMIC_O_TRUNC | FUSE_CAP_HANDLE_KILLPRIV |
                          FUSE_CAP_AUTO_INVAL_DATA | FUSE_CAP_READDIRPLUS_AUTO);
    connection->want |= connection->capable & (FUSE_CAP_CACHE_SYMLINKS | FUSE_CAP_PARALLEL_DIROPS);
    connection->max_write = TRANSFER_MAX;
    connection->time_gran = 1;
    /* syncfs stops writing at the threshold. The kernel lowers both to what it allows this user. */
    connection->max_background = connection->congestion_threshold = UINT16_MAX;
}

static int open_session(struct mount *mount, int given)
{
    AUTO(fd) int device = fcntl(given, F_DUPFD_CLOEXEC, 0);
    if (device < 0)
        return fail_cause(errno, "cannot serve %s", mount->path);
    struct fuse_lowlevel_ops ops = { .init = fs_init };
    serve_reading(&ops);
    serve_listing(&ops);
    serve_writing(&ops);
    struct fuse_args args = FUSE_ARGS_INIT(1, (char *[]){ "wsfs" });
    mount->session = fuse_session_new(&args, &ops, sizeof ops, mount);
    fuse_opt_free_args(&args);
    AUTO(mem) char *name = xformat("/dev/fd/%d", device);
    if (!mount->session || fuse_session_mount(mount->session, name) != 0)
        return fail(EIO, "libfuse cannot serve %s", mount->path);
    fd_take(&device);
    return 0;
}

DEFINE_DROP(mount, mount_free)

int mount_new(const struct mount_options *options, struct mount **out)
{
    AUTO(mount) struct mount *mount = xmalloc(sizeof *mount);
    *mount = (struct mount){ .path = xstrdup(options->path),
                             .store = options->store,
                             .volume = options->volume,
                             .writers = options->writers,
                             .memo = options->memo,
                             .writebacks = clock_steady(), /* beyond an earlier daemon's */
                             .lock = LOCK_INIT(RANK_MOUNT) };
    index_wait_init(&mount->index_wait, mount->memo);
    writers_attach(mount->writers, mount->memo);
    TRY(write_policy_new(options->volume, options->read_only, options->writable, &mount->policy));
    TRY(changelog_new(options->volume, options->changed_since, &mount->changelog));
    TRY(open_session(mount, options->device));
    TRY(loop_new(&(struct loop_parts){ mount->session, mount->memo, options->slots,
                                       volume_id(mount->volume) },
                 &mount->loop));
    *out = TAKE(mount);
    return 0;
}

void mount_retry(struct mount *mount, struct request_slot *slot, int64_t deadline)
{
    loop_retry(mount->loop, slot, deadline);
}

int mount_start(struct mount *mount)
{
    return loop_start(mount->loop);
}

bool mount_await_end(struct mount *mount, int64_t patience)
{
    return loop_await_end(mount->loop, patience);
}

void mount_free(struct mount *mount)
{
    if (mount->loop)
        loop_free(mount->loop);
    if (mount->session)
        fuse_session_destroy(mount->session);
    changelog_free(mount->changelog);
    write_policy_free(mount->policy);
    writers_attach(mount->writers, NULL);
    free(mount->path);
    free(mount);
}

uint64_t mount_settle(struct mount *mount)
{
    loop_settle(mount->loop);
    return mount->writebacks;
}

void mount_refresh(struct mount *mount, uint64_t inode)
{
    /* It fails only where the kernel has nothing cached, or has left. */
    thread_may_block();
    TO_KERNEL(fuse_lowlevel_notify_inval_inode(mount->session, inode, 0, 0));
}
