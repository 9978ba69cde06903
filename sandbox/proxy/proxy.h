/* The credential proxy. Open and serve it in a process of its own, outside the sandbox: that
 * process alone ever holds the key of the run's certificate authority. */
#pragma once

#include "sandbox/proxy/entrance.h"

enum proxy_outcome {
    PROXY_PASSED,  /* sent on; a tunnel is one event, CONNECT, and so is a FORWARD */
    PROXY_REFUSED, /* by a rule or a person, or as malformed */
    PROXY_FAILED,  /* granted, but the host or a credential's command failed */
    PROXY_WAITING, /* parked for a person; one of the others follows */
};

/* All text is printable ASCII, never NULL and free of secrets. What is not known is "". */
struct proxy_event {
    enum proxy_outcome outcome;
    int status; /* what the client was told; 0 if nothing */
    const char *method;
    const char *host;       /* with its port, unless that is 443 */
    const char *path;       /* without the query */
    const char *credential; /* the name of the one that was sent */
    const char *reason;     /* why it was refused or failed, and what to do */
    uint16_t client_port;   /* of the connection in the sandbox, or 0 */
};

/* What a request spends its time on. */
enum proxy_phase {
    PHASE_APPROVAL,
    PHASE_EXCHANGE, /* with its host, until the last byte of the reply */
};

struct proxy_spec {
    const struct proxy_policy *policy; /* resolved */
    const char *workspace;             /* shown with a request that waits */
    int approvals; /* a directory that the sandbox cannot reach; see approve.h */
    /* Called from any thread, one call at a time, before the client has its answer. */
    void (*report)(void *context, const struct proxy_event *event);
    void (*finish)(void *context); /* after the last event */
    void *context;
    const struct forwards *forwards;
    struct entrances *entrances; /* planned from the policy and those */
    /* Answers a request of the guest's. Called from any thread. */
    void (*answer)(const void *service, pid_t caller, const struct buf *request, struct buf *reply);
    const void *guest_service;
    /* Called from any thread, with `context`, as a phase begins (1) and ends (-1). May be NULL. */
    void (*track)(void *context, enum proxy_phase phase, const char *method, const char *path,
                  int change);
};

struct proxy;

/* Borrows all that `spec` refers to. Makes the certificate authority if the policy decrypts, and
 * keeps other processes of this user out of this one's memory. Starts no thread. The proxy lasts as
 * long as the process. If the policy needs a bundle, appends as PEM the run's certificate and all
 * that the host trusts: the system's roots and those that SSL_CERT_FILE, NODE_EXTRA_CA_CERTS and
 * their kin name. */
int proxy_open(const struct proxy_spec *spec, struct buf *bundle, struct proxy **out);
/* Serves until `stop` is readable or hung up (a pipe, a pidfd), then ends every connection.
 * The entrances are open by now. The caller ignores SIGPIPE. */
int proxy_serve(struct proxy *proxy, int stop);
