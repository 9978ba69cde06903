#include "sandbox/launch/stdin_pipe.h"

#include <sys/ioctl.h>

#include "util/error.h"
#include "util/io.h"

int feed_open(struct feed *feed)
{
    struct stat st;
    for (int fd = STDERR_FILENO; fd >= STDIN_FILENO; fd--) {
        if (fstat(fd, &st) < 0)
            return fail_cause(errno, "cannot examine descriptor %d", fd);
        if (S_ISDIR(st.st_mode))
            return fail(EISDIR, "descriptor %d is a directory, which leads out of the sandbox", fd);
    }
    if (!S_ISREG(st.st_mode) && !S_ISBLK(st.st_mode))
        return 0;
    int ends[2];
    if ((feed->offset = lseek(STDIN_FILENO, 0, SEEK_CUR)) < 0 || pipe2(ends, O_CLOEXEC) < 0)
        return fail_cause(errno, "cannot relay stdin");
    feed->theirs = ends[0];
    feed->ours = ends[1];
    return fcntl(feed->ours, F_SETFL, O_NONBLOCK) < 0 ? fail_cause(errno, "cannot relay stdin") : 0;
}

void feed_pump(struct feed *feed)
{
    char piece[65536];
    ssize_t len = io_pread(STDIN_FILENO, piece, sizeof piece, feed->offset);
    ssize_t n = len > 0 ? write(feed->ours, piece, len) : 0;
    feed->offset += MAX(n, 0);
    if (n == 0 || (n < 0 && errno != EAGAIN && errno != EINTR))
        close(fd_take(&feed->ours));
}

void feed_drop(struct feed *feed)
{
    int unread;
    if (feed->theirs >= 0 && ioctl(feed->theirs, FIONREAD, &unread) == 0)
        lseek(STDIN_FILENO, MAX(feed->offset - unread, 0), SEEK_SET);
    fd_drop(&feed->theirs);
    fd_drop(&feed->ours);
}
