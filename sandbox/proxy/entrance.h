/* The sockets at which a run's proxy answers in the workspace's network. */
#pragma once

#include "sandbox/proxy/address.h"
#include "sandbox/proxy/forward.h"
#include "sandbox/proxy/policy.h"

enum entrance_kind {
    ENTRANCE_PROXY,    /* where the proxy variables point */
    ENTRANCE_BASE_URL, /* one for each baseUrlEnv */
    ENTRANCE_NAMES,    /* one port of the address that allowed names have */
    ENTRANCE_ADDRESS,  /* an address and port that a rule names */
    ENTRANCE_FORWARD,
    ENTRANCE_RESOLVER,
    ENTRANCE_WATCH, /* sees connections to the other ports of that address */
    ENTRANCE_GUEST, /* see sandbox/guest/outside.h */
};

struct entrance {
    enum entrance_kind kind;
    struct address address;
    uint16_t port;        /* 0: any that is free, until it is open */
    struct endpoint host; /* where a base URL or an address leads */
    const struct forward *forward;
    bool is_optional; /* a run goes on without it */
    /* Not bound until a name needs it: until then a server inside can listen on all addresses. */
    bool is_waiting;
    int fd; /* -1 unless it is open */
};

/* The first is the proxy's own port, and the base URLs follow in their order. */
struct entrances {
    struct entrance *items;
    size_t count, room;
};

/* The loopback address of the run of this process, at which it has its resolver and its allowed
 * names. The runs of a workspace share a network, but not their rules. */
struct address entrance_run_address(pid_t run);
/* Borrows the forwards. */
void entrances_plan(const struct proxy_policy *policy, const struct forwards *forwards,
                    const struct address *own, struct entrances *out);
void entrances_drop(struct entrances *list);

/* Whether it is a Unix socket, which the caller opens. */
bool entrance_is_file(const struct entrance *entrance);
/* Sets `fd`. For a process that is in the workspace's network, and privileged there. */
int entrance_open(struct entrance *entrance);
/* Binds one that is waiting. The owner of the network may, from outside it too. */
int entrance_bind(struct entrance *entrance);
