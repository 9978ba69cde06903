/* A mux to a run on a target, which a thread connects again whenever it breaks. */
#pragma once

#include <pthread.h>

#include "sandbox/link/mux.h"
#include "sandbox/remote/place.h"
#include "sandbox/remote/pod.h"
#include "sandbox/remote/transport.h"

struct far_connection {
    /* From the caller. */
    struct pod_spec pod; /* less its name; it also serves other targets */
    const char *store;
    uint64_t id; /* the workspace's */
    struct strings env;
    void (*say)(const char *format, ...);
    bool is_temporary; /* its folder goes at the end, as a pod does */

    struct mux *mux;
    struct far_place place;
    _Atomic bool pod_has_ended;
    _Atomic bool is_closing;
    int stop;
    char run_id[RUN_ID_LEN + 1];
    struct far_greeting greeting;
    struct far_transport transport;
    pthread_t keeper;
    bool has_keeper, has_pod;
};

/* Starts the mux, and reaches nothing yet. */
int connection_prepare(struct far_connection *connection, mux_dial_fn *dial, void *context);
int connection_open(struct far_connection *connection);
/* From any thread: whatever waits for the far side then fails. */
void connection_abandon(struct far_connection *connection, const char *reason);
/* Deletes the pod, unless it `has_rest`: work that has not come home. */
void connection_close(struct far_connection *connection, bool has_rest);

/* The message for a failure on a lane. */
int connection_explain(struct far_connection *connection, int code);
/* Where the far side has the workspace's files, in words. The caller owns it. */
char *connection_describe_place(const struct far_connection *connection);
