#include "util/io.h"

#include <dirent.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include "util/error.h"

static int open_resolving(int dir, const char *path, int flags, mode_t mode, uint64_t resolve)
{
    struct open_how how = {
        .flags = (unsigned)(flags | O_CLOEXEC),
        .mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? mode & 07777 : 0,
        .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS | resolve,
    };
    long fd = TEMP_FAILURE_RETRY(syscall(SYS_openat2, dir, *path ? path : ".", &how, sizeof how));
    return fd < 0 ? fail_bare(errno) : (int)fd;
}

int io_open(int dir, const char *path, int flags, mode_t mode)
{
    return open_resolving(dir, path, flags, mode, 0);
}

int io_open_parent(int dir, const char *path, const char **name)
{
    const char *slash = strrchr(path, '/');
    *name = slash ? slash + 1 : path;
    if (*path == '/' || strcmp(*name, "..") == 0)
        return fail_bare(EXDEV);
    AUTO(mem) char *parent = xmemdup(path, slash ? (size_t)(slash - path) : 0);
    return io_open(dir, parent, O_RDONLY | O_DIRECTORY, 0);
}

/* fchmod refuses an O_PATH descriptor. */
static int chmod_place(int place, mode_t mode)
{
    AUTO(mem) char *self = xformat("/proc/self/fd/%d", place);
    return chmod(self, mode) < 0 ? fail_bare(errno) : 0;
}

int io_make_dirs_beneath(int dir, const char *path, mode_t mode)
{
    AUTO(fd) int at = io_open(dir, "", O_PATH | O_DIRECTORY, 0);
    AUTO(mem) char *copy = xstrdup(path);
    for (char *rest = copy, *name; at >= 0 && (name = strsep(&rest, "/"));) {
        if (*name && mkdirat(at, name, mode) < 0 && errno != EEXIST)
            return fail_bare(errno);
        AUTO(fd) int above = at;
        at = io_open(above, name, O_PATH | O_DIRECTORY, 0);
    }
    return fd_take(&at);
}

int io_chmod(int dir, const char *path, mode_t mode)
{
    AUTO(fd) int place = io_open(dir, path, O_PATH, 0);
    return place < 0 ? place : chmod_place(place, mode);
}

/* A negative offset means the descriptor's own position. */
ssize_t io_pread(int fd, void *data, size_t len, off_t offset)
{
    size_t done = 0;
    while (done < len) {
        char *at = (char *)data + done;
        ssize_t n =
            offset < 0 ? read(fd, at, len - done) : pread(fd, at, len - done, offset + done);
        if (n == 0)
            break;
        if (n < 0 && errno != EINTR)
            return fail_bare(errno);
        done += MAX(n, 0);
    }
    return done;
}

ssize_t io_read(int fd, void *data, size_t len)
{
    return io_pread(fd, data, len, -1);
}

int io_pwrite(int fd, const void *data, size_t len, off_t offset)
{
    for (size_t done = 0; done < len;) {
        const char *at = (const char *)data + done;
        ssize_t n =
            offset < 0 ? write(fd, at, len - done) : pwrite(fd, at, len - done, offset + done);
        if (n < 0 && errno != EINTR)
            return fail_bare(errno);
        done += MAX(n, 0);
    }
    return 0;
}

int io_write(int fd, const void *data, size_t len)
{
    return io_pwrite(fd, data, len, -1);
}

int io_read_all(int fd, size_t limit, struct buf *out)
{
    for (size_t total = 0;;) {
        size_t spare = out->room - MIN(out->room, out->len + 1);
        size_t want = MAX(MAX(total, 4096), MIN(spare, limit));
        ssize_t n = io_read(fd, buf_reserve(out, want), want);
        buf_resize(out, out->len + MAX(n, 0));
        if (n < 0)
            return (int)n;
        total += n;
        if (total > limit)
            return fail_bare(EFBIG);
        if ((size_t)n < want)
            return 0;
    }
}

