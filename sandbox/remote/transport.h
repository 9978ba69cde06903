/* Running a shell on a target, with its stdin and stdout joined to this process, and through that
 * the program of sandbox/far/. sandbox/link/control.h has what they say. */
#pragma once

#include "sandbox/link/control.h"
#include "sandbox/remote/target.h"
#include "util/process.h"

/* Zero is empty. */
struct far_transport {
    struct process process;
    struct buf complaint; /* the end of its stderr */
    struct buf banner;    /* what came on stdout before wsfs spoke */
};

struct dialing {
    const struct remote_target *target;
    const char *place; /* as in place.h */
    char *const *env;  /* the transport's */
    int stop;          /* gives up, with -ECANCELED, once this is readable */
    int64_t deadline;  /* on the steady clock */
};

/* Returns once process.in and process.out are for the mux. Only a first connection may ask at the
 * terminal. -ESRCH if the run that is to be resumed is over. */
int transport_dial(const struct dialing *dialing, const struct far_greeting *greeting,
                   struct far_transport *out);
/* Keeps what has arrived on its stderr. */
void transport_listen(struct far_transport *transport);
void transport_drop(struct far_transport *transport);

int transport_remove_folder(const struct remote_target *target, const char *folder,
                            char *const *env);
/* The last lines of what a program has said, as one that is safe to show. The caller owns it. */
char *transport_quote(const struct buf *said);
