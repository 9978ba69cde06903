#include "sandbox/launch/filter.h"

#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "util/error.h"
#include "util/io.h"

struct refusal {
    int call;
    int error;
    int argument; /* which one must equal `value`, or -1 */
    uint32_t value;
};

static const struct refusal refusals[] = {
    /* Keyrings belong to the user, whatever the namespace. */
    { SCMP_SYS(add_key), ENOSYS, -1, 0 },
    { SCMP_SYS(keyctl), ENOSYS, -1, 0 },
    { SCMP_SYS(request_key), ENOSYS, -1, 0 },
    /* vsock ignores network namespaces, and io_uring opens sockets past this filter. */
    { SCMP_SYS(socket), EAFNOSUPPORT, 0, AF_VSOCK },
    { SCMP_SYS(io_uring_setup), ENOSYS, -1, 0 },
    /* Typing into a terminal, should one ever be passed in. */
    { SCMP_SYS(ioctl), EPERM, 1, TIOCSTI },
    { SCMP_SYS(ioctl), EPERM, 1, TIOCLINUX },
};

static int compile(scmp_filter_ctx filter, struct buf *out)
{
    TRY(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS)));
    if (seccomp_arch_native() == SCMP_ARCH_X86_64)
        TRY(seccomp_arch_add(filter, SCMP_ARCH_X86));
    if (seccomp_arch_native() == SCMP_ARCH_AARCH64)
        TRY(seccomp_arch_add(filter, SCMP_ARCH_ARM));
    for (const struct refusal *row = refusals; row < refusals + COUNT(refusals); row++) {
        /* The kernel reads only the low half of these arguments. */
        struct scmp_arg_cmp test = { row->argument, SCMP_CMP_MASKED_EQ, UINT32_MAX, row->value };
        TRY(seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(row->error), row->call,
                                   row->argument >= 0, &test));
    }
    AUTO(fd) int file = io_memory_file(NULL);
    TRY(file);
    TRY(seccomp_export_bpf(filter, file));
    return lseek(file, 0, SEEK_SET) < 0 ? fail_bare(errno) : io_read_all(file, SIZE_MAX, out);
}

int filter_compile(struct buf *out)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int r = filter ? compile(filter, out) : fail_bare(ENOSYS);
    seccomp_release(filter);
    return r < 0 ? fail_cause(r, "cannot make a seccomp filter") : 0;
}