int io_stat(int dir, const char *path, struct stat *st, size_t limit, struct buf *contents)
{
    AUTO(fd) int place = io_open(dir, path, O_PATH | O_NOFOLLOW, 0);
    TRY(place);
    if (fstat(place, st) < 0)
        return fail_bare(errno);
    if (contents && S_ISLNK(st->st_mode)) {
        ssize_t len = readlinkat(place, "", buf_reserve(contents, PATH_MAX), PATH_MAX);
        buf_resize(contents, contents->len + MAX(len, 0));
        return len < 0 ? fail_bare(errno) : 0;
    }
    if (!contents || !S_ISREG(st->st_mode) || !limit)
        return 0;
    AUTO(fd) int fd = io_open(dir, path, O_RDONLY | O_NONBLOCK | O_NOCTTY, 0);
    return fd < 0 ? fd : io_read_all(fd, limit, contents);
}

int io_set_aside(int dir, const char *name, const char *word, char **aside)
{
    enum {
        ASIDE_MAX = 1000
    };
    int cause = EEXIST;
    for (int number = 1; number <= ASIDE_MAX && cause == EEXIST; number++) {
        AUTO(mem) char *other = xformat("%s.%s-%d", name, word, number);
        cause = renameat2(dir, name, dir, other, RENAME_NOREPLACE) < 0 ? errno : 0;
        if (!cause)
            *aside = TAKE(other);
    }
    return cause ? fail_bare(cause) : 0;
}

int io_memory_file(const struct buf *contents)
{
    AUTO(fd) int fd = memfd_create("wsfs", MFD_CLOEXEC);
    int r = fd < 0     ? fail_bare(errno)
            : contents ? io_pwrite(fd, contents->data, contents->len, 0)
                       : 0;
    return r < 0 ? r : fd_take(&fd);
}

