/* The descriptors that both the daemon and its keeper hold, so that they outlive either, and what
 * the two say to each other. A keeper stays through upgrades, so none of this may ever change. */
#pragma once

#include <sys/types.h>

#include "util/idmap.h"
#include "util/process.h"

/* The keeper knows only the first two. */
enum holding_kind {
    HELD_PROGRAM = 1,  /* the daemon's, which the keeper starts again */
    HELD_NEXT_PROGRAM, /* one to try first, once */
    HELD_LOCK,
    HELD_LISTENER,
    HELD_TAPE, /* the journal's */
    HELD_SLOTS,
    HELD_DEVICE, /* this and the next by workspace id */
    HELD_MEMO,
    HELD_SESSIONS,   /* in a hand-over: what the commands have open */
    HELD_CONNECTION, /* and their sockets, by number */
};

static inline uint64_t holding_key(enum holding_kind kind, uint64_t number)
{
    return (uint64_t)kind << 56 | number;
}

/* It owns the descriptors. Zero is empty. */
struct holdings {
    struct idmap fds;
};

/* Closes what had that key. With -1, nothing takes its place. */
void holdings_set(struct holdings *holdings, uint64_t key, int fd);
/* Borrowed, or -1. */
int holdings_find(const struct holdings *holdings, uint64_t key);
void holdings_drop(struct holdings *holdings);

enum word_kind {
    WORD_HOLD,     /* as holdings_set */
    WORD_WHOLE,    /* that was all; the key is the sender's pid */
    WORD_ANSWERED, /* the daemon has answered a request */
};

int word_send(int socket, enum word_kind kind, uint64_t key, int fd);
/* Returns the next word's kind, and obeys a WORD_HOLD. It fails once the other process is gone. */
int word_receive(int socket, struct holdings *holdings, uint64_t *key);

/* Starts `wsfs COMMAND STORE` from the program that is held under `key`, and sends it all holdings
 * over its stdin. child->in is that socket. */
int holdings_pass(const struct holdings *holdings, uint64_t key, const char *command,
                  const char *store, struct process *child);
/* For that process. Returns the socket, which is no longer its stdin. */
int holdings_inherit(struct holdings *out, pid_t *sender);
