/* What names mean in a sandbox. An allowed one has the run's own address, where the proxy answers;
 * any other is unknown. No question goes further. */
#pragma once

#include "sandbox/proxy/service.h"
#include "util/map.h"

/* For one thread. Zero is empty, but for the service. */
struct names {
    struct service *service;
    struct map reported;
    struct endpoint latest; /* the allowed name that was last asked for */
};

/* Each takes what has arrived at its entrance, and does not wait. */
void names_answer(struct names *names, const struct entrance *resolver);
void names_note_connection(struct names *names, const struct entrance *watch);
void names_drop(struct names *names);

/* Appends the sandbox's /etc/hosts: of the host's, only what leads to loopback and no rule names.
 * The host of a forward leads there too. */
void names_write_hosts(const struct proxy_policy *policy, const struct forwards *forwards,
                       struct buf *out);
