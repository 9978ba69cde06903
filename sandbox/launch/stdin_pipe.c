#include "sandbox/launch/stdin_pipe.h"

#include <sys/ioctl.h>

#include "util/error.h"
#include "util/io.h"

int stdin_pipe_open(struct stdin_pipe *input)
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
    if ((input->offset = lseek(STDIN_FILENO, 0, SEEK_CUR)) < 0 || pipe2(ends, O_CLOEXEC) < 0)
        return fail_cause(errno, "cannot relay stdin");
    input->theirs = ends[0];
    input->ours = ends[1];
    return fcntl(input->ours, F_SETFL, O_NONBLOCK) < 0 ? fail_cause(errno, "cannot relay stdin")
                                                       : 0;
}

void stdin_pipe_pump(struct stdin_pipe *input)
{
    char piece[65536];
    ssize_t len = io_pread(STDIN_FILENO, piece, sizeof piece, input->offset);
    ssize_t n = len > 0 ? write(input->ours, piece, len) : 0;
    input->offset += MAX(n, 0);
    if (n == 0 || (n < 0 && errno != EAGAIN && errno != EINTR))
        close(fd_take(&input->ours));
}

void stdin_pipe_drop(struct stdin_pipe *input)
{
    int unread;
    if (input->theirs >= 0 && ioctl(input->theirs, FIONREAD, &unread) == 0)
        lseek(STDIN_FILENO, MAX(input->offset - unread, 0), SEEK_SET);
    fd_drop(&input->theirs);
    fd_drop(&input->ours);
}
