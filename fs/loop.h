/* The threads that take a mount's requests from the kernel. One does, until it is about to wait
 * (util/thread.h) or several processes keep it busy. */
#pragma once

#include "fs/memo.h"
#include "fs/slots.h"

struct fuse_session;
struct loop;

/* All are borrowed. */
struct loop_parts {
    struct fuse_session *session;
    struct tape_map *memo;
    struct slots *slots;
    uint64_t mount; /* its number in the slots */
};

int loop_new(const struct loop_parts *parts, struct loop **out);
/* Answers a request that an earlier daemon left, and gives the slot back. Call it before any loop
 * starts, so that a request which kills the daemon does so alone; it then gets EIO. It waits for
 * the answer, but only until the deadline: that may need another request's. */
void loop_retry(struct loop *loop, struct request_slot *slot, int64_t deadline);
int loop_start(struct loop *loop);
/* Waits up to `patience` nanoseconds for the session's end, and returns whether it has ended. */
bool loop_await_end(struct loop *loop, int64_t patience);
/* Returns once each write that has been taken from the kernel is done. */
void loop_settle(struct loop *loop);
/* Waits for the requests under way, and takes no more. */
void loop_free(struct loop *loop);

/* For a handler: TRANSFER_MAX bytes in which it may build its reply, and its request's receipt. If
 * that has a position at the start, an earlier daemon has made the change. */
char *loop_scratch(void);
struct receipt *loop_receipt(void);
