#include "sandbox/launch/terminal.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include "util/error.h"

enum {
    PIECE = 16384,
    PENDING_PIECES = 64, /* more than a pty holds */
    /* No event tells of `fg` on a running job, or of a change to the pty's modes. */
    RECHECK_MS = 50,
};

/* A description of its own can be non-blocking without the shell's being so. */
static int open_keyboard(int fd)
{
    int own = tcgetsid(fd) >= 0 ? open("/dev/tty", O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
    return own >= 0 ? own : fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

void terminal_find(struct terminal *terminal, bool stdin_only)
{
    *terminal = (struct terminal){ .screen = -1, .keyboard = -1, .master = -1 };
    const int choices[] = { STDOUT_FILENO, STDERR_FILENO, STDIN_FILENO };
    for (size_t i = 0; i < COUNT(choices) && terminal->screen < 0; i++)
        if (isatty(choices[i]))
            terminal->screen = choices[i];
    terminal->is_stdin = isatty(STDIN_FILENO);
    terminal->wanted = terminal->is_whole = terminal->is_stdin && isatty(STDOUT_FILENO);
    if (terminal->is_stdin)
        terminal->keyboard = open_keyboard(STDIN_FILENO);
    else if (terminal->screen >= 0 && !stdin_only)
        terminal->keyboard = open_keyboard(terminal->screen);
}

/* Output is processed once: by the pty if the terminal will be wholly raw, else by the terminal. */
int terminal_choose_modes(const struct terminal *terminal, struct termios *out)
{
    if (tcgetattr(terminal->screen, out) < 0)
        return fail_bare(errno);
    if (!terminal->is_whole)
        out->c_oflag &= ~OPOST;
    return 0;
}

static int copy_modes(struct terminal *terminal)
{
    struct termios modes;
    TRY(terminal_choose_modes(terminal, &modes));
    if (terminal->is_relayed)
        cfmakeraw(&modes);
    if (tcsetattr(terminal->master, TCSANOW, &modes) < 0 ||
        tcgetattr(terminal->master, &terminal->initial) < 0)
        return fail_bare(errno);
    return 0;
}

int terminal_attach(struct terminal *terminal, int master)
{
    terminal->master = master;
    int r = fcntl(master, F_SETFL, O_NONBLOCK) < 0 ? fail_bare(errno) : copy_modes(terminal);
    if (r < 0)
        return fail_cause(r, "cannot set up the sandbox's terminal");
    terminal_resize(terminal);
    return 0;
}

void terminal_resize(const struct terminal *terminal)
{
    struct winsize size;
    if (terminal->master >= 0 && ioctl(terminal->screen, TIOCGWINSZ, &size) == 0)
        ioctl(terminal->master, TIOCSWINSZ, &size);
}

static bool has_modes(int fd, const struct termios *modes)
{
    struct termios now;
    return tcgetattr(fd, &now) == 0 && now.c_iflag == modes->c_iflag &&
           now.c_lflag == modes->c_lflag;
}

static bool is_readable(int fd)
{
    struct pollfd input = { fd, POLLIN, 0 };
    return poll(&input, 1, 0) > 0 && input.revents == POLLIN;
}

/* A terminal that is not the controlling one has no foreground. */
static bool in_foreground(const struct terminal *terminal)
{
    pid_t group = tcgetpgrp(terminal->keyboard);
    return group < 0 || group == getpgrp();
}

/* With other modes than these, another program is reading the terminal. */
static bool line_was_typed(const struct terminal *terminal)
{
    struct termios modes;
    return terminal->is_stdin && tcgetattr(terminal->keyboard, &modes) == 0 &&
           (modes.c_lflag & ICANON) && (modes.c_lflag & ECHO) && is_readable(terminal->keyboard);
}

static ssize_t read_keys(struct terminal *terminal)
{
    ssize_t n = read(terminal->keyboard, buf_reserve(&terminal->typed, PIECE), PIECE);
    buf_resize(&terminal->typed, terminal->typed.len + MAX(n, 0));
    return n;
}

/* A Ctrl-D that was typed ahead would turn into a NUL when the modes change. */
static void read_typed_lines(struct terminal *terminal)
{
    while ((terminal->cooked.c_lflag & ICANON) && terminal->typed.len < PIECE &&
           is_readable(terminal->keyboard)) {
        ssize_t n = read_keys(terminal);
        if (n < 0)
            return;
        if (n == 0 || terminal->typed.data[terminal->typed.len - 1] != '\n')
            buf_putc(&terminal->typed, (char)terminal->cooked.c_cc[VEOF]);
    }
}

static void take(struct terminal *terminal)
{
    if (tcgetattr(terminal->keyboard, &terminal->cooked) < 0)
        return;
    /* A job that began in the background copied the modes of the shell's line editor. */
    if (!terminal->ever_taken && has_modes(terminal->master, &terminal->initial) &&
        !has_modes(terminal->screen, &terminal->initial))
        copy_modes(terminal);
    read_typed_lines(terminal);
    terminal->raw = terminal->cooked;
    cfmakeraw(&terminal->raw);
    if (!terminal->is_whole)
        terminal->raw.c_oflag = terminal->cooked.c_oflag;
    terminal->taken = tcsetattr(terminal->keyboard, TCSADRAIN, &terminal->raw) == 0;
    terminal->ever_taken = true;
    terminal_resize(terminal);
}

int terminal_prepare(struct terminal *terminal, struct pollfd fds[TERMINAL_POLLS])
{
    bool readable = terminal->master >= 0 && terminal->keyboard >= 0;
    if (readable && !in_foreground(terminal)) {
        terminal->taken = false;
    } else if (readable && !terminal->taken) {
        terminal->wanted = terminal->wanted || line_was_typed(terminal) ||
                           !has_modes(terminal->master, &terminal->initial);
        if (terminal->wanted)
            take(terminal);
    }
    bool room = terminal->typed.len < PIECE;
    fds[0] = (struct pollfd){ terminal->master, POLLIN | (terminal->typed.len ? POLLOUT : 0), 0 };
    fds[1] = (struct pollfd){ terminal->taken && room ? terminal->keyboard : -1, POLLIN, 0 };
    return readable && !terminal->taken ? RECHECK_MS : -1;
}

/* Returns how much there was. What the screen does not take is dropped. */
static ssize_t show_piece(const struct terminal *terminal)
{
    char piece[PIECE];
    ssize_t len = read(terminal->master, piece, sizeof piece);
    if (len > 0 && terminal->shown)
        ++*terminal->shown;
    for (ssize_t done = 0; done < len;) {
        ssize_t n = write(terminal->screen, piece + done, len - done);
        if (n < 0 && errno == EAGAIN)
            poll(&(struct pollfd){ terminal->screen, POLLOUT, 0 }, 1, -1);
        else if (n < 0 && errno != EINTR)
            break;
        done += MAX(n, 0);
    }
    return len;
}

bool terminal_relay(struct terminal *terminal, const struct pollfd fds[TERMINAL_POLLS])
{
    if (fds[1].revents & (POLLHUP | POLLERR)) {
        terminal->taken = false;
        close(fd_take(&terminal->master));
        return false;
    }
    if (fds[1].revents && terminal->taken)
        read_keys(terminal);
    if (terminal->typed.len && terminal->master >= 0) {
        ssize_t n = write(terminal->master, terminal->typed.data, terminal->typed.len);
        buf_consume(&terminal->typed, MAX(n, 0));
    }
    if ((fds[0].revents & ~POLLOUT) && show_piece(terminal) < 0 && errno == EIO) {
        terminal_release(terminal);
        close(fd_take(&terminal->master));
    }
    return true;
}

void terminal_release(struct terminal *terminal)
{
    for (int i = 0; terminal->master >= 0 && i < PENDING_PIECES; i++)
        if (show_piece(terminal) <= 0)
            break;
    /* Unread input goes too: it may be the terminal's answer to something that the command sent.
     * If the modes are no longer ours, whoever changed them has the last word. */
    if (terminal->taken && in_foreground(terminal) && has_modes(terminal->keyboard, &terminal->raw))
        tcsetattr(terminal->keyboard, TCSAFLUSH, &terminal->cooked);
    terminal->taken = false;
}

void terminal_drop(struct terminal *terminal)
{
    terminal_release(terminal);
    fd_drop(&terminal->master);
    fd_drop(&terminal->keyboard);
    buf_drop(&terminal->typed);
}
