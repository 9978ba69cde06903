#include "overlay/store/format.h"

#include <endian.h>

#include "util/error.h"
#include "util/io.h"
#include "util/text.h"

int store_accept_format(const char *path, long long version)
{
    if (version >= 0 && version <= STORE_FORMAT)
        return 0;
    return fail(EPROTONOSUPPORT,
                "the store in %s has format version %lld, and this wsfs knows only up to %d; "
                "install a newer wsfs",
                path, version, STORE_FORMAT);
}

int store_check_format(const char *path)
{
    enum {
        USER_VERSION_OFFSET = 60
    }; /* in SQLite's file header */
    AUTO(mem) char *file = path_join(path, STORE_DATABASE);
    AUTO(fd) int fd = open(file, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT ? 0 : fail_cause(errno, "cannot open %s", file);
    uint32_t version = 0;
    ssize_t n = io_pread(fd, &version, sizeof version, USER_VERSION_OFFSET);
    if (n < 0)
        return fail_cause((int)n, "cannot read %s", file);
    return store_accept_format(path, be32toh(version));
}
