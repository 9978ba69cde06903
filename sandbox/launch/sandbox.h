/* One bubblewrap, and the first process inside it. */
#pragma once

#include "sandbox/guest/channel.h"
#include "sandbox/launch/layout.h"
#include "util/process.h"

struct sandbox_spec {
    struct sandbox_layout *layout;
    int network; /* a namespace to join, or -1 for a new one */
    bool terminal;
};

struct sandbox {
    struct process bwrap;
    int channel;
    int complaints; /* bubblewrap's stderr */
    /* MESSAGE_PREPARED: its sender is the first process. */
    struct message prepared;
};

#define SANDBOX_EMPTY ((struct sandbox){ .channel = -1, .complaints = -1 })

/* sandbox/program/, linked statically. The bytes are borrowed. */
struct buf sandbox_guest(void);

/* Returns once the sandbox waits for MESSAGE_RUN. -ENOEXEC if bubblewrap is missing or fails. */
int sandbox_start(const struct sandbox_spec *spec, struct sandbox *sandbox);
/* Ends every process in it, and waits. */
void sandbox_drop(struct sandbox *sandbox);

/* Adds to the message of such a failure what to do about it, in lines of its own. */
int sandbox_advise(int failure);
/* Starts and ends an empty sandbox, the way `wsfs run` does. A failure comes with that advice.
 * `remarks` gets what is amiss with caches whose changes are kept in the directory `place`. */
int sandbox_probe(const char *place, struct strings *remarks);
