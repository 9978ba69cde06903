/* Where the kernel's requests are read to: a memory file that outlives the daemon, so that its
 * successor can answer those that it finds there. All mounts share the slots. Safe from any thread.
 */
#pragma once

#include <linux/fuse.h>
#include <stdatomic.h>

#include "overlay/store/store.h"

enum {
    TRANSFER_MAX = 1 << 20, /* of one read or write */
    REQUEST_ROOM = TRANSFER_MAX + (60 << 10),
};

/* A newer daemon reads an older one's; see HAND_OVER_FORMAT. */
struct request_slot {
    uint64_t mount;
    struct receipt receipt;
    atomic_uint retries;                        /* how often a daemon has died in retrying it */
    _Alignas(64) struct fuse_in_header request; /* with no opcode if there is none */
    char rest[REQUEST_ROOM - sizeof(struct fuse_in_header)];
};

struct slots;

struct slots_options {
    int fd;            /* borrowed */
    uint64_t tape_end; /* of the journal's tape, before this daemon has added to it */
    /* Called once, when this daemon has first answered a request. */
    void (*answered)(void *context);
    void *context;
};

int slots_open(const struct slots_options *options, struct slots **out);
/* NULL is fine. */
void slots_close(struct slots *slots);

/* An empty one, or NULL if there is no memory for it. */
struct request_slot *slots_take(struct slots *slots, uint64_t mount);
/* One in which an earlier daemon has left a request, or NULL. */
struct request_slot *slots_take_left(struct slots *slots);
/* Empties a slot whose request has been answered. */
void slots_finish(struct slots *slots, struct request_slot *slot);
/* Empties it too. */
void slots_give_back(struct slots *slots, struct request_slot *slot);
/* Frees the memory of those that are not in use. */
void slots_trim(struct slots *slots);
