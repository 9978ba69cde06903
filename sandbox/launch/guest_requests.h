/* The run's side of sandbox/guest/outside.h. All that arrives is the agent's word. */
#pragma once

#include <sys/types.h>

#include "client/mark.h"

/* What a sandbox may have done to its own workspace. Each is called from any thread. */
struct guest_service {
    const char *top; /* where the workspace stands in the sandbox */
    void *context;
    /* Appends the text to print, of at most half of OUTSIDE_MESSAGE_MAX. */
    int (*list_comments)(void *context, bool json, struct buf *out);
    int (*reply)(void *context, const char *id, const char *text);
    int (*mark)(void *context, pid_t caller, const struct step_mark *mark);
};

/* For proxy_spec, with a struct guest_service. `caller` is numbered as on the host. */
void guest_request_answer(const void *service, pid_t caller, const struct buf *request,
                          struct buf *reply);
