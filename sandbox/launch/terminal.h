/* The user's terminal never enters the sandbox. The command gets a pty, and this relays.
 *
 * A command that has the terminal for both stdin and stdout gets the keyboard whenever the job is
 * in the foreground. In a pipeline another program may want it, such as a pager, so there the
 * keyboard is taken only once the command changes its pty's modes or a line is typed for it. */
#pragma once

#include <poll.h>
#include <termios.h>

#include "util/buf.h"

enum {
    TERMINAL_POLLS = 2
};

struct terminal {
    int screen;   /* borrowed: the user's terminal; -1 if there is none */
    int keyboard; /* the same, to read from; -1 if it is not to be read */
    int master;
    bool is_stdin, is_whole;
    bool is_relayed; /* the command has a pty elsewhere, and the one here only passes bytes */
    bool wanted, taken, ever_taken;
    struct termios cooked, raw; /* the user's terminal, before and while it is taken */
    struct termios initial;     /* the pty's */
    struct buf typed;
    _Atomic uint64_t *shown; /* counts the pieces of output; may be NULL */
};

/* Looks at stdin, stdout and stderr. With `stdin_only`, only a terminal on stdin is ever read. */
void terminal_find(struct terminal *terminal, bool stdin_only);
/* Those for the command's pty. */
int terminal_choose_modes(const struct terminal *terminal, struct termios *out);
/* Takes over the master. */
int terminal_attach(struct terminal *terminal, int master);
void terminal_resize(const struct terminal *terminal);
/* Takes the keyboard if it is time to, and fills in what to wait for. Returns poll's timeout. */
int terminal_prepare(struct terminal *terminal, struct pollfd fds[TERMINAL_POLLS]);
/* Returns false when the user's terminal hangs up. */
bool terminal_relay(struct terminal *terminal, const struct pollfd fds[TERMINAL_POLLS]);
/* Shows what is pending, and gives the terminal its modes back. */
void terminal_release(struct terminal *terminal);
void terminal_drop(struct terminal *terminal);