int io_read_file(int dir, const char *path, size_t limit, struct buf *out)
{
    AUTO(fd) int fd = openat(dir, path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    return fd < 0 ? fail_bare(errno) : io_read_all(fd, limit, out);
}

int io_replace_file(int dir, const char *path, const void *data, size_t len, mode_t mode)
{
    const char *slash = strrchr(path, '/');
    AUTO(mem) char *folder = slash ? xmemdup(path, slash - path + 1) : xstrdup(".");
    AUTO(fd) int parent = openat(dir, folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent < 0)
        return fail_bare(errno);
    AUTO(mem) char *draft = xformat(".draft-%d", gettid());
    int fd = openat(parent, draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, mode);
    if (fd < 0)
        return fail_bare(errno);
    int r = io_write(fd, data, len);
    if (r == 0 && fsync(fd) < 0)
        r = fail_bare(errno);
    if (close(fd) < 0 && r == 0)
        r = fail_bare(errno);
    if (r == 0 && renameat(parent, draft, parent, slash ? slash + 1 : path) < 0)
        r = fail_bare(errno);
    if (r < 0) {
        unlinkat(parent, draft, 0);
        return r;
    }
    return fsync(parent) < 0 ? fail_bare(errno) : 0;
}

int io_make_dirs(int dir, const char *path, mode_t mode)
{
    if (mkdirat(dir, path, mode) == 0 || errno == EEXIST)
        return 0;
    if (errno != ENOENT || !*path)
        return fail_bare(errno);
    AUTO(mem) char *copy = xstrdup(path);
    for (char *slash = strchr(copy + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdirat(dir, copy, mode) < 0 && errno != EEXIST)
            return fail_bare(errno);
        *slash = '/';
    }
    return mkdirat(dir, path, mode) == 0 || errno == EEXIST ? 0 : fail_bare(errno);
}

int io_list(int dir, const char *path, struct strings *out)
{
    AUTO(fd) int fd = openat(dir, *path ? path : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return fail_bare(errno);
    _Alignas(struct dirent64) char block[16384];
    ssize_t len;
    while ((len = getdents64(fd, block, sizeof block)) > 0) {
        for (ssize_t at = 0; at < len;) {
            const struct dirent64 *entry = (const void *)(block + at);
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                strings_add(out, entry->d_name);
            at += entry->d_reclen;
        }
    }
    return len < 0 ? fail_bare(errno) : 0;
}

/* Opens a directory that is about to be emptied, whatever its mode. */
static int open_to_empty(int dir, const char *name)
{
    AUTO(fd) int place = open_resolving(dir, name, O_PATH | O_DIRECTORY, 0, RESOLVE_NO_XDEV);
    if (place < 0)
        return place;
    if (faccessat(place, ".", R_OK | W_OK | X_OK, 0) < 0)
        TRY(chmod_place(place, 0700));
    return io_open(place, "", O_RDONLY | O_DIRECTORY, 0);
}

/* Empties top/name. Its subdirectories move up into `top`, so depth costs no stack or descriptor.
 */
static int flatten(int top, const char *name, struct strings *pending)
{
    AUTO(fd) int dir = open_to_empty(top, name);
    TRY(dir);
    AUTO(strings) struct strings names = { 0 };
    TRY(io_list(dir, "", &names));
    VEC_EACH (child, &names) {
        if (unlinkat(dir, *child, 0) == 0 || errno == ENOENT)
            continue;
        if (errno != EISDIR)
            return fail_bare(errno);
        AUTO(fd) int writable = open_to_empty(dir, *child);
        TRY(writable);
        uint64_t tag;
        TRY(io_random(&tag, sizeof tag));
        strings_adopt(pending, xformat(".%016llx", (unsigned long long)tag));
        if (renameat(dir, *child, top, pending->items[pending->count - 1]) < 0)
            return fail_bare(errno);
    }
    return 0;
}

int io_remove_tree(int dir, const char *path)
{
    if (unlinkat(dir, path, 0) == 0 || errno == ENOENT)
        return 0;
    if (errno != EISDIR)
        return fail_bare(errno);
    AUTO(fd) int place = openat(dir, path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (place < 0)
        return fail_bare(errno);
    AUTO(fd) int top = open_to_empty(place, "");
    TRY(top);
    AUTO(strings) struct strings pending = { 0 };
    TRY(io_list(top, "", &pending));
    while (pending.count) {
        AUTO(mem) char *name = pending.items[--pending.count];
        if (unlinkat(top, name, 0) == 0 || errno == ENOENT)
            continue;
        if (errno != EISDIR)
            return fail_bare(errno);
        TRY(flatten(top, name, &pending));
        if (unlinkat(top, name, AT_REMOVEDIR) < 0)
            return fail_bare(errno);
    }
    return unlinkat(dir, path, AT_REMOVEDIR) < 0 ? fail_bare(errno) : 0;
}

int io_random(void *data, size_t len)
{
    for (size_t done = 0; done < len;) {
        ssize_t n = getrandom((char *)data + done, len - done, 0);
        if (n < 0 && errno != EINTR)
            return fail_bare(errno);
        done += MAX(n, 0);
    }
    return 0;
}

int io_random_hex(char *out, size_t size)
{
    int r = io_random(out, size);
    if (r < 0)
        return fail_cause(r, "cannot get random bytes");
    for (size_t i = 0; i < size; i++)
        out[i] = "0123456789abcdef"[out[i] & 15];
    out[size - 1] = '\0';
    return 0;
}

static int socket_at(int dir, const char *name, int flags, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){ .sun_family = AF_UNIX };
    size_t room = sizeof address->sun_path;
    if ((size_t)snprintf(address->sun_path, room, "/proc/self/fd/%d/%s", dir, name) >= room)
        return fail_bare(ENAMETOOLONG);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
    return fd < 0 ? fail_bare(errno) : fd;
}

int io_listen(int dir, const char *name)
{
    struct sockaddr_un address;
    AUTO(fd) int fd = socket_at(dir, name, 0, &address);
    TRY(fd);
    if (bind(fd, (struct sockaddr *)&address, sizeof address) < 0 || listen(fd, SOMAXCONN) < 0)
        return fail_bare(errno);
    return fd_take(&fd);
}

static int connect_with(int dir, const char *name, int flags)
{
    struct sockaddr_un address;
    AUTO(fd) int fd = socket_at(dir, name, flags, &address);
    TRY(fd);
    if (TEMP_FAILURE_RETRY(connect(fd, (struct sockaddr *)&address, sizeof address)) < 0)
        return fail_bare(errno);
    return fd_take(&fd);
}

int io_connect(int dir, const char *name)
{
    return connect_with(dir, name, 0);
}

int io_connect_at_once(int dir, const char *name)
{
    return connect_with(dir, name, SOCK_NONBLOCK);
}
