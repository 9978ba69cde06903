/* Messages between the processes of a run, over a Unix stream socket. */
#pragma once

#include "util/frame.h"

enum {
    CHANNEL_FD = 3, /* where a program that wsfs starts finds its end */
    MESSAGE_FDS_MAX = ENCLOSED_FDS_MAX,
    MESSAGE_BODY_MAX = 16 << 20,
};

enum message_type {
    MESSAGE_FAILED, /* value: a negative errno; body: its text */

    /* To the sandbox's first process. */
    MESSAGE_PREPARE, /* value: whether to make a pty; body: the seccomp filter */
    MESSAGE_RUN,     /* body: see order.h; descriptors: the command's stdin, stdout and stderr */
    MESSAGE_SIGNAL,  /* value: a signal for the foreground job */
    MESSAGE_END,

    /* From it. */
    MESSAGE_PREPARED, /* descriptors: the pty's master and slave */
    MESSAGE_RUNNING,  /* value: 0, or the errno with which the command could not be executed */
    MESSAGE_STOPPED,
    MESSAGE_EXITED, /* value: as from waitpid */

    MESSAGE_RESULT, /* from a helper process */
    MESSAGE_RESIZE, /* to a far command; value: its terminal's rows << 16 | columns */
};

struct message {
    enum message_type type;
    int value;
    struct buf body;
    int fds[MESSAGE_FDS_MAX];
    size_t fd_count;
    pid_t sender; /* as the receiver numbers it */
};

/* Messages that arrive at ends[0] name their sender. */
int channel_pair(int ends[2]);
int channel_send(int channel, const struct message *message);
int channel_tell(int channel, enum message_type type, int value);
/* Passes on an error with its message. */
void channel_fail(int channel, int code);
/* Ends this process, and first passes on `r` if it is an error. */
_Noreturn void channel_exit(int channel, int r);
/* -EPIPE once the other end is closed. MESSAGE_FAILED becomes the error that it carries. */
int channel_receive(int channel, struct message *out);
/* The same, and -EPROTO for any other type. */
int channel_expect(int channel, enum message_type type, struct message *out);
/* Frees the body, and closes the descriptors that were not taken. */
void message_drop(struct message *message);
