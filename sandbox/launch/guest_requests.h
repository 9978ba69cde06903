/* Answers to the requests of sandbox/guest/outside.h. Bytes in, bytes out; the request is the
 * agent's, and the guest acts on the answer with no more rights than the agent has. */
#pragma once

#include "util/buf.h"

/* `top` is where the workspace stands in the sandbox. The reply is never too large to be read. */
void guest_request_answer(const char *top, const struct buf *request, struct buf *reply);
